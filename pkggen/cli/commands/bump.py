import datetime
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

from pkggen.aur.adopt.sources import confirm_sums
from pkggen.cli.adoption import REPORT_FILE, adoption_files, echo_preview, echo_report
from pkggen.cli.app import App, pass_app
from pkggen.cli.commands.render import echo_written, planned_update
from pkggen.cli.ending import echo_endings, tried_endings
from pkggen.cli.findings import advise, checker_for, echo_advice
from pkggen.cli.fixes import echo_fixes, edit_options
from pkggen.cli.handwritten import bump as handwritten
from pkggen.cli.options import (
    complete_outputs,
    fix_option,
    parse_version,
    pkgbuild_option,
    set_option,
)
from pkggen.cli.report import report, shown, warn
from pkggen.cli.stack.members import Member, for_each
from pkggen.editing.draft import Draft, drafting
from pkggen.editing.update import Update, write
from pkggen.files import File, exclusive
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin
from pkggen.recipe.resolve import resolve
from pkggen.release import bump
from pkggen.release.fix import fix_outputs
from pkggen.release.fix.outcome import Fixed
from pkggen.release.gained_fixes import gained_fixes
from pkggen.release.outdated import Tags, latest
from pkggen.release.report import left_behind, refuse_same_commit, stale_addresses, summaries
from pkggen.release.unfinished import rebuilding
from pkggen.sources.fetch import fetch_all
from pkggen.sources.lock import Lock
from pkggen.sources.progress import show_progress
from pkggen.targets.output import render_warnings


@dataclass(frozen=True)
class _Options:
    rebuild: bool
    render: bool
    dry_run: bool
    repin: bool
    no_check: bool
    fix: bool
    settings: Mapping[str, str]


@click.command("bump")
@click.argument("words", metavar="VERSION [OUTPUT]...", nargs=-1, shell_complete=complete_outputs)
@click.option("--rebuild", is_flag=True, help="Raise the release number; give no VERSION.")
@click.option("--render", is_flag=True, help="Also write the outputs' files.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--repin", is_flag=True, help="Download anew, and accept what differs from its pin.")
@click.option("--no-check", is_flag=True, help="Do not run `check` on the new sources.")
@fix_option
@pkgbuild_option
@set_option
@pass_app
def command(app: App, /, words: tuple[str, ...], pkgbuild: Path | None, **given: Any) -> None:
    """Move outputs to a version, and pin their sources.

    If you name no OUTPUT, it moves this clone's package, or else the Arch outputs of the default
    recipe. VERSION may be `latest`, for the newest release that `pkggen outdated` finds. If you
    have several recipes or package folders, `latest` moves them all.

    In a clone that no recipe covers, it edits the PKGBUILD's version, pkgrel and sums, and writes
    .SRCINFO.

    \b
    Examples:
      pkggen bump 2.11.0
      pkggen bump 2.12.0-rc0 tensorflow-cpu --render
      pkggen bump latest --fix --render
      pkggen bump --rebuild
    """
    opts = _Options(**given)
    if opts.fix and opts.no_check:
        raise click.UsageError(
            "--fix corrects what the checks find, so it cannot go with --no-check"
        )
    if not ((words and words[0]) or opts.rebuild):
        raise click.UsageError("give a VERSION, or --rebuild")
    version, named = ("", words) if opts.rebuild else (words[0], words[1:])
    if file := app.handwritten(pkgbuild, named, allowed=given.keys() - {"settings"}):
        _bump_by_hand(app, file, version, opts)
    elif (named or version == "latest") and app.stack.has_in_folders(named):
        members = app.stack.named(named) if named else app.stack.members
        for_each(members, lambda member: _bump_a_member(member, version, opts))
    elif not named and app.has_only_folders:
        raise click.UsageError("this folder holds several packages, so name the one to move")
    elif version == "latest" and not named and app.workspace.has_variants:
        every = chain.from_iterable(bump.unnamed_outputs(app.workspace).values())
        app.for_each_recipe(every, lambda some: _bump(app, _moves(app, version, some, opts), opts))
    elif opts.rebuild:
        _rebuild(app, named, opts)
    else:
        _bump(app, _moves(app, version, named, opts), opts)


def _bump_by_hand(app: App, file: Handwritten, version: str, opts: _Options) -> None:
    flags = {key: getattr(opts, key) for key in ("repin", "fix", "no_check", "dry_run")}
    handwritten.bump(app, file, version, **flags)


def _bump_a_member(member: Member, version: str, opts: _Options) -> None:
    app, named = member.app, [member.output or ""]
    if member.file:
        _bump_by_hand(app, member.file, version, opts)
    elif opts.rebuild:
        _rebuild(app, named, opts)
    else:
        _bump(app, _moves(app, version, named, opts), opts)


def _rebuild(app: App, named: Sequence[str], opts: _Options) -> None:
    with rebuilding(app.root, app.network.cache) as rebuilds:
        moves = []
        for move in _moves(app, "", named, opts):
            if move.old and rebuilds.has_reached(move.plan.output, move.old):
                report("note", f"finishing the rebuild of {move.plan.output} that was interrupted")
                move = replace(move, rebuild=False)
            moves.append(move)
        if opts.dry_run:
            _bump(app, moves, opts)
            return
        today = datetime.datetime.now(datetime.UTC).date()
        rebuilds.start({move.plan.output: move.release(move.old, today) for move in moves})
        _bump(app, moves, opts)
        for move in moves:
            rebuilds.finish(move.plan.output)


def _bump(app: App, moves: Sequence[bump.Move], opts: _Options) -> None:
    settings, dry_run = opts.settings, opts.dry_run
    if not opts.repin:
        for move in moves:
            refuse_same_commit(app.workspace, move, settings)
    with show_progress() as progress:
        sources = (source for move in moves for source in move.plan.sources)
        results = fetch_all(sources, app.network, repin=opts.repin, progress=progress)
    if app.adoption and not opts.repin:
        confirm_sums(app.adoption.sources, results)
    pinned = bump.pins_for(app.workspace, moves, results, Tags(app.network))
    signers = bump.signers(moves, results)
    endings = {} if opts.no_check else tried_endings(app, moves, settings)
    with ExitStack() as stack:
        fixing = _fixing(app, moves, pinned, settings, stack) if opts.fix else None
        with exclusive(app.root):
            # Another pkggen may have adopted the clone during the downloads.
            app = replace(app) if app.adoption else app
            outcome = _outcome(app, moves, pinned, settings, opts.render, fixing)
            if not dry_run:
                write(outcome.rendered, outcome.files)

    (echo_preview if dry_run else echo_report)(app)
    notes = (pinned.note, *outcome.gains, *left_behind(app.workspace, moves, settings))
    for note in filter(None, notes):
        report("note", note)
    echo_endings(endings)
    warn([*app.workspace.warnings, *outcome.warnings])
    warn(stale_addresses(app.workspace, moves, settings))
    _echo_moves(moves, outcome.plans)
    _echo_pins([move.plan for move in moves], pinned.pins)
    for name, fingerprint in signers.items():
        click.echo(f"{name} is signed by {fingerprint}")
    if fixing:
        _echo_fixing(app, fixing, settings, dry_run)
    _echo_files(outcome, dry_run)
    if fixing:
        echo_advice(fixing.fixed.after)
    elif not opts.no_check:
        advise(outcome.plans, app.network, app.siblings)
    for text in outcome.summaries:
        click.echo(text)
    if not (opts.render or dry_run):
        outputs = [plan.output for plan in outcome.plans]
        named = "" if outputs == [app.workspace.clone] else f" {' '.join(outputs)}"
        click.echo(f"next: pkggen render{named}")


def _moves(app: App, given: str, named: Sequence[str], opts: _Options) -> list[bump.Move]:
    """`given` is the command line's VERSION; empty for a rebuild."""
    version = None if opts.rebuild or given == "latest" else parse_version(given)
    workspace, tags = app.workspace, Tags(app.network)
    versions = {
        output: latest(workspace, output, tags) if given == "latest" else version
        for output in named or bump.default_outputs(workspace)
    }
    warn(tags.warnings)
    return [bump.move(workspace, output, to, opts.settings) for output, to in versions.items()]


@dataclass(frozen=True)
class _Fixing:
    draft: Draft
    fixed: Fixed


def _fixing(
    app: App,
    moves: Sequence[bump.Move],
    pinned: bump.Pinned,
    settings: Mapping[str, str],
    stack: ExitStack,
) -> _Fixing:
    """The draft lasts as long as the stack."""
    lock = (app.workspace.extra_lock or Lock(1)).updated({}, dict(pinned.pins))
    draft = stack.enter_context(drafting(app.root, lock, adoption_files(app)))
    versions = {move.plan.output: move.plan.version for move in moves}
    checker = checker_for(app.network, siblings=app.siblings)
    return _Fixing(draft, fix_outputs(draft, app.workspace, versions, settings, checker))


def _echo_fixing(app: App, fixing: _Fixing, settings: Mapping[str, str], dry_run: bool) -> None:
    for key in fixing.fixed.pins:
        click.echo(f"pinned {key}")
    clone = app.workspace.clone
    options = {
        plan.output: edit_options(plan.output, clone, dry_run and plan.version, settings, None)
        for plan in fixing.fixed.plans
    }
    echo_fixes(fixing.fixed, fixing.draft, dry_run, options)


@dataclass(frozen=True)
class _Outcome:
    plans: list[Plan]  # with the new locks
    files: dict[Path, File]  # what adoption and --fix write, and then the locks
    rendered: list[Update]
    warnings: list[str]
    gains: list[str]
    summaries: list[str]  # of how each PKGBUILD builds differently


def _outcome(
    app: App,
    moves: Sequence[bump.Move],
    pinned: bump.Pinned,
    settings: Mapping[str, str],
    render: bool,
    fixing: _Fixing | None,
) -> _Outcome:
    workspace, today = app.workspace, datetime.datetime.now(datetime.UTC).date()
    files, pins, recipes = adoption_files(app), pinned.pins, workspace
    if fixing:
        fixing.draft.refuse_if_outdated(files)
        files, pins = files | fixing.draft.files(), {**pins, **fixing.fixed.pins}
        recipes = fixing.draft.workspace
        moves = [replace(m, plan=p) for m, p in zip(moves, fixing.fixed.plans, strict=True)]
    locks = bump.new_locks(workspace, moves, pins, today)
    after = bump.with_locks(recipes, locks)
    plans = [resolve(after, move.plan.output, settings=settings) for move in moves]
    folders = [(plan, workspace.output_folder(plan.output)) for plan in plans if render]
    warnings = bump.downgrades(workspace, moves)
    warnings += (w for plan in plans for w in (render_warnings(plan) if render else plan.warnings))
    updates = [planned_update(app, plan, folder) for plan, folder in folders]
    warnings += (warning for update in updates for warning in update.warnings)
    return _Outcome(
        plans,
        files | bump.lock_files(workspace, locks),
        updates,
        warnings,
        [note for plan, folder in folders for note in gained_fixes(plan, folder)],
        list(summaries(workspace, moves, plans, settings)),
    )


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


def _echo_files(outcome: _Outcome, dry_run: bool) -> None:
    files = [path for path in outcome.files if path.name != REPORT_FILE]
    if dry_run:
        changed = (change.path for update in outcome.rendered for change in update.changes)
        for path in (*files, *changed):
            click.echo(f"would write {shown(path)}")
        for path in (path for update in outcome.rendered for path in update.stale):
            click.echo(f"would remove {shown(path)}")
        return
    for path in files:
        click.echo(f"wrote {shown(path)}")
    echo_written(outcome.rendered)
