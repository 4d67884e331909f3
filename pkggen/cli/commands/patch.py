from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click

from pkggen.aur.readings import pkgbuild_in
from pkggen.bash.writing import quote
from pkggen.cli import options
from pkggen.cli.app import App, pass_app
from pkggen.cli.findings import checker_for
from pkggen.cli.handwritten import opening
from pkggen.cli.handwritten.checking import editing, way_to
from pkggen.cli.report import echo_diff, plain, report, shown
from pkggen.editing import journal
from pkggen.editing.draft import Draft, drafting
from pkggen.errors import PkggenError
from pkggen.files import exclusive, write_together
from pkggen.pkgbuild.handwritten import NAME
from pkggen.release.fix.earlier import Earlier
from pkggen.release.fix.naming import refuse_bad_name
from pkggen.release.patch.opening import open_patch
from pkggen.release.patch.saving import Saved, recipe_writer, save_patch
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
@options.pkgbuild_option
@options.at_option
@options.set_option
@options.source_option
@pass_app
def edit(
    app: App,
    name: str,
    output: str | None,
    pkgbuild: Path | None,
    at: Version | None,
    settings: Mapping[str, str],
    source: Path | None,
) -> None:
    """Unpack the tree with this patch applied as far as it goes, and print its path.

    The earlier patches are commits there, so `git diff` shows this one. A new NAME starts a patch.
    """
    refuse_bad_name(name)
    app = _of_the_workspace(app)
    checker = checker_for(app.network, source=source)
    way = []
    if file := app.handwritten(pkgbuild, output, allowed=["source"]):
        with editing(file, replace(checker, source=None)) as writer, exclusive(file.folder):
            package = replace(writer.patched(), output=NAME)
            opened = open_patch(file.folder, package, name, {}, checker)
        way = [] if file.folder == app.root else way_to(app, file)
    else:
        app.refuse_unadopted()
        [plan] = app.plans([output] if output else [], at, settings)
        earlier = Earlier(app.workspace, settings, replace(checker, source=None))
        with exclusive(app.root):
            opened = open_patch(app.root, earlier.patched(plan), name, settings, checker)
    words = " ".join(map(quote, [opened.label, *way]))
    then = f"when its files are right, run `pkggen patch save {words}`"
    for note in (*opened.notes, then):
        report("note", plain(note))
    click.echo(opened.path)


@command.command("save")
@click.argument("name")
@click.option("--why", metavar="TEXT", default="", help="Record what a new patch is for.")
@options.pkgbuild_option
@pass_app
def save(app: App, name: str, why: str, pkgbuild: Path | None) -> None:
    """Write an open patch back, and declare it in pkggen.toml or the hand-written PKGBUILD.

    A recipe's patch that no longer applied gets a new name, so earlier releases keep the old file.
    If it has changed since it was opened, as by a pull, that change is merged with yours.
    """
    refuse_bad_name(name)
    here, app = app.root, _of_the_workspace(app)
    root = pkgbuild_in(pkgbuild).parent.resolve() if pkgbuild else app.root
    if not (worktree := tree_to_save(root, name, here)):
        raise PkggenError(f"{name} is not open", f"run `pkggen patch edit {quote(name)}` first")
    if worktree.state.output == NAME:
        file = opening.opened(root / NAME, app.network.cache)
        with editing(file, checker_for(app.network)) as writer:
            saved = save_patch(writer.draft, writer, worktree, why, app.network)
            with journal.writing(writer.draft, "save", app.network.cache):
                worktree.keep(saved.state)
            _echo_saved(writer.draft, saved, way_to(app, file))
        return
    with exclusive(app.root), drafting(app.root, Lock(1), {}) as draft:
        saved = save_patch(draft, recipe_writer(draft, worktree.state), worktree, why, app.network)
        draft.refuse_if_outdated({})
        write_together(draft.files())
        worktree.keep(saved.state)
    _echo_saved(
        draft, saved, [] if saved.state.output == app.workspace.clone else [saved.state.output]
    )


def _echo_saved(draft: Draft, saved: Saved, way: Sequence[str]) -> None:
    """`way` are the words with which `check` finds the same package."""
    for path in draft.files():
        file = str(path.relative_to(draft.root))
        if draft.before[file] is not None or path.suffix == ".toml":
            echo_diff(file, draft.before[file], draft.changed[file])
    for note in saved.notes:
        report("note", plain(note))
    for path in draft.files():
        click.echo(f"wrote {shown(path)}")
    if draft.files():
        click.echo(" ".join(["next: pkggen check", *map(quote, way)]))


def _of_the_workspace(app: App) -> App:
    """Whoever edits a patch is likely to stand in its tree."""
    above = next((folder for folder in app.root.parents if folder.name == FOLDER), None)
    return replace(app, root=above.parent) if above else app
