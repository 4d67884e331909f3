from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import click

from pkggen.build.manifest import read_manifest
from pkggen.build.process import interruptible
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import dbpath_option, json_option, python_option, set_option
from pkggen.cli.report import echo_json, report
from pkggen.cli.results import echo_results
from pkggen.errors import PkggenError, unknown
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.verify.groups import builds
from pkggen.verify.package import PackageFile
from pkggen.verify.run import Job, verify
from pkggen.verify.verifier import verifier_of
from pkggen.version import Version

_PACKAGE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)

_OF_SYMBOLS = ("-debug", "-dbgsym")


@click.command("verify")
@click.argument("packages", metavar="PACKAGE...", nargs=-1, required=True, type=_PACKAGE)
@click.option(
    "--against",
    metavar="OLD",
    multiple=True,
    type=_PACKAGE,
    help="Also compare with this package of an earlier release. You may repeat this.",
)
@click.option("--no-recipe", is_flag=True, help="Run only the checks that need no recipe.")
@click.option(
    "--run", is_flag=True, help="Run the code of packages that `build` did not make here."
)
@dbpath_option
@python_option
@set_option
@json_option
@pass_app
@interruptible()
def command(
    app: App,
    packages: tuple[Path, ...],
    against: tuple[Path, ...],
    no_recipe: bool,
    run: bool,
    dbpath: Path | None,
    python: Path | None,
    settings: Mapping[str, str],
    as_json: bool,
) -> None:
    """Unpack built packages in a scratch root, and find what their users would report.

    Packages that no recipe here builds get every check that needs none. A package's code runs
    only if `build` made it on this machine, or with --run, and then not as root.

    \b
    Examples:
      pkggen verify dist/*.pkg.tar.zst --python .venv/bin/python
      pkggen verify dist/zlib-*.pkg.tar.zst --against old/zlib-1.2.13-1-x86_64.pkg.tar.zst
    """
    jobs = []
    for new, earlier in builds(_read(packages), _read(against)):
        plan = None if no_recipe else _plan(app, new, settings)
        if run and not plan:
            report(
                "note",
                f"--run has nothing to run for {new[0].base}: only a recipe names programs to run",
            )
        verifier = verifier_of(new[0].path)
        jobs.append(Job(verifier, new, app.network.cache, plan, earlier, python, dbpath, run))
    running = (result for job in jobs for result in verify(job))
    results = list(running) if as_json else echo_results(running)
    if as_json:
        echo_json([vars(result) for result in results])
    if any(result.status == "failed" for result in results):
        raise click.exceptions.Exit(1)


def _read(paths: Sequence[Path]) -> list[PackageFile]:
    return [verifier_of(path).read(path) for path in dict.fromkeys(paths)]


def _plan(app: App, packages: Sequence[PackageFile], settings: Mapping[str, str]) -> Plan | None:
    """Packages say which output and version they are; a manifest beside them, which settings."""
    first = packages[0]
    outputs = (
        name
        for name, (_, keys) in app.workspace.outputs().items()
        if (keys.target, keys.name or name) == (first.target, first.base)
    )
    if (output := next(outputs, None)) is None:
        report("note", f'no output here builds "{first.base}", so it is checked without a recipe')
        return None
    recorded = read_manifest(first.path.parent, output)
    try:
        version = Version.parse(first.version, first.path.name)
    except PkggenError as error:
        raise PkggenError(error.message, "check it with --no-recipe") from error
    wanted = partial(
        resolve,
        app.workspace,
        output,
        at=version,
        settings={**recorded.settings, **settings},
        prebuilt="prebuilt" in recorded.local,
        machine=first.machine,
    )
    plan = wanted()
    names = {package.name for package in packages if not package.name.endswith(_OF_SYMBOLS)}
    if not names <= plan.published:
        plan = wanted(variants=_all_variants(app, output))
    known = {package.name for package in plan.packages}
    for package in packages:
        if package.name not in known and package.name in names:
            raise unknown(f"package of {output}:", package.name, known, package.path.name)
    return plan


def _all_variants(app: App, output: str) -> Sequence[str]:
    """Those that the workspace leaves out too, since `build --variant` can still make them."""
    recipe, keys = app.workspace.output(output)
    return keys.variants or list(app.workspace.recipe(recipe).variants)
