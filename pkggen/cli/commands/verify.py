from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import click

from pkggen.build.deliver import built_with
from pkggen.build.process import interruptible
from pkggen.build.verify import verifier_of, verify
from pkggen.build.verify.result import Result
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import json_option, python_option, set_option
from pkggen.cli.report import echo_json, paint
from pkggen.errors import PkggenError, unknown
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.version import Version

_COLOURS = {"passed": "green", "failed": "red", "not run": "yellow"}


@click.command("verify")
@click.argument(
    "packages",
    metavar="PACKAGE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
)
@python_option
@set_option
@json_option
@pass_app
@interruptible()
def command(
    app: App,
    packages: tuple[Path, ...],
    python: Path | None,
    settings: Mapping[str, str],
    as_json: bool,
) -> None:
    """Install built packages in a scratch root, and use them.

    \b
    Example:
      pkggen verify dist/*.pkg.tar.zst --python .venv/bin/python
    """
    groups = list(_by_plan(app, packages, settings))
    running = (result for plan, paths in groups for result in verify(plan, paths, python))
    results = list(running) if as_json else echo_results(running)
    if as_json:
        echo_json([vars(result) for result in results])
    if any(result.status == "failed" for result in results):
        raise click.exceptions.Exit(1)


def echo_results(running: Iterable[Result]) -> list[Result]:
    results = []
    for result in running:
        results.append(result)
        status = paint(f"{result.status:7}", _COLOURS[result.status])
        inline = result.status == "passed" and result.detail
        click.echo(f"{status}  {result.subject}: {result.check}{f': {inline}' if inline else ''}")
        for line in () if inline else result.detail.splitlines():
            click.echo(f"           {line}")
    statuses: list[str] = [result.status for result in results]
    click.echo(f"verify: {', '.join(f'{statuses.count(name)} {name}' for name in _COLOURS)}")
    return results


def _by_plan(
    app: App, packages: Sequence[Path], settings: Mapping[str, str]
) -> Iterator[tuple[Plan, list[Path]]]:
    """Packages say which output and version they are; a manifest beside them, which settings."""
    outputs = {
        (output.target, output.name or name): name
        for name, (_, output) in reversed(app.workspace.outputs().items())
    }
    groups: dict[tuple[str, Version], dict[str, Path]] = {}
    for path in dict.fromkeys(packages):
        verifier = verifier_of(path)
        identity = verifier.identify(path)
        if (output := outputs.get((verifier.target, identity.base))) is None:
            raise PkggenError(
                f'{path.name} was built from "{identity.base}", which no output here is',
                "run this in the workspace that built it, or name that with -C",
            )
        group = groups.setdefault((output, identity.version), {})
        if group.setdefault(identity.name, path) != path:
            raise PkggenError(f"{path.name} is the second {identity.name}", "give just one of them")
    for (output, version), group in groups.items():
        recorded = built_with(next(iter(group.values())).parent, output)
        plan = resolve(
            app.workspace,
            output,
            at=version,
            settings={**recorded.settings, **settings},
            variants=_all_variants(app, output),
            prebuilt="prebuilt" in recorded.local,
        )
        known = {package.name for package in plan.packages}
        for name in group.keys() - known:
            if not name.endswith(("-debug", "-dbgsym")):
                raise unknown(f"package of {output}:", name, known, group[name].name)
        yield plan, list(group.values())


def _all_variants(app: App, output: str) -> Sequence[str]:
    """Those that the workspace leaves out too, since `build --variant` can still make them."""
    recipe, keys = app.workspace.output(output)
    return keys.variants or list(app.workspace.recipe(recipe).variants)
