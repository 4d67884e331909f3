import click

from pkggen.cli.app import App, pass_app
from pkggen.cli.options import json_option
from pkggen.cli.report import echo_json, echo_table
from pkggen.plan.output import Plan
from pkggen.targets.traits import traits_of


@click.command("list")
@json_option
@pass_app
def command(app: App, as_json: bool) -> None:
    """List the outputs, with their target, version and packages.

    \b
    Example:
      pkggen list --json
    """
    app.refuse_foreign()
    # Behind a recipe that cannot be read, the bundled outputs are in doubt.
    outputs = app.workspace.own_outputs() if app.workspace.faults else app.workspace.outputs()
    plans: list[Plan] = []
    try:
        app.for_each_recipe(outputs, lambda names: plans.extend(app.plans(names)))
    finally:
        if plans:
            _echo(sorted(plans, key=lambda plan: plan.target), as_json)


def _echo(plans: list[Plan], as_json: bool) -> None:
    names = {plan.output: _made_by(plan) for plan in plans}
    if as_json:
        echo_json(
            [
                {
                    "output": plan.output,
                    "recipe": plan.recipe,
                    "target": plan.target,
                    "version": str(plan.version),
                    "release": plan.release,
                    "packages": names[plan.output],
                }
                for plan in plans
            ]
        )
        return
    rows = [
        (p.output, p.target, f"{p.version}-{p.release}", " ".join(names[p.output])) for p in plans
    ]
    echo_table([("OUTPUT", "TARGET", "VERSION", "PACKAGES"), *rows])


def _made_by(plan: Plan) -> list[str]:
    if traits_of(plan.target).makes_wheels:
        return [part.recipe for part in (plan, *plan.components)]
    return [package.name for package in plan.packages]
