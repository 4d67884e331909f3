"""Working out the commit that publishes a package, and everything that stands against it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pkggen.aur.publish import hook, rules
from pkggen.aur.publish.package import Package
from pkggen.aur.publish.repository import BRANCH, Remote, Repository
from pkggen.editing.git import FILE, LINK, PROGRAM, Blob, Tree
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.links import follow, is_inside
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.pkgbuild.stale import stale
from pkggen.plan.output import Plan
from pkggen.recipe.workspace import DRAFT_FILE
from pkggen.targets.arch.target import package_files
from pkggen.targets.output import is_current, reader, render


@dataclass(frozen=True)
class Proposal:
    parent: str | None
    old: Tree
    new: Tree

    @property
    def changed(self) -> dict[str, Blob | None]:
        paths = sorted({*self.old, *self.new})
        return {
            path: self.new.get(path) for path in paths if self.new.get(path) != self.old.get(path)
        }


def read_handwritten(file: Handwritten) -> dict[str, Blob]:
    """The PKGBUILD, the files that it names, and a .SRCINFO that must be current."""
    beside = file.folder / ".SRCINFO"
    content = follow(beside).read_bytes() if beside.is_file() else b""
    if not content or stale(file.on(file.pkgbuild.machine), file.stated):
        raise PkggenError(
            ".SRCINFO does not say what the PKGBUILD does",
            "run `pkggen render`; or `makepkg --printsrcinfo > .SRCINFO`, if that refuses",
        )
    files = {}
    for name in (".SRCINFO", *file.own_files()):
        _refuse_outside(file.folder / name, file.folder)
        files[name] = _blob(file.folder / name)
    return files


def _blob(path: Path) -> Blob:
    return Blob(path.read_bytes(), PROGRAM if path.stat().st_mode & 0o100 else FILE)


def read_package(plan: Plan, folder: Path) -> dict[str, Blob]:
    """The package's files as they are in the folder, which must be as the recipe gives them."""
    rendered = render(plan, reader(folder))
    if drift := [name for name, file in rendered.items() if not is_current(folder / name, file)]:
        raise PkggenError(
            f"not what the recipe gives: {', '.join(drift)}",
            "`pkggen render --check` shows the difference, and `pkggen render` removes it",
        )
    files = {}
    for name in package_files(plan, reader(folder)):
        for path in [folder / name, *sorted((folder / name).rglob("*"))]:
            inside = str(path.relative_to(folder))
            _refuse_outside(path, folder)
            # A source that is a link would dangle in anyone else's clone.
            if path.is_symlink() and name in (*plan.keep, "LICENSES"):
                files[inside] = Blob(os.fsencode(path.readlink()), LINK)
            elif path.is_file():
                files[inside] = _blob(path)
    return files


def _refuse_outside(path: Path, folder: Path) -> None:
    """Whoever made the link: a step's text is in the PKGBUILD, and so would be published."""
    real = Path(os.path.realpath(path))
    if not is_inside(real, Path(os.path.realpath(folder))):
        raise PkggenError(
            f"{path.relative_to(folder)} leads to {real}, which is not a file of this clone",
            "nothing from outside is published; put a copy of the file in its place",
        )


def propose(package: Package, repository: Repository, files: Tree) -> Proposal:
    """The last commit with these files over it, less those that are no longer used."""
    parent = repository.commit_of("HEAD")
    old = repository.tree(parent)
    before = rules.info_of(old)
    retired = {source.name for machine in before.all("arch") for source in before.sources(machine)}
    retired |= {source.name for source in package.sources} | before.attachments()
    tracked = set(repository.tracked())
    allowed = rules.text_in(old, ".gitignore").splitlines()

    def is_given_up(path: str) -> bool:
        """Whether the maintainer has removed a file of the package's, or one the AUR refuses."""
        folders = (*package.keep, "LICENSES")
        if f"!/{path}" in allowed or any(map(Path(path).is_relative_to, folders)):
            return not os.path.lexists(repository.folder / path)
        return "/" in path and path not in tracked

    staying = {
        path: blob for path, blob in old.items() if not (path in retired or is_given_up(path))
    }
    return Proposal(parent, old, {**staying, **files})


def faults(
    package: Package,
    repository: Repository,
    proposal: Proposal,
    remote: Remote | None,
    tip: str | None,
) -> Iterator[PkggenError]:
    """`tip` is the remote's last commit, as far as it is known."""
    if (repository.folder / DRAFT_FILE).exists():
        yield PkggenError(
            f"the package lacks what {DRAFT_FILE} holds",
            f"merge it into {SETTINGS_FILE}, delete it, and run `pkggen render`",
        )
    yield from hook.commit_faults(proposal.new)
    yield from hook.tip_faults(proposal.new)
    yield from rules.syntax_faults(proposal.new)
    if remote and remote.repository != package.name:
        yield PkggenError(
            f"the AUR takes {package.name} only in a repository of that name, not in {remote}",
            f"run `git remote set-url {remote.name} ssh://aur@aur.archlinux.org/{package.name}.git`",
        )
    if remote and repository.commits(tip, without=proposal.parent):
        yield PkggenError(
            f"{remote.name} has commits that are not here, and the AUR takes only fast-forwards",
            f"run `git pull --rebase --autostash {remote.name} {BRANCH}`, then `pkggen render`",
        )
        return
    against = list(rules.version_faults(proposal.old, proposal.new, "the last commit"))
    if remote and tip and tip != proposal.parent and not against:
        against += rules.version_faults(repository.tree(tip), proposal.new, remote.name)
    yield from against


def unpushed_faults(
    repository: Repository, parent: str | None, tip: str | None
) -> Iterator[PkggenError]:
    """The AUR looks at every commit of a push, not just the last."""
    for commit in repository.commits(parent, without=tip):
        for fault in hook.commit_faults(repository.tree(commit)):
            yield PkggenError(
                f"in the unpushed commit {commit[:12]}, {fault.message}",
                "rewrite or drop that commit, with `git rebase --interactive`",
            )
            break
