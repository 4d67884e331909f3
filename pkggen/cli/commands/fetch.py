from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from pkggen.bash.values import shown
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import FOLDER, at_option, outputs_argument, pkgbuild_option, set_option
from pkggen.cli.report import warn
from pkggen.pkgbuild.downloads import verified, why_not_fetched
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.sources.fetch import Fetched
from pkggen.sources.gather import gather, place
from pkggen.version import Version


@click.command("fetch")
@outputs_argument
@pkgbuild_option
@click.option("-o", "folder", metavar="DIR", type=FOLDER, help="Also copy the sources here.")
@at_option
@set_option
@pass_app
def command(
    app: App,
    outputs: tuple[str, ...],
    pkgbuild: Path | None,
    folder: Path | None,
    at: Version | None,
    settings: Mapping[str, str],
) -> None:
    """Download and verify the sources, and list them with their sha512.

    \b
    Example:
      pkggen fetch tensorflow-cpu -o out/tensorflow-cpu
    """
    if file := app.handwritten(pkgbuild, outputs, allowed=["folder"]):
        gathered = _of_a_pkgbuild(app, file)
    else:
        gathered = _of_plans(app, app.plans(outputs, at, settings))
    if folder:
        place(gathered, folder)
    for source, fetched in gathered.items():
        click.echo(f"{fetched.pin.sha512}  {source.name}")


def _of_plans(app: App, plans: Sequence[Plan]) -> dict[Source, Fetched]:
    sources = list({source.name: source for plan in plans for source in plan.sources}.values())
    gathered = gather(sources, app.network)
    warn(f'{s.origin}: there is no file "{s.name}"' for s in sources if s.is_missing)
    warn(
        f"{s.name} has no pin to verify it by; `pkggen bump` pins it" for s in gathered if not s.pin
    )
    return gathered


def _of_a_pkgbuild(app: App, file: Handwritten) -> dict[Source, Fetched]:
    for entry in file.entries:
        if why := why_not_fetched(entry.source):
            warn([f"{shown(entry.source.name)} is left to makepkg: {why}"])
    return verified(file.entries, app.network)
