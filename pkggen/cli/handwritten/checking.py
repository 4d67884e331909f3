"""`check --fix`, and the check before a build or a commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from pkggen.aur.checking import check_file
from pkggen.checks.readers.packages import Siblings
from pkggen.checks.report import Report
from pkggen.checks.run import Checker
from pkggen.cli import findings
from pkggen.cli.app import App
from pkggen.cli.fixes import echo_fixes
from pkggen.cli.report import shown
from pkggen.editing import journal
from pkggen.editing.draft import drafting
from pkggen.pkgbuild.handwritten import NAME, Handwritten
from pkggen.release.fix.outcome import Fixed
from pkggen.release.handwritten.fix import fix_handwritten
from pkggen.release.handwritten.writer import TextWriter
from pkggen.sources.lock import Lock


@contextmanager
def editing(file: Handwritten, checker: Checker) -> Iterator[TextWriter]:
    with drafting(file.folder, Lock(1)) as draft:
        draft.before[NAME] = file.content  # An edit since it was read must not be lost.
        yield TextWriter(draft, file, checker)


def require_sound(
    app: App,
    file: Handwritten,
    dbpath: Path | None,
    outcome: str,
    verb: str,
    siblings: Siblings = tuple,
) -> None:
    checker = findings.checker_for(app.network, dbpath, siblings=siblings)
    found = check_file(file.folder / NAME, file.label, app.on_disk, checker)
    findings.require_no_error(found, outcome, f"fix each; --no-check {verb} all the same")


def fix(
    app: App, file: Handwritten, checker: Checker, dry_run: bool, err: bool
) -> tuple[Report, Report]:
    """The findings before the fixes, and after them."""
    file.require_known()
    with editing(file, checker) as writer:
        fixed = fix_handwritten(writer, app.on_disk)
        if dry_run:
            echo_fixed(app, fixed, writer, dry_run, err)
        else:
            with journal.writing(writer.draft, "fix", app.network.cache):
                echo_fixed(app, fixed, writer, dry_run, err)
    return fixed.before, fixed.after


def echo_fixed(
    app: App, fixed: Fixed, writer: TextWriter, dry_run: bool, err: bool = False
) -> None:
    echo_fixes(fixed, writer.draft, dry_run, {writer.file.name: way_to(app, writer.first)}, err)


def way_to(app: App, file: Handwritten) -> list[str]:
    """The words with which another command finds the same file."""
    is_implied = file.folder == app.root and app.is_foreign
    return [] if is_implied else ["--pkgbuild", shown(file.folder / NAME)]


def echo_written(paths: list[Path], dry_run: bool = False) -> None:
    for path in paths:
        click.echo(f"{'would write' if dry_run else 'wrote'} {shown(path)}")
