from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import click

from pkggen.aur.readings import pkgbuild_in, read_commit, read_file, read_plan
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import json_option
from pkggen.cli.report import echo_json, paint, plain, shown
from pkggen.editing.git import Git
from pkggen.errors import PkggenError
from pkggen.pkgbuild.diff import differences
from pkggen.pkgbuild.diff.wording import lines
from pkggen.pkgbuild.reading import Reading

_COLOURS = {"+": "green", "-": "red", "~": "yellow"}


@click.command("diff")
@click.argument("old", required=False)
@click.argument("new", required=False)
@json_option
@pass_app
def command(app: App, old: str | None, new: str | None, as_json: bool) -> None:
    """Say how two PKGBUILDs build differently.

    OLD and NEW are each a git revision, a folder or a file. By default they are the last commit,
    and what the recipe gives now. Neither is run. The exit status is 1 for any difference.

    \b
    Examples:
      pkggen diff
      pkggen diff HEAD~3 HEAD
      pkggen diff PKGBUILD.orig PKGBUILD --json
    """
    before = _read(app, old) if old else _last(app)
    found = differences(before, _read(app, new) if new else _now(app, before))
    if as_json:
        echo_json([asdict(difference) for difference in found])
    else:
        for topic, alike in groupby(found, lambda difference: difference.topic):
            click.echo(paint(f"{topic}:", bold=True))
            for texts in map(lines, alike):
                for text in texts:
                    click.echo(f"  {paint(plain(text), _COLOURS[texts[0][0]])}")
        if not found:
            click.echo("they build alike")
    if found:
        raise click.exceptions.Exit(1)


def _read(app: App, name: str) -> Reading:
    """A path wins over a revision of the same name, and starts where the command was given."""
    for path in (Path(name), app.root / name):
        if path.exists():
            file = pkgbuild_in(path.absolute())
            return read_file(file, shown(file), app.on_disk, on_every_machine=True)[0]
    git = Git(app.root)
    if name.startswith("-") or not (commit := git.commit_of(name)):
        raise PkggenError(f'"{name}" is not a file, a folder or a git revision', "correct it")
    return read_commit(git.tree(commit), f"{name}:PKGBUILD", app.on_disk)


def _last(app: App) -> Reading:
    """The last commit; where there is none, the file as it is."""
    if not (app.on_disk.clone or (app.root / "PKGBUILD").is_file()):
        raise click.UsageError("this folder is not the clone of a package, so give OLD")
    git = Git(app.root)
    tree = git.tree(git.commit_of("HEAD"))
    if "PKGBUILD" in tree:
        return read_commit(tree, "HEAD:PKGBUILD", app.on_disk)
    return _read(app, str(app.root))


def _now(app: App, old: Reading) -> Reading:
    """What the recipe gives; where none covers the package, the file as it is."""
    output = app.on_disk.clone or app.on_disk.output_for(old.trace.name)
    if app.is_foreign or not output:
        return _read(app, str(app.root))
    return read_plan(app.plans([output])[0])
