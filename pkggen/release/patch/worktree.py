"""An open patch: a source tree on disk, as a git repository, in which someone edits it."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Annotated

import msgspec

from pkggen.errors import PkggenError
from pkggen.files import File, write_together
from pkggen.plan.actions import Placement
from pkggen.release.fix.git import DIFF, names_in
from pkggen.release.fix.naming import is_called, without_ending
from pkggen.release.patch.guarded import Guarded, guarded, has_only_plain_settings
from pkggen.schema import FileName

FOLDER = ".pkggen-patches"  # in the workspace
BASE = "refs/pkggen/base"  # the tree before the patch, whatever is committed later
_SAVED = "refs/pkggen/saved"  # It keeps that tree from `git gc`.
_STATE = "pkggen.json"
_MARKER = re.compile(rb"(?m)^\+(?:<{7}|>{7}|\|{7})(?: .*)?\r?$")
_DIVIDER = re.compile(rb"(?m)^\+={7}\r?$")  # It may also underline a heading.


class State(msgspec.Struct, frozen=True):
    """What `patch save` must know of how the tree was opened. Older trees lack the last keys."""

    output: str  # It is "PKGBUILD" for a hand-written one.
    version: str
    settings: dict[str, str]
    label: FileName  # of the patch, as the recipe has it now
    made_from: str  # a checksum of the source and of the patches up to this one
    # git's name for the tree as it was last opened or saved
    saved: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{40}$")]
    applied: bool  # whether the patch applied as it was
    conflicts: tuple[str, ...] = ()
    base_from: str = ""  # like `made_from`, without this patch
    text_sum: str = ""  # of the patch, as it was last opened or saved
    is_declared: bool = False  # whether the recipe had it then
    former_labels: tuple[str, ...] = ()  # `patch save` still takes these
    inode: int = 0  # of the repository that pkggen made. No clone can bring one that matches.


@dataclass(frozen=True)
class Worktree:
    path: Path
    state: State

    @property
    def is_safe_to_enter(self) -> bool:
        """Whether git, run there by the user, would run nothing that came with the clone."""
        repository = self.path / ".git"
        return repository.stat().st_ino == self.state.inode or has_only_plain_settings(repository)

    @property
    def has_unsaved_changes(self) -> bool:
        return self.snapshot() != self.state.saved

    def keep(self, state: State) -> "Worktree":
        self.git("update-ref", _SAVED, state.saved)
        write_together({self.path / ".git" / _STATE: File(msgspec.json.encode(state))})
        return Worktree(self.path, state)

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        with guarded(self.path) as git:
            return git(*arguments, stdin=stdin)

    def snapshot(self) -> str:
        """git's name for the files as they are. The user's own index stays as it is."""
        with guarded(self.path) as git:
            git.refuse_nested_repositories()
            git("add", "--all")
            self._add_ignored_files_of_the_patch(git)
            git.refuse_nested_repositories()
            return git.name("write-tree")

    def changed(self, snapshot: str) -> list[str]:
        return names_in(self.git("diff", "--name-only", "--no-renames", "-z", BASE, snapshot))

    def ignored(self) -> list[str]:
        """The files that the tree's .gitignore keeps out of the patch."""
        options = ("--others", "--ignored", "--exclude-per-directory=.gitignore", "--directory")
        with guarded(self.path) as git:
            self._add_ignored_files_of_the_patch(git)
            return names_in(git("ls-files", "-z", *options))

    def diff(self, snapshot: str, placement: Placement) -> bytes:
        """From the tree before the patch, as `patch` takes it at that place."""
        options = [
            f"--src-prefix={'a/' * placement.strip}",
            f"--dst-prefix={'b/' * placement.strip}",
        ]
        if placement.dir:
            options.append(f"--relative={placement.dir.strip('/')}/")
        return self.git(*DIFF, "--no-renames", *options, BASE, snapshot)

    def refuse_unfit(self, snapshot: str, conflicts: Collection[str]) -> None:
        """Refuse what would make a patch that fails, or that breaks the build."""
        diff = self.git(*DIFF, "--no-renames", BASE, snapshot)
        parts = re.split(rb"(?m)^diff --git ", diff)[1:]
        for name, part in zip(self.changed(snapshot), parts, strict=False):
            if _MARKER.search(part) or (name in conflicts and _DIVIDER.search(part)):
                raise PkggenError(
                    f"{self.path / name} has conflict markers, so nothing was saved",
                    "keep what the patch should leave, and delete the marker lines",
                )
            if b"\0" in part:
                raise PkggenError(
                    f"{self.path / name} is binary, which no patch can hold",
                    "delete or restore it; `copy_to` brings a binary file into a tree",
                )

    def _add_ignored_files_of_the_patch(self, git: Guarded) -> None:
        """A file that the patch adds stays in it, though `git reset` has made git forget it."""
        if not git.has(self.state.saved):
            return
        options = ("--name-only", "--no-renames", "--diff-filter=A", "-z")
        added = names_in(git("diff", *options, BASE, self.state.saved))
        if present := [name for name in added if (self.path / name).is_file()]:
            listing = b"\0".join(map(os.fsencode, present))
            git("add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)


def folder_of(root: Path) -> Path:
    """Where the workspace keeps its open patches."""
    folder = root / FOLDER
    if folder.is_symlink() or folder.is_file():
        raise PkggenError(
            f"{folder} must be a plain folder, and is a link or a file",
            "remove it; if it is a link of your own, move its folder here",
        )
    return folder


def open_trees(root: Path) -> list[Worktree]:
    """The latest comes first."""
    found = {}
    for path in sorted(folder_of(root).glob("[!.]*")):
        file = path / ".git" / _STATE
        if file.is_file() and not any(each.is_symlink() for each in (path, file.parent, file)):
            try:
                state = msgspec.json.decode(file.read_bytes(), type=State)
            except msgspec.DecodeError:
                continue
            found[file.stat().st_mtime_ns, path] = Worktree(path, state)
    return [found[key] for key in sorted(found, reverse=True)]


def free_path(root: Path, name: str) -> Path:
    """A folder for that patch. One that is there is never replaced, whatever it holds."""
    return next(path for path in _paths(folder_of(root), name) if not os.path.lexists(path))


def tree_to_save(root: Path, name: str, here: Path) -> Worktree | None:
    """Of a patch's trees, the one that the user stands in, or has changed, or else the latest."""
    trees = [tree for tree in open_trees(root) if _was_opened_as(tree, name)]
    for tree in trees:
        if here.is_relative_to(tree.path) or len(trees) == 1:
            return tree
    changed = [tree for tree in trees if tree.has_unsaved_changes]
    if len(changed) > 1:
        raise PkggenError(
            f"{name} has changes in {_listed(changed)}", "run this in the tree that you mean"
        )
    return next(iter(changed or trees), None)


def _was_opened_as(tree: Worktree, name: str) -> bool:
    """A tree keeps its folder when its patch is saved under a new name."""
    if re.sub(r"\+\d+$", "", tree.path.name) == without_ending(name):
        return True
    return any(is_called(label, name) for label in (tree.state.label, *tree.state.former_labels))


def _paths(folder: Path, name: str) -> Iterator[Path]:
    yield folder / without_ending(name)
    for number in count(2):
        yield folder / f"{without_ending(name)}+{number}"


def _listed(trees: Iterable[Worktree]) -> str:
    return " and ".join(sorted(str(tree.path) for tree in trees))
