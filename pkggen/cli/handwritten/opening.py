"""Opening the file, once what an earlier command left unwritten is written."""

from pathlib import Path

import click

from pkggen.cli.report import report, shown
from pkggen.editing import journal
from pkggen.pkgbuild.handwritten import Handwritten, open_handwritten

_FINISHED = "pkggen.finished"


def opened(file: Path, cache: Path) -> Handwritten:
    file = file.parent.resolve() / file.name
    if job := journal.finish(file.parent, cache):
        report("note", f"finishing the {job} that was interrupted")
        click.get_current_context().meta[_FINISHED] = job
    return open_handwritten(file, shown(file))


def has_just_finished(job: str) -> bool:
    return click.get_current_context().meta.get(_FINISHED) == job
