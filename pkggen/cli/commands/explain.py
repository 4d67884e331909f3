import json
from collections.abc import Mapping, Sequence
from itertools import groupby

import click

from pkggen.cli.app import App, pass_app
from pkggen.cli.options import at_option, output_argument, set_option
from pkggen.cli.report import paint
from pkggen.errors import unknown
from pkggen.plan.output import Plan
from pkggen.recipe.explain import LAYER_KEYS, Explained, explain
from pkggen.recipe.job import output_job
from pkggen.version import Version

_VALUE_WIDTH = 44


@click.command("explain")
@output_argument
@click.argument("key", required=False)
@at_option
@set_option
@pass_app
def command(
    app: App, output: str | None, key: str | None, at: Version | None, settings: Mapping[str, str]
) -> None:
    """Show an output's settings and values, each with its line and what it overrode.

    \b
    Examples:
      pkggen explain tensorflow-rocm
      pkggen explain tensorflow-rocm env.CC_OPT_FLAGS
      pkggen explain tensorflow-rocm settings
    """
    if output and not key and app.workspace.clone and output not in app.workspace.outputs():
        output, key = None, output
    [plan] = app.plans([output] if output else [], at, settings)
    job = output_job(app.workspace, plan.output, at, settings)
    rows = [*_release(app, plan, at), *_settings(plan), *explain(job)]
    if key:
        known = {*LAYER_KEYS, *(n for row in rows for n in _names(row.key))}
        if key not in known:
            raise unknown("key", key, known, plan.output)
        rows = [row for row in rows if key in _names(row.key)]
    for name, group in groupby(rows, key=lambda row: row.key):
        _echo_key(name, list(group), plan)
    if not rows:
        click.echo(f"no layer sets {key} for {plan.output} {plan.version}")


def _names(key: str) -> set[str]:
    """What a dotted key can be asked for by: itself, its table, or its last part."""
    return {key, key.partition(".")[0], key.rpartition(".")[2]}


def _release(app: App, plan: Plan, at: Version | None) -> list[Explained]:
    workspace = app.workspace
    origin = "the recipe"
    if plan.output in workspace.own_lock(plan.recipe).output:
        origin = workspace.label(workspace.lock_path(plan.recipe))
    elif plan.output in workspace.lock(plan.recipe).output:
        origin = f"bundled checksums/{plan.recipe}.lock"
    origin = "--at" if at else origin
    return [
        Explained("version", plan.version, origin),
        Explained("release", plan.release, origin),
    ]


def _settings(plan: Plan) -> list[Explained]:
    return [Explained(f"settings.{k}", c.text, c.origin) for k, c in plan.settings.items()]


def _echo_key(key: str, rows: Sequence[Explained], plan: Plan) -> None:
    click.echo(paint(key, bold=True))
    for row in rows:
        notes = f" (only {', '.join(row.only)})" if row.only else ""
        notes += f" (on {', '.join(row.machines)})" if row.machines else ""
        if row.removed_by:
            _echo_row(
                f"not {_text(row.value)}", f"{row.origin}, removed by {row.removed_by}{notes}"
            )
        else:
            _echo_row(_text(row.value), row.origin + notes)
        for earlier in row.overrode:
            _echo_row(f"  overrides {_text(earlier.value)}", earlier.origin)
    if key.startswith("settings."):
        setting = plan.settings[key.removeprefix("settings.")].setting
        kind = "|".join(setting.choices) or setting.type
        if setting.type == "list" and setting.choices:
            kind = f"list of {kind}"
        click.echo(f"    {kind}, default {json.dumps(setting.default)}: {setting.help}")


def _echo_row(value: str, origin: str) -> None:
    click.echo(f"  {value:{_VALUE_WIDTH}}  {paint(origin, dim=True)}")


def _text(value: object) -> str:
    """A table as TOML, so that it can be pasted into a layer."""
    if isinstance(value, dict):
        pairs = (f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, bool) or value == "" or not str(value).isprintable():
        return json.dumps(value)
    return str(value)
