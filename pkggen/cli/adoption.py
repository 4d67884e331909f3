"""What the first `render` or `bump` in a clone writes and says, beyond its own work."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pkggen.cli.app import App
from pkggen.cli.report import paint
from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.sources.lock import Release, format_lock

if TYPE_CHECKING:
    from pkggen.maintain.adopt import Adoption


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
    files = app.adoption.files if app.adoption else {}
    return {**files, app.workspace.lock_path(plan.recipe): File(format_lock(lock))}


def echo_adoption(adoption: "Adoption | None", *, dry_run: bool = False) -> None:
    if not (adoption and adoption.account):
        return
    click.echo(f"{'would adopt' if dry_run else 'adopted'} {adoption.title}")
    for heading, lines in adoption.account.items():
        if lines:
            click.echo(paint(f"{heading}:", bold=True))
        for line in lines:
            click.echo("  " + "".join(filter(str.isprintable, line)))
