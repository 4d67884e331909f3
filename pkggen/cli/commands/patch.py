from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import click

from pkggen.bash.writing import quote
from pkggen.checks.readers.packages import Repositories
from pkggen.checks.run import Checker
from pkggen.cli import options
from pkggen.cli.app import App, pass_app
from pkggen.cli.report import echo_diff, plain, report, shown
from pkggen.editing.draft import drafting
from pkggen.errors import PkggenError
from pkggen.files import exclusive, write_together
from pkggen.release.fix.naming import refuse_bad_name
from pkggen.release.patch.opening import open_patch
from pkggen.release.patch.saving import save_patch
from pkggen.release.patch.worktree import FOLDER, tree_to_save
from pkggen.sources.lock import Lock
from pkggen.version import Version


@click.group("patch")
def command() -> None:
    """Edit a patch, or start one, in a git repository of the source tree.

    \b
    Examples:
      cd "$(pkggen patch edit fix-build.patch)"
      pkggen patch save fix-build.patch
    """


@command.command("edit")
@click.argument("name")
@options.output_argument
@options.at_option
@options.set_option
@options.source_option
@pass_app
def edit(
    app: App,
    name: str,
    output: str | None,
    at: Version | None,
    settings: Mapping[str, str],
    source: Path | None,
) -> None:
    """Unpack the tree with this patch applied as far as it goes, and print its path.

    The earlier patches are commits there, so `git diff` shows this one. A new NAME starts a patch.
    """
    refuse_bad_name(name)
    app = _of_the_workspace(app)
    app.refuse_unadopted()
    [plan] = app.plans([output] if output else [], at, settings)
    checker = Checker(app.network, Repositories(None, app.network), source)
    with exclusive(app.root):
        opened = open_patch(app.workspace, plan, name, settings, checker)
    then = f"when its files are right, run `pkggen patch save {quote(opened.label)}`"
    for note in (*opened.notes, then):
        report("note", plain(note))
    click.echo(opened.path)


@command.command("save")
@click.argument("name")
@click.option("--why", metavar="TEXT", default="", help="Record what a new patch is for.")
@pass_app
def save(app: App, name: str, why: str) -> None:
    """Write an open patch back, and declare it in pkggen.toml.

    If it no longer applied, it gets a new name, so that earlier releases keep the old file.
    If it has changed since it was opened, as by a pull, that change is merged with yours.
    """
    refuse_bad_name(name)
    here, app = app.root, _of_the_workspace(app)
    with exclusive(app.root), drafting(app.root, Lock(1), {}) as draft:
        if not (worktree := tree_to_save(app.root, name, here)):
            raise PkggenError(f"{name} is not open", f"run `pkggen patch edit {quote(name)}` first")
        saved = save_patch(draft, worktree, why, app.network)
        draft.refuse_if_outdated({})
        write_together(files := draft.files())
        worktree.keep(saved.state)
    for path in files:
        file = str(path.relative_to(app.root))
        if draft.before[file] is not None or path.suffix == ".toml":
            echo_diff(file, draft.before[file], draft.changed[file])
    for note in saved.notes:
        report("note", plain(note))
    for path in files:
        click.echo(f"wrote {shown(path)}")
    if files:
        named = "" if saved.state.output == app.workspace.clone else f" {saved.state.output}"
        click.echo(f"next: pkggen check{named}")


def _of_the_workspace(app: App) -> App:
    """Whoever edits a patch is likely to stand in its tree."""
    above = next((folder for folder in app.root.parents if folder.name == FOLDER), None)
    return replace(app, root=above.parent) if above else app
