"""Bringing into an open tree what has happened to its patch meanwhile, as by a pull."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from pkggen.checks.readers.patch import Trial, try_patch
from pkggen.checks.tree import Tree
from pkggen.editing.git import FILE, PROGRAM, Blob
from pkggen.plan.actions import Placement
from pkggen.release.fix.git import names_in
from pkggen.release.fix.patched import APPLIES
from pkggen.release.patch.guarded import Guarded, guarded
from pkggen.release.patch.worktree import BASE, Worktree
from pkggen.sources.diff_headers import files_of, has_unseen_changes

_REGULAR = re.compile(r"(100\d+) blob (\w+)\t([^\0]+)")


@dataclass(frozen=True)
class Theirs:
    """What the patch, as it is now, makes of the tree before it."""

    snapshot: str
    is_exact: bool  # whether it needs no fuzz


@dataclass(frozen=True)
class _Blobs:
    """A store of a few files."""

    files: Mapping[str, Blob]
    folders: tuple[str, ...] = ()

    @property
    def sizes(self) -> Mapping[str, int]:
        return {path: len(blob.content) for path, blob in self.files.items()}

    @property
    def links(self) -> Mapping[str, str]:
        return {}

    def read(self, path: str) -> bytes:
        return self.files[path].content

    def is_executable(self, path: str) -> bool:
        return path in self.files and self.files[path].mode == PROGRAM


def theirs_of(worktree: Worktree, patch: bytes, placement: Placement) -> Theirs | None:
    """None if the patch does not apply there."""
    folder = (placement.dir or "").strip("/")
    with guarded(worktree.path) as git:
        base = _read_base(git, files_of(patch, placement.strip, folder))
        trial = Trial("applies")
        if patch:
            trial = try_patch(Tree(base), patch, placement.strip, folder)
        if trial.outcome not in APPLIES or has_unseen_changes(patch):
            return None
        return Theirs(_written(git, base, trial), trial.outcome == "applies")


def merge_into(worktree: Worktree, ours: str, theirs: str) -> list[str]:
    """Change the tree's files to the merge of the two snapshots, and name those that conflict."""
    with guarded(worktree.path) as git:
        start = git.name("commit-tree", "-m", "opened", worktree.state.saved)
        # git labels the sides of a conflict with these names.
        for side, snapshot in (("YOURS", ours), ("THEIRS", theirs)):
            commit = git.name("commit-tree", "-m", side, "-p", start, snapshot)
            (git.repository / side).write_text(f"{commit}\n")
        merge = ("merge-tree", "--stdin", "--name-only", "--no-messages")
        _, merged, *conflicts = names_in(git(*merge, stdin=b"YOURS THEIRS\n"))
        # This changes every file or none, and replaces none that the tree's .gitignore hides.
        if diff := git("diff", "--binary", "--no-renames", ours, merged):
            git("apply", "--whitespace=nowarn", stdin=diff)
    return conflicts


def _read_base(git: Guarded, paths: set[str]) -> _Blobs:
    files = {}
    for mode, name, path in _REGULAR.findall(os.fsdecode(git("ls-tree", "-r", "-z", BASE))):
        if path in paths:
            files[path] = Blob(git("cat-file", "blob", name), mode)
    return _Blobs(files)


def _written(git: Guarded, base: _Blobs, trial: Trial) -> str:
    """git's name for the base with the trial's changes."""
    git("read-tree", BASE)
    entries = []
    for path, content in trial.changes.items():
        mode, name = "0", "0" * 40
        if content is not None:
            mode = PROGRAM if path in trial.executables or base.is_executable(path) else FILE
            name = git.name("hash-object", "-w", "--stdin", stdin=content)
        entries.append(os.fsencode(f"{mode} {name}\t{path}\0"))
    git("update-index", "-z", "--index-info", stdin=b"".join(entries))
    return git.name("write-tree")
