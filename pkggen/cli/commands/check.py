from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from pkggen.aur.checking import check_file, check_rendered, committed_info
from pkggen.aur.readings import pkgbuild_in
from pkggen.checks.finding import Finding
from pkggen.checks.report import Report
from pkggen.checks.run import Checker
from pkggen.cli import findings, options
from pkggen.cli.app import App, pass_app
from pkggen.cli.fixes import echo_fixes, edit_options
from pkggen.cli.handwritten import checking
from pkggen.cli.handwritten.opening import opened
from pkggen.cli.options import EXISTING, FOLDER
from pkggen.cli.report import echo_json, refuse, shown, warn
from pkggen.cli.stack.checking import check_members
from pkggen.editing.draft import drafting
from pkggen.errors import PkggenError
from pkggen.files import exclusive, write_together
from pkggen.plan.output import Plan
from pkggen.release.bump import pin_files
from pkggen.release.fix import fix_outputs
from pkggen.sources.lock import Lock
from pkggen.version import Version


@click.command("check")
@options.outputs_argument
@click.option("--all", "everything", is_flag=True, help="Check every package of the workspace.")
@options.at_option
@options.set_option
@options.source_option
@click.option(
    "--pkgbuild",
    type=EXISTING,
    multiple=True,
    help="Check this PKGBUILD as it is, with no recipe. More paths may follow.",
)
@click.option(
    "--dbpath", metavar="DIR", type=FOLDER, help="Read pacman's databases from this folder."
)
@options.fix_option
@click.option("--dry-run", is_flag=True, help="With --fix, show the fixes and write nothing.")
@options.json_option
@pass_app
def command(
    app: App,
    outputs: tuple[str, ...],
    everything: bool,
    at: Version | None,
    settings: Mapping[str, str],
    source: Path | None,
    pkgbuild: tuple[Path, ...],
    dbpath: Path | None,
    fix: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Compare the recipe, or any PKGBUILD, with its sources, and find what would break the build.

    It tries the patches and edits, and looks up configs, targets, variables and dependencies.
    Nothing is run, and only --fix changes anything. In a clone that no recipe covers, it judges
    the PKGBUILD there. The exit status is 1 if it finds an error.

    \b
    Examples:
      pkggen check --pkgbuild PKGBUILD
      pkggen check --pkgbuild */PKGBUILD
      pkggen check tensorflow-rocm
      pkggen check --all
      pkggen check --fix --dry-run
      pkggen check tensorflow-cpu --at 2.14.1 --source ~/src/tensorflow
    """
    more = [Path(word).absolute() for word in outputs if pkgbuild]
    if pkgbuild and (at or settings or not all(path.exists() for path in more)):
        raise click.UsageError("--pkgbuild judges files as they are: give no OUTPUT, --at or --set")
    if dry_run and not fix:
        raise click.UsageError("--dry-run goes with --fix, since nothing else is written")
    if everything and (outputs or pkgbuild or at or settings or source or fix):
        raise click.UsageError("--all takes no OUTPUT, --pkgbuild, --at, --set, --source or --fix")
    checker = findings.checker_for(app.network, dbpath, source, app.siblings)
    if not pkgbuild and len(outputs) == 1 and app.stack.has_in_folders(outputs):
        [member] = app.stack.named(outputs)
        app, outputs = member.app, (member.output,) if member.output else ()
        pkgbuild = () if member.output else (app.root,)
    if everything:
        has_errors = _check_everything(app, checker, as_json)
    elif outputs and not pkgbuild and app.stack.has_in_folders(outputs):
        if at or settings or source or fix:
            raise click.UsageError("--at, --set, --source and --fix take one folder at a time")
        has_errors = check_members(app.stack.named(outputs), None, checker, as_json)
    elif pkgbuild or (app.is_foreign and not (outputs or at or settings)):
        paths = [*pkgbuild, *more] or [app.root]
        if fix:
            has_errors = _fix_file(app, paths, checker, dry_run, as_json)
        else:
            has_errors = _check_files(app, paths, checker, as_json)
    else:
        plans = app.plans(outputs, at, settings)
        warn(warning for plan in plans for warning in plan.warnings)
        checker = replace(checker, need_source=True)
        if not (at or settings):
            checker = replace(checker, more=partial(check_rendered, app.workspace))
        if fix:
            found = _fix(app, plans, at, settings, checker, dry_run, as_json)
        else:
            found = checker.report(plans)
            _echo(found, as_json)
            if not (as_json or app.adoption):
                findings.offer_fix(found)
        has_errors = bool(found.errors)
    if has_errors:
        raise click.exceptions.Exit(1)


def _check_everything(app: App, checker: Checker, as_json: bool) -> bool:
    if app.stack.members:
        return check_members(app.stack.members, app.stack.graph, checker, as_json)
    # The bundled outputs are choices, and not a stack.
    return check_members(app.stack.named(list(app.workspace.outputs())), None, checker, as_json)


def _check_files(app: App, paths: Sequence[Path], checker: Checker, as_json: bool) -> bool:
    """Give whether any has an error. One that cannot be read does not stop the others."""
    found: list[Finding] = []
    refusals = []
    for path in paths:
        try:
            file = pkgbuild_in(path)
            # A checker keeps the trees that it has read, and the next file has no use for them.
            own = replace(checker)
            report = check_file(file, shown(file), app.on_disk, own, committed_info(file.parent))
        except PkggenError as error:
            refusals.append(error)
            continue
        found += report.findings
        if as_json:
            findings.echo_unchecked(report)
        else:
            _echo(report, as_json=False)
    if as_json and len(refusals) < len(paths):
        echo_json([finding.as_json() for finding in found])
    refuse(refusals)
    return any(finding.severity == "error" for finding in found)


def _fix_file(
    app: App, paths: Sequence[Path], checker: Checker, dry_run: bool, as_json: bool
) -> bool:
    """Give whether the file has an error afterwards."""
    if len(paths) > 1:
        raise click.UsageError("--fix takes one PKGBUILD at a time")
    file = opened(pkgbuild_in(paths[0]), app.network.cache)
    before, after = checking.fix(app, file, checker, dry_run, err=as_json)
    _echo(after, as_json)
    return bool((before if dry_run else after).errors)


def _fix(
    app: App,
    plans: Sequence[Plan],
    at: Version | None,
    settings: Mapping[str, str],
    checker: Checker,
    dry_run: bool,
    as_json: bool,
) -> Report:
    """Give the findings of the files as they are afterwards."""
    app.refuse_unadopted()
    workspace, versions = app.workspace, {plan.output: plan.version for plan in plans}
    with drafting(app.root, Lock(1)) as draft:
        fixed = fix_outputs(draft, workspace, versions, settings, checker)
        with exclusive(app.root):
            draft.refuse_if_outdated({})
            # A pin without its recipe does no harm, so a kill may come between the two.
            files = {**pin_files(workspace, fixed.plans, fixed.pins), **draft.files()}
            if not dry_run:
                write_together(files)
        words = {
            o: edit_options(o, workspace.clone, at, settings, checker.source) for o in versions
        }
        echo_fixes(fixed, draft, dry_run, words, err=as_json)
    _echo(fixed.after, as_json)
    if files and not (dry_run or as_json):
        named = "" if list(versions) == [workspace.clone] else f" {' '.join(versions)}"
        click.echo(f"next: pkggen render{named}")
    return fixed.before if dry_run else fixed.after


def _echo(found: Report, as_json: bool) -> None:
    if as_json:
        echo_json([finding.as_json() for finding in found.findings])
        findings.echo_unchecked(found)
    else:
        findings.echo_report(found)
