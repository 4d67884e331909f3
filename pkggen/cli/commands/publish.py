import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from pkggen.aur import publish
from pkggen.aur.publish import hook, rules
from pkggen.aur.publish.downloads import Confirmation, confirm_downloads, confirm_entries
from pkggen.aur.publish.message import commit_message, differences_between
from pkggen.aur.publish.package import Package, of_handwritten, of_plan
from pkggen.aur.publish.repository import BRANCH, Remote, Repository
from pkggen.bash.writing import quote
from pkggen.build.arch.handwritten import checksum
from pkggen.build.manifest import read_manifest
from pkggen.build.provenance import build_report, report_on
from pkggen.checks.readers.packages import Repositories
from pkggen.cli.app import App, pass_app
from pkggen.cli.findings import require_publishable
from pkggen.cli.handwritten.checking import require_sound, way_to
from pkggen.cli.options import EXISTING, dbpath_option, output_argument, pkgbuild_option
from pkggen.cli.report import echo_diff, refuse, report, shown, warn
from pkggen.editing.git import GitError, Tree
from pkggen.errors import PkggenError
from pkggen.files import exclusive
from pkggen.pkgbuild.diff import Difference
from pkggen.pkgbuild.diff.wording import summary
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.recipe.workspace import Workspace
from pkggen.sources.pacman import DBPATH
from pkggen.targets.traits import traits_of


@click.command("publish")
@output_argument
@pkgbuild_option
@click.option("--push", is_flag=True, help="Also push to the AUR.")
@click.option("-m", "--message", metavar="TEXT", help="Commit with this message.")
@click.option("--dry-run", is_flag=True, help="Check and show the diff, but do not commit.")
@click.option("--no-check", is_flag=True, help="Do not run `check` first.")
@click.option("--dist", metavar="DIR", type=EXISTING, help="Look for builds here, not in dist/.")
@dbpath_option
@pass_app
def command(
    app: App,
    output: str | None,
    pkgbuild: Path | None,
    push: bool,
    message: str | None,
    dry_run: bool,
    no_check: bool,
    dist: Path | None,
    dbpath: Path | None,
) -> None:
    """Check a package, show the changes to its files, and commit them if the AUR would take them.

    Every source is downloaded anew, and must match its pin and its signature. It never prompts.
    Other changes in the clone, staged or not, are left as they are.

    \b
    Examples:
      pkggen publish --dry-run
      pkggen publish --push -m "Rebuild for Python 3.13"
    """
    if message is not None and not message.strip():
        raise click.UsageError("the message is empty")
    allowed = ("push", "message", "dry_run", "no_check", "dist", "dbpath")
    if file := app.handwritten(pkgbuild, output, allowed):
        offer = _of_a_pkgbuild(app, file, dist, dbpath)
    else:
        offer = _of_a_recipe(app, output, dist, dbpath)
    package, repository = offer.package, offer.repository
    with exclusive(repository.git_folder):
        repository.require_ready()
        remote = repository.remote()
        tip = _tip(app, repository, remote, push)
        proposal = publish.propose(package, repository, offer.files)
        found = list(publish.faults(package, repository, proposal, remote, tip))
        if push:
            found += publish.unpushed_faults(repository, proposal.parent, tip)
        refuse(found)
        if proposal.changed or (push and tip != proposal.parent):
            _require_free_names(app, package)
            _require_downloads(app, offer.confirm())
            if not no_check:
                offer.check()
        warn(rules.rename_warnings(proposal.old, proposal.new))
        for note in offer.notes(proposal.new):
            report("note", note)
        changes = differences_between(proposal.old, proposal.new, offer.workspace)
        message = message or commit_message(proposal.old, proposal.new, changes)
        _commit(repository, proposal, changes, message, dry_run)
        if remote and push and (proposal.changed or tip != proposal.parent):
            _push(repository, remote, dry_run)
        elif remote and push:
            click.echo(f"{remote} is up to date")
        elif remote and not dry_run and (proposal.changed or tip != proposal.parent):
            click.echo(" ".join(["next: pkggen publish", *map(quote, offer.way), "--push"]))


@dataclass(frozen=True)
class _Offer:
    """A package's files, with what is particular to the way that they came about."""

    package: Package
    repository: Repository
    files: Tree
    workspace: Workspace
    way: Sequence[str]  # the words with which the command finds it again
    confirm: Callable[[], Confirmation]
    check: Callable[[], None]
    notes: Callable[[Tree], Sequence[str]]


def _of_a_recipe(app: App, output: str | None, dist: Path | None, dbpath: Path | None) -> _Offer:
    way = [output] if output else []
    # Let go before the commit, since a pre-commit hook may run `render --check`.
    with exclusive(app.root):
        [plan] = app.plans(way)
        if not traits_of(plan.target).goes_to_aur:
            raise PkggenError(
                f"{plan.output} is a {plan.target} output", "publish is for AUR packages; name one"
            )
        repository = _repository(of_plan(plan), app.workspace.output_folder(plan.output), dbpath)
        files = publish.read_package(plan, repository.folder)
    warn(app.workspace.warnings)
    absent = (name for name in plan.keep if not os.path.lexists(repository.folder / name))
    warn(f'`keep` has "{name}", and there is no such file' for name in absent)

    def notes(tree: Tree) -> list[str]:
        manifest = read_manifest(dist or app.root / "dist", plan.output)
        return [*rules.licence_notes(tree), build_report(plan, manifest)]

    confirm = partial(confirm_downloads, plan, app.network)
    check = partial(require_publishable, plan, app.network, dbpath)
    return _Offer(of_plan(plan), repository, files, app.workspace, way, confirm, check, notes)


def _of_a_pkgbuild(app: App, file: Handwritten, dist: Path | None, dbpath: Path | None) -> _Offer:
    package = of_handwritten(file)
    repository = _repository(package, file.folder, dbpath)
    with exclusive(file.folder):
        files = publish.read_handwritten(file)

    def notes(_tree: Tree) -> list[str]:
        return [report_on(read_manifest(dist or file.folder / "dist", file.name), checksum(file))]

    confirm = partial(confirm_entries, file, app.network)
    check = partial(require_sound, app, file, dbpath, "nothing was published", "publishes")
    return _Offer(package, repository, files, app.on_disk, way_to(app, file), confirm, check, notes)


def _repository(package: Package, folder: Path, dbpath: Path | None) -> Repository:
    """The package's own, if the AUR takes its names."""
    official = hook.official_names(dbpath or DBPATH)
    if dbpath and official is None:
        raise PkggenError(
            f"{dbpath}: cannot read sync/core.db, extra.db or multilib.db",
            "name pacman's DBPath, and install pyalpm: pkggen's extra `arch`",
        )
    refuse(hook.name_faults(package, official or frozenset()))
    if not (folder / ".git").exists():
        raise PkggenError(
            f"{shown(folder)} is not a git repository of its own",
            f"work in a clone: `git clone ssh://aur@aur.archlinux.org/{package.name}.git`",
        )
    return Repository(folder)


def _require_free_names(app: App, package: Package) -> None:
    try:
        bases = Repositories(None, app.network).bases_in_aur(package.pkgnames)
    except PkggenError as error:
        # Nothing is harmed, since the AUR would refuse the push.
        report("note", f"the AUR was not asked whether these names are free: {error.message}")
        return
    refuse(hook.owner_faults(package, bases))


def _require_downloads(app: App, confirmation: Confirmation) -> None:
    if confirmation.faults:
        outcome = PkggenError(
            "what users would download is not confirmed, so nothing was committed or pushed",
            "if you only lack a network, `pkggen --offline publish` commits without pushing",
        )
        refuse([*confirmation.faults, outcome])
    if names := ", ".join(confirmation.unconfirmed):
        why = "offline" if app.offline else "only makepkg can fetch this"
        warn([f"{why}, so it is not confirmed that users can download {names}"])


def _tip(app: App, repository: Repository, remote: Remote | None, push: bool) -> str | None:
    """The remote's last commit. Only a push asks the remote itself."""
    if not push:
        return repository.commit_of(f"refs/remotes/{remote.name}/{BRANCH}") if remote else None
    if remote is None:
        raise PkggenError(
            "there is no remote to push to", "add the AUR with `git remote add origin URL`"
        )
    if app.offline:
        raise PkggenError(
            f"cannot push to {remote} offline, since a push confirms every download first",
            "run again without --offline; or leave out --push, to commit for now",
        )
    return repository.fetch(remote)


def _commit(
    repository: Repository,
    proposal: publish.Proposal,
    changes: Sequence[Difference],
    message: str,
    dry_run: bool,
) -> None:
    if not proposal.changed:
        click.echo("nothing to commit")
        return
    for path, blob in proposal.changed.items():
        old, new = (
            proposal.old[path].content if path in proposal.old else None,
            blob and blob.content,
        )
        if b"\0" in (old or b"") + (new or b"") or (old or b"") == (new or b""):
            click.echo(
                f"{path} is {'removed' if blob is None else 'new' if old is None else 'changed'}"
            )
        else:
            echo_diff(path, old, new or b"")
    if lines := summary(changes):
        click.echo("\n  ".join(["it builds differently from the last commit:", *lines]))
    subject = message.strip().splitlines()[0]
    if dry_run:
        click.echo(f"would commit: {subject}")
        return
    repository.commit(proposal.parent, proposal.changed, message)
    click.echo(f"committed {repository.ask('rev-parse', '--short', 'HEAD')}: {subject}")
    for path in (path for path, blob in proposal.changed.items() if blob is None):
        if (repository.folder / path).exists():
            report("note", f"{path} is no longer tracked; the file itself is still there")


def _push(repository: Repository, remote: Remote, dry_run: bool) -> None:
    try:
        if not dry_run:
            repository.push(remote)
    except GitError as error:
        error.fix += "\nthe commit is kept; `pkggen publish --push` tries again"
        raise
    click.echo(f"{'would push' if dry_run else 'pushed'} to {remote}")
