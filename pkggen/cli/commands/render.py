import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click

from pkggen import __version__
from pkggen.cli.adoption import REPORT_FILE, echo_report, first_files
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import FOLDER, at_option, outputs_argument, pkgbuild_option, set_option
from pkggen.cli.report import echo_diff, report, shown, warn
from pkggen.editing.update import Update, update_for, write
from pkggen.errors import PkggenError
from pkggen.files import exclusive
from pkggen.plan.output import Plan
from pkggen.release.gained_fixes import gained_fixes
from pkggen.targets.output import render_warnings
from pkggen.targets.traits import traits_of
from pkggen.version import Version


@click.command("render")
@outputs_argument
@pkgbuild_option
@click.option("--all", "everything", is_flag=True, help="Render every output, or all of your own.")
@click.option(
    "-o",
    "folder",
    metavar="DIR",
    type=FOLDER,
    help="Write to DIR, or to DIR/OUTPUT if there are several.",
)
@at_option
@set_option
@click.option(
    "--check", is_flag=True, help="Write nothing, and exit with 1 if a file would change."
)
@pass_app
def command(
    app: App,
    outputs: tuple[str, ...],
    pkgbuild: Path | None,
    everything: bool,
    folder: Path | None,
    at: Version | None,
    settings: Mapping[str, str],
    check: bool,
) -> None:
    """Write an output's files, such as a PKGBUILD and its .SRCINFO.

    They go to out/OUTPUT, or into the folder itself if it is the package's AUR clone.
    The first render in a hand-kept clone adopts it, and writes pkggen.toml. In a clone that no
    recipe covers, it writes just .SRCINFO.

    \b
    Examples:
      pkggen render tensorflow-rocm
      pkggen render tensorflow-cpu --at 2.15.0 --set bazel=system
      pkggen render --check
    """
    if everything and outputs:
        raise click.UsageError("give outputs or --all, not both")
    if (pkgbuild or not everything) and (file := app.handwritten(pkgbuild, outputs, ["check"])):
        # This import keeps subprocess out of every other render.
        from pkggen.cli.handwritten.bump import render

        render(app, file, check)
        return
    is_of_folders = (everything or outputs) and app.on_disk.package_folders
    if is_of_folders and app.stack.has_in_folders(outputs):
        if not (folder or at or settings):
            _render_members(app, outputs, check)
            return
        # An output may be named like a folder, as after `render NAME -o NAME`.
        if not set(outputs) <= set(app.workspace.outputs()):
            raise click.UsageError("for -o, --at or --set, enter the package's folder with -C")
    # Held from the reading of the lock on, so that a bump cannot come in between.
    with exclusive(app.root):
        names = list(app.workspace.wanted_outputs()) if everything else app.named(outputs)
        folders = {name: _folder(app, name, folder, len(names) > 1) for name in names}

        def work(some: list[str]) -> None:
            _render(app, app.plans(some, at, settings), folders, check)

        if everything and app.workspace.has_own_recipes:
            app.for_each_recipe(names, work)
        else:
            work(names)


def _render_members(app: App, names: Sequence[str], check: bool) -> None:
    # These imports keep subprocess out of every other render.
    from pkggen.cli.handwritten.bump import render
    from pkggen.cli.stack.members import Member, for_each

    def work(member: Member) -> None:
        if member.file:
            render(member.app, member.file, check)
            return
        with exclusive(member.app.root):
            output = member.plan.output
            folders = {output: member.app.workspace.output_folder(output)}
            _render(member.app, member.app.plans([output]), folders, check)

    for_each(app.stack.named(names) if names else app.stack.members, work)


def _render(app: App, plans: Sequence[Plan], folders: Mapping[str, Path], check: bool) -> None:
    updates = [planned_update(app, p, folders[p.output]) for p in plans]
    warn(app.workspace.warnings)
    warn(warning for plan in plans for warning in render_warnings(plan))
    warn(warning for update in updates for warning in update.warnings)
    if check:
        _show_drift(app, plans, updates)
        return
    here = [plan for plan in plans if folders[plan.output] == app.root]
    first = first_files(app, here[0]) if here and here[0].output == app.workspace.clone else {}
    gains = [note for plan in plans for note in gained_fixes(plan, folders[plan.output])]
    write(updates, first)
    for note in gains:
        report("note", note)
    echo_report(app)
    for path in (path for path in first if path.name != REPORT_FILE):
        click.echo(f"wrote {shown(path)}")
    echo_written(updates)
    for plan, update in zip(plans, updates, strict=True):
        if not update.paths:
            click.echo(f"{plan.output} is up to date in {shown(folders[plan.output])}")


def planned_update(app: App, plan: Plan, folder: Path) -> Update:
    """If someone has edited the PKGBUILD, its note says how a recipe would do the same."""
    update = update_for(app.workspace, plan, folder, app.network.cache)
    if not (update.edited_main_file and traits_of(plan.target).goes_to_aur):
        return update
    # This import keeps subprocess out of a render that finds no edit.
    from pkggen.aur.adopt.contribution import as_layers

    note = as_layers(app.workspace, plan, update.edited_main_file)
    return replace(update, notes=(note,)) if note else update


def echo_written(updates: Sequence[Update]) -> None:
    changed = [change for update in updates for change in update.changes]
    for change in changed:
        if change.backup:
            report(
                "warning",
                f"{shown(change.path)} was not as pkggen wrote it; "
                f"it is saved as {change.backup.name}",
            )
    _echo_edits(updates)
    for path in sorted(change.path for change in changed):
        click.echo(f"wrote {shown(path)}")
    for path in (path for update in updates for path in update.stale):
        click.echo(f"removed {shown(path)}")


def _echo_edits(updates: Sequence[Update]) -> None:
    for update in updates:
        for note in update.notes:
            report("note", note)


def _folder(app: App, output: str, given: Path | None, several: bool) -> Path:
    if given is None:
        return app.workspace.output_folder(output)
    return given / output if several else given


def _show_drift(app: App, plans: Sequence[Plan], updates: Sequence[Update]) -> None:
    for update in updates:
        for change in update.changes:
            echo_diff(shown(change.path), change.old, change.new.content)
        for path in update.stale:
            echo_diff(shown(path), path.read_bytes(), b"")
    _echo_edits(updates)
    if names := ", ".join(shown(path) for update in updates for path in update.paths):
        writers = {app.workspace.own_lock(plan.recipe).pkggen for plan in plans}
        fix = _after_drift(writers, _same_command(app, plans))
        raise PkggenError(f"not what the recipe gives: {names}", fix)


def _after_drift(writers: set[str], command: str) -> str:
    """`writers` are the versions of pkggen that wrote the locks."""
    fix = f"run `{command}` to bring them up to date"
    for writer in sorted(writers - {"", __version__}):
        both = f"pkggen {writer} wrote the lock and this is {__version__}, which may be why"
        if _numbers(writer) > _numbers(__version__):
            return f"{both}\nupgrade pkggen, since this one would undo what that one wrote"
        return f"{both}\n{fix}; pkggen's CHANGELOG.md says what has changed"
    if "" in writers:
        return f"{fix}\nif you have upgraded pkggen, which is now {__version__}, that may be why"
    return fix


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]


def _same_command(app: App, plans: Sequence[Plan]) -> str:
    given = click.get_current_context().params
    names = [app.root.name] if app.parent else [plan.output for plan in plans]
    words = [
        "pkggen",
        "render",
        *(name for name in names if app.parent or name != app.workspace.clone),
    ]
    for option, value in (("--at", given["at"]), ("-o", given["folder"])):
        if value:
            words += [option, str(value)]
    for key, value in given["settings"].items():
        words += ["--set", f"{key}={value}"]
    return shlex.join(words)
