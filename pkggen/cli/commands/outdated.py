import click

from pkggen.cli.app import App, pass_app
from pkggen.cli.options import json_option, outputs_argument
from pkggen.cli.report import echo_json, echo_table, report, warn
from pkggen.errors import PkggenError
from pkggen.maintain.outdated import Tags, feed_of, newer
from pkggen.recipe.resolve import resolve


@click.command("outdated")
@outputs_argument
@click.option("--pre", is_flag=True, help="Also list pre-releases.")
@json_option
@pass_app
def command(app: App, outputs: tuple[str, ...], pre: bool, as_json: bool) -> None:
    """List the upstream releases that are newer than each output's version.

    With no OUTPUT, it looks at this clone's package, or else at every output. The exit status
    is 0 whether or not there are newer releases, and 1 if an output's tags could not be listed.

    \b
    Examples:
      pkggen outdated
      pkggen outdated tensorflow-rocm --pre --json
    """
    if not outputs:
        app.refuse_foreign()
    workspace, tags = app.workspace, Tags(app.network)
    everything = not (outputs or workspace.clone)
    found, errors = [], []
    for output in workspace.outputs() if everything else app.named(outputs):
        try:
            plan = resolve(workspace, output)
            if everything and not feed_of(plan):
                warn([f"{output} is left out: its recipe has no upstream.git"])
                continue
            versions = [str(version) for version in newer(workspace, plan, tags, pre=pre)]
            found.append((output, str(plan.version), versions))
        except PkggenError as error:
            errors.append(str(error))
    warn(tags.warnings)
    if as_json:
        echo_json(
            [
                {"output": output, "version": now, "latest": [now, *later][-1], "newer": later}
                for output, now, later in found
            ]
        )
    elif found:
        rows = [(output, now, " ".join(later) or "up to date") for output, now, later in found]
        echo_table([("OUTPUT", "VERSION", "NEWER"), *rows])
    for message in dict.fromkeys(errors):
        report("error", message)
    if errors:
        raise click.exceptions.Exit(1)
