from collections.abc import Mapping
from pathlib import Path

import click

from pkggen.cli.app import App, pass_app
from pkggen.cli.options import FOLDER, at_option, outputs_argument, set_option
from pkggen.cli.report import warn
from pkggen.sources.gather import gather, place
from pkggen.version import Version


@click.command("fetch")
@outputs_argument
@click.option("-o", "folder", metavar="DIR", type=FOLDER, help="Also copy the sources here.")
@at_option
@set_option
@pass_app
def command(
    app: App,
    outputs: tuple[str, ...],
    folder: Path | None,
    at: Version | None,
    settings: Mapping[str, str],
) -> None:
    """Download and verify the sources, and list them with their sha512.

    \b
    Example:
      pkggen fetch tensorflow-cpu -o out/tensorflow-cpu
    """
    plans = app.plans(outputs, at, settings)
    sources = list({source.name: source for plan in plans for source in plan.sources}.values())
    gathered = gather(sources, app.network)
    if folder:
        place(gathered, folder)
    warn(f'{s.origin}: there is no file "{s.name}"' for s in sources if s.is_missing)
    warn(
        f"{s.name} has no pin to verify it by; `pkggen bump` pins it" for s in gathered if not s.pin
    )
    for source, fetched in gathered.items():
        click.echo(f"{fetched.pin.sha512}  {source.name}")
