import re

import click

from pkggen.cli.app import App, pass_app
from pkggen.cli.report import report, shown, warn
from pkggen.editing.init import STARTS, copy_of, copyable, init_warnings, new_recipe, write_recipe
from pkggen.files import exclusive
from pkggen.recipe.workspace import Workspace
from pkggen.starting.recipe import recipe_from


@click.command("init")
@click.argument(
    "recipe",
    required=False,
    shell_complete=lambda _ctx, _param, typed: [n for n in copyable() if n.startswith(typed)],
)
@click.option("--new", metavar="NAME", help="Start a commented recipe for another project.")
@click.option(
    "--from", "url", metavar="URL", help="With --new, read this archive, such as an sdist."
)
@click.option(
    "--start",
    type=click.Choice(STARTS),
    help="With --new, say how the project is built. The default is configure.",
)
@pass_app
def command(
    app: App, recipe: str | None, new: str | None, url: str | None, start: str | None
) -> None:
    """Make a workspace to edit: a copy of a recipe, or a new one.

    \b
    Examples:
      pkggen init tensorflow
      pkggen init zlib
      pkggen init --new mylib --start cmake
      pkggen init --new six --from https://example.org/six-1.17.0.tar.gz
    """
    if (recipe is None) == (new is None):
        raise click.UsageError(f"give --new NAME, or a recipe to copy: {', '.join(copyable())}")
    if (start or url is not None) and recipe is not None:
        raise click.UsageError("--start and --from go with --new")
    workspace = Workspace(app.root)
    folder = app.root / "variants" / (recipe or new or "")
    with exclusive(app.root):
        if url is not None:
            files = recipe_from(workspace, new or "", url, start, app.network)
        elif recipe is None:
            files = new_recipe(workspace, new or "", start or STARTS[0])
        else:
            files = copy_of(workspace, recipe)
        write_recipe(folder, files)
    warn(init_warnings(workspace))
    click.echo(f"wrote {len(files)} files; the recipe is {shown(folder / 'recipe.toml')}")
    text = files[folder / "recipe.toml"].content.decode()
    for key, guess in re.findall(r"(?m)^([\w.]+) = .* # guessed: (.*)", text):
        report("note", f"{key} is guessed: {guess}")
    if new and not (start or url):
        report("note", "its steps run ./configure and make; --start offers cmake and python too")
    if recipe:
        click.echo("next: pkggen list")
    else:
        click.echo("next: fill in its TODOs" if "TODO" in text else f"next: pkggen build {new}")
