"""What the first `render` or `bump` in a clone writes and says, beyond its own work."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pkggen.cli.app import App
from pkggen.cli.report import paint, plain
from pkggen.errors import PkggenError
from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.sources.lock import Release, format_lock

if TYPE_CHECKING:
    from pkggen.aur.adopt import Adoption

REPORT_FILE = ".pkggen-report"


def first_files(app: App, plan: Plan) -> dict[Path, File]:
    """What lets a co-maintainer render the same bytes, if the clone lacks it.

    The lock comes last: until it is there, a run that was killed starts again.
    """
    if app.is_locked(plan.output):
        return {}
    lock = app.workspace.own_lock(plan.recipe)
    if not app.adoption:
        number = int(plan.release) if plan.release.isdecimal() else plan.release
        pins = {source.key: source.pin for source in plan.sources if source.url and source.pin}
        lock = lock.updated({plan.output: Release(str(plan.version), number, plan.date)}, pins)
    return {**adoption_files(app), app.workspace.lock_path(plan.recipe): File(format_lock(lock))}


def adoption_files(app: App) -> dict[Path, File]:
    """The report is among them, so that a kill cannot keep it from the maintainer."""
    if not app.adoption:
        return {}
    if (app.root / REPORT_FILE).is_symlink():
        raise PkggenError(f"{REPORT_FILE} is a link, and pkggen needs that name", "delete it")
    text = _report(app.adoption, "adopted")
    return {**app.adoption.files, **({app.root / REPORT_FILE: File(text.encode())} if text else {})}


def echo_report(app: App) -> None:
    """Show the report of this run's adoption, or of one that was cut short."""
    path = app.root / REPORT_FILE
    if path.is_symlink() or not path.is_file():
        return
    if app.on_disk.clone and app.is_locked(app.on_disk.clone):
        _echo(path.read_text(errors="replace"))
        path.unlink(missing_ok=True)


def echo_preview(app: App) -> None:
    if app.adoption:
        _echo(_report(app.adoption, "would adopt"))


def _report(adoption: "Adoption", verb: str) -> str:
    lines = [f"{verb} {adoption.title}"] if adoption.report else []
    for heading, entries in adoption.report.items():
        if entries:
            lines += [f"{heading}:", *(f"  {line}" for e in entries for line in e.split("\n"))]
    return "".join(f"{''.join(filter(str.isprintable, line.expandtabs()))}\n" for line in lines)


def _echo(report: str) -> None:
    for line in map(plain, report.splitlines()):
        click.echo(paint(line, bold=True) if line.endswith(":") and line[0] != " " else line)
