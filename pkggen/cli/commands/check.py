from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import click

from pkggen.checks.pkgbuild import check_pkgbuild
from pkggen.checks.run import check_plans
from pkggen.cli import findings, options
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import EXISTING, FOLDER
from pkggen.cli.report import echo_json, shown, warn
from pkggen.maintain.readings import pkgbuild_in, read_file
from pkggen.version import Version


@click.command("check")
@options.outputs_argument
@options.at_option
@options.set_option
@click.option("--source", type=EXISTING, help="An archive or tree in place of the main source.")
@click.option("--pkgbuild", type=EXISTING, help="Judge this PKGBUILD, or folder, as it is written.")
@click.option("--dbpath", metavar="DIR", type=FOLDER, help="pacman's, if not the system's.")
@options.json_option
@pass_app
def command(
    app: App,
    outputs: tuple[str, ...],
    at: Version | None,
    settings: Mapping[str, str],
    source: Path | None,
    pkgbuild: Path | None,
    dbpath: Path | None,
    as_json: bool,
) -> None:
    """Compare the recipe, or any PKGBUILD, with its sources, and find what would break the build.

    It tries the patches and edits, and looks up configs, targets, variables and dependencies.
    Nothing is run or changed. In a clone that no recipe covers, it judges the PKGBUILD there.
    Errors exit 1.

    \b
    Examples:
      pkggen check --pkgbuild PKGBUILD
      pkggen check tensorflow-rocm
      pkggen check tensorflow-cpu --at 2.14.1 --source ~/src/tensorflow
    """
    if pkgbuild and (outputs or at or settings):
        raise click.UsageError("--pkgbuild judges a file as it is: give no OUTPUT, --at or --set")
    if pkgbuild or (app.is_foreign and not (outputs or at or settings)):
        file = pkgbuild_in(pkgbuild or app.root)
        reading, srcinfo = read_file(file, shown(file), app.on_disk)
        plans = [reading.plan]
        found = check_pkgbuild(reading, srcinfo, file, app.network, source=source, dbpath=dbpath)
    else:
        plans = app.plans(outputs, at, settings)
        warn(warning for plan in plans for warning in plan.warnings)
        found = check_plans(plans, app.network, source=source, dbpath=dbpath, need_source=True)
    if as_json:
        echo_json([asdict(finding) for finding in found.findings])
        findings.echo_unchecked(found)
    else:
        findings.echo_verdicts(found, plans)
        findings.echo_findings(found, plans)
        findings.echo_unchecked(found)
        click.echo(findings.summary(found, plans))
    if found.errors:
        raise click.exceptions.Exit(1)
