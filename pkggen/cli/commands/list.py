from typing import TYPE_CHECKING, NamedTuple

import click

from pkggen.bash.values import shown
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import json_option
from pkggen.cli.report import echo_json, echo_table
from pkggen.plan.output import Plan
from pkggen.plan.targets import TARGETS
from pkggen.targets.traits import traits_of

if TYPE_CHECKING:
    from pkggen.cli.stack.members import Member


class _Row(NamedTuple):
    output: str
    recipe: str | None  # None for a hand-written PKGBUILD
    target: str
    version: str
    release: str
    packages: list[str]


@click.command("list")
@json_option
@pass_app
def command(app: App, as_json: bool) -> None:
    """List the outputs, with their target, version and packages.

    In a folder of package folders, it lists those.

    \b
    Example:
      pkggen list --json
    """
    app.refuse_foreign()
    rows: list[_Row] = []
    try:
        if app.on_disk.package_folders:
            # This import keeps subprocess out of a list of outputs.
            from pkggen.cli.stack.members import for_each

            for_each(app.stack.members, lambda member: rows.append(_of_a_member(member)))
        else:
            # Behind a recipe that cannot be read, the bundled outputs are in doubt.
            workspace = app.workspace
            outputs = workspace.own_outputs() if workspace.faults else workspace.outputs()
            app.for_each_recipe(
                outputs, lambda names: rows.extend(map(_of_a_plan, app.plans(names)))
            )
    finally:
        if rows:
            _echo(sorted(rows, key=lambda row: row.target), as_json)


def _of_a_plan(plan: Plan) -> _Row:
    version = str(plan.version)
    return _Row(plan.output, plan.recipe, plan.target, version, plan.release, _made_by(plan))


def _of_a_member(member: "Member") -> _Row:
    if not (file := member.file):
        return _of_a_plan(member.plan)._replace(output=member.label)
    version, release = (shown(file.declared.one(key)) for key in ("pkgver", "pkgrel"))
    packages = list(map(shown, file.declared.packages))
    return _Row(member.label, None, TARGETS[0], version, release, packages)


def _echo(rows: list[_Row], as_json: bool) -> None:
    if as_json:
        echo_json([row._asdict() for row in rows])
        return
    cells = [(r.output, r.target, f"{r.version}-{r.release}", " ".join(r.packages)) for r in rows]
    echo_table([("OUTPUT", "TARGET", "VERSION", "PACKAGES"), *cells])


def _made_by(plan: Plan) -> list[str]:
    if traits_of(plan.target).makes_wheels:
        return [part.recipe for part in (plan, *plan.components)]
    return [package.name for package in plan.packages]
