import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click

from pkggen.cli.adoption import echo_adoption
from pkggen.cli.app import App, pass_app
from pkggen.cli.commands.render import echo_written
from pkggen.cli.findings import advise
from pkggen.cli.options import complete_outputs, parse_version, set_option
from pkggen.cli.report import report, shown, warn
from pkggen.files import exclusive
from pkggen.maintain import bump
from pkggen.maintain.outdated import Tags, latest
from pkggen.recipe.plan import Plan
from pkggen.recipe.resolve import resolve
from pkggen.sources.fetch import fetch_all
from pkggen.sources.progress import show_progress
from pkggen.sources.source import Pin
from pkggen.targets.output import changes, render_warnings, write


@click.command("bump")
@click.argument("words", metavar="VERSION [OUTPUT]...", nargs=-1, shell_complete=complete_outputs)
@click.option("--rebuild", is_flag=True, help="In place of VERSION: raise the release number.")
@click.option("--render", is_flag=True, help="Also write the outputs' files.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--repin", is_flag=True, help="Download anew, and accept what differs from its pin.")
@click.option("--no-check", is_flag=True, help="Do not try the recipe on the new sources.")
@set_option
@pass_app
def command(
    app: App,
    words: tuple[str, ...],
    rebuild: bool,
    render: bool,
    dry_run: bool,
    repin: bool,
    no_check: bool,
    settings: Mapping[str, str],
) -> None:
    """Move outputs to a version, and pin their sources.

    With no OUTPUT, it moves this clone's package, or else the default recipe's Arch outputs.
    VERSION may be `latest`: each output's newest release, as `pkggen outdated` finds it.

    \b
    Examples:
      pkggen bump 2.11.0
      pkggen bump 2.12.0-rc0 tensorflow-cpu --render
      pkggen bump latest --render
      pkggen bump --rebuild
    """
    if not (words or rebuild):
        raise click.UsageError("give a VERSION, or --rebuild")
    to_latest = not rebuild and words[0] == "latest"
    version = None if rebuild or to_latest else parse_version(words[0])
    workspace = app.workspace
    outputs = dict.fromkeys(words[0 if rebuild else 1 :]) or bump.default_outputs(workspace)
    tags = Tags(app.network)
    versions = {name: latest(workspace, name, tags) if to_latest else version for name in outputs}
    warn(tags.warnings)
    moves = [bump.move(workspace, output, versions[output], settings) for output in outputs]
    plans = [move.plan for move in moves]

    with show_progress() as progress:
        sources = (source for plan in plans for source in plan.sources)
        results = fetch_all(sources, app.network, repin=repin, progress=progress)
    pinned = bump.pins_for(moves, results)

    with exclusive(app.root):
        # Another pkggen may have adopted the clone during the downloads.
        app = replace(app) if app.adoption else app
        workspace = app.workspace
        today = datetime.datetime.now(datetime.UTC).date()
        locks = bump.new_locks(workspace, moves, pinned.pins, today)
        after = bump.with_locks(workspace, locks)
        new = [resolve(after, output, settings=settings) for output in outputs]
        folders = [(plan, after.output_folder(plan.output)) for plan in new if render]
        rendered = [change for plan, folder in folders for change in changes(plan, folder)]
        files = {
            **(app.adoption.files if app.adoption else {}),
            **bump.lock_files(workspace, locks),
        }
        if not dry_run:
            write(rendered, files)

    echo_adoption(app.adoption, dry_run=dry_run)
    for note in bump.patches_left_behind(workspace, moves, settings):
        report("note", note)
    warn([*workspace.warnings, *pinned.warnings, *bump.downgrades(moves)])
    warn(w for plan in new for w in (render_warnings(plan) if render else plan.warnings))
    _echo_moves(moves, new)
    _echo_pins(plans, pinned.pins)
    if dry_run:
        _echo_paths("would write", [*files, *(change.path for change in rendered)])
    else:
        _echo_paths("wrote", list(files))
        echo_written(rendered)
    if not no_check:
        advise(new, app.network)
    if not (render or dry_run):
        named = "" if list(outputs) == [workspace.clone] else f" {' '.join(outputs)}"
        click.echo(f"next: pkggen render{named}")


def _echo_moves(moves: Sequence[bump.Move], plans: Sequence[Plan]) -> None:
    for move, plan in zip(moves, plans, strict=True):
        old = f"{move.old.version}-{move.old.release}" if move.old else "no version"
        new = f"{plan.version}-{plan.release}"
        click.echo(f"{plan.output}: {f'already at {new}' if old == new else f'{old} -> {new}'}")


def _echo_pins(plans: Sequence[Plan], pins: Mapping[str, Pin]) -> None:
    sources = {source.key: source for plan in plans for source in plan.sources if source.url}
    for key, source in sources.items():
        known = {name: value for name, value in vars(source.pin).items() if value}
        if not known:
            click.echo(f"pinned {key}")
        elif not known.items() <= vars(pins[key]).items():
            click.echo(f"repinned {key}")


def _echo_paths(verb: str, paths: Sequence[Path]) -> None:
    for path in paths:
        click.echo(f"{verb} {shown(path)}")
