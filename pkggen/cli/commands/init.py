import click

from pkggen.cli.app import App, pass_app
from pkggen.cli.report import shown, warn
from pkggen.files import exclusive, write_together
from pkggen.maintain.init import copy_of, copyable, init_warnings, new_recipe
from pkggen.recipe.workspace import Workspace


@click.command("init")
@click.argument(
    "recipe",
    required=False,
    shell_complete=lambda _ctx, _param, typed: [n for n in copyable() if n.startswith(typed)],
)
@click.option("--new", metavar="NAME", help="Start a commented recipe for another project.")
@pass_app
def command(app: App, recipe: str | None, new: str | None) -> None:
    """Make a workspace to edit: a copy of a recipe, or a new one.

    \b
    Examples:
      pkggen init tensorflow
      pkggen init zlib
      pkggen init --new mylib
    """
    if (recipe is None) == (new is None):
        raise click.UsageError(f"give --new NAME, or a recipe to copy: {', '.join(copyable())}")
    workspace = Workspace(app.root)
    with exclusive(app.root):
        files = new_recipe(workspace, new or "") if recipe is None else copy_of(workspace, recipe)
        write_together(files)
    warn(init_warnings(workspace))
    folder = app.root / "variants" / (recipe or new or "")
    click.echo(f"wrote {len(files)} files; the recipe is {shown(folder / 'recipe.toml')}")
    click.echo("next: pkggen list")
