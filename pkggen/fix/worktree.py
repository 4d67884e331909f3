"""A source tree on disk as a git repository, in which someone edits one patch."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.fix.git import DIFF, git, names_in
from pkggen.plan.actions import Placement

FOLDER = ".pkggen-patches"  # in the workspace
_BASE = "refs/pkggen/base"  # the tree before the patch, whatever is committed later
_STATE = "pkggen.json"
# The tree's own .gitattributes must not convert a byte.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n"
_MARKER = re.compile(rb"(?m)^\+(?:<{7}|>{7}|\|{7})(?: .*)?\r?$")
_DIVIDER = re.compile(rb"(?m)^\+={7}\r?$")  # It may also underline a heading.


class State(msgspec.Struct, frozen=True):
    """What `patch save` must know of how the tree was opened."""

    output: str
    version: str
    settings: dict[str, str]
    label: str  # of the patch, as the recipe has it now
    made_from: str  # a checksum of the source and of the patches up to this one
    saved: str  # git's name for the tree as it was last opened or saved
    applied: bool  # whether the patch applied as it was
    conflicts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Worktree:
    path: Path

    @property
    def state(self) -> State | None:
        try:
            return msgspec.json.decode((self.path / ".git" / _STATE).read_bytes(), type=State)
        except (OSError, msgspec.DecodeError):
            return None

    def keep(self, state: State) -> None:
        part = self.path / ".git" / f"{_STATE}.part"
        part.write_bytes(msgspec.json.encode(state))
        part.replace(part.with_name(_STATE))

    def start(self, tree: Tree, title: str) -> None:
        """Unpack the tree as the first commit."""
        self.path.mkdir(parents=True)
        git(self.path, "init", "--quiet", "--template=", "--initial-branch=patch")
        (self.path / ".git/info").mkdir()
        (self.path / ".git/info/attributes").write_text(_ATTRIBUTES)
        (self.path / ".git/info/exclude").write_text("*.orig\n*.rej\n")
        store = tree.store
        for name in filter(_is_outside_git, store.sizes):
            self._write(name, store.read(name), store.is_executable(name))
        # The links come last, so that no file is written through one.
        for name in filter(_is_outside_git, store.links):
            folder = name.rpartition("/")[0]
            if tree.resolve(folder) == folder:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    (self.path / name).symlink_to(store.links[name])
        git(self.path, "add", "--all", "--force")
        self._commit(title)

    def change(self, tree: Tree, paths: Iterable[str], executables: Collection[str]) -> list[str]:
        """Make these files as the tree has them, and give the names of those that are there."""
        written = []
        for name in filter(_is_outside_git, filter(None, map(tree.resolve, paths))):
            if (content := tree.read(name)) is None:
                (self.path / name).unlink(missing_ok=True)
            else:
                self._write(name, content, name in executables)
                written.append(name)
        return written

    def commit(self, names: Iterable[str], title: str) -> None:
        self.track(names)
        git(self.path, "add", "--update")
        self._commit(title)

    def track(self, names: Iterable[str]) -> None:
        """Have `git diff` show new files too, even those that the tree's .gitignore names."""
        if listing := b"\0".join(map(os.fsencode, names)):
            options = (
                "--intent-to-add",
                "--force",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            )
            git(self.path, "add", *options, stdin=listing)

    def snapshot(self) -> str:
        """git's name for the files as they are. The user's own index stays as it is."""
        with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
            env = {"GIT_INDEX_FILE": shutil.copy2(self.path / ".git/index", scratch)}
            git(self.path, "add", "--all", env=env)
            return git(self.path, "write-tree", env=env).decode().strip()

    def changed(self, snapshot: str) -> list[str]:
        return names_in(
            git(self.path, "diff", "--name-only", "--no-renames", "-z", _BASE, snapshot)
        )

    def ignored(self) -> list[str]:
        """The files that the tree's .gitignore keeps out of the patch."""
        options = ("--others", "--ignored", "--exclude-per-directory=.gitignore", "--directory")
        return names_in(git(self.path, "ls-files", "-z", *options))

    def diff(self, snapshot: str, placement: Placement) -> bytes:
        """From the tree before the patch, as `patch` takes it at that place."""
        options = [
            f"--src-prefix={'a/' * placement.strip}",
            f"--dst-prefix={'b/' * placement.strip}",
        ]
        if placement.dir:
            options.append(f"--relative={placement.dir.strip('/')}/")
        return git(self.path, *DIFF, "--no-renames", *options, _BASE, snapshot)

    def refuse_unfit(self, snapshot: str, conflicts: Collection[str]) -> None:
        """Refuse what would make a patch that fails, or that breaks the build."""
        diff = git(self.path, *DIFF, "--no-renames", _BASE, snapshot)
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

    def _write(self, name: str, content: bytes, is_executable: bool) -> None:
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if is_executable:
            path.chmod(path.stat().st_mode | 0o111)

    def _commit(self, title: str) -> None:
        git(self.path, "commit", "--quiet", "--allow-empty", "--message", title)
        git(self.path, "update-ref", _BASE, "HEAD")


def _is_outside_git(name: str) -> bool:
    """An archive's own .git could bring settings and hooks, which git would then run."""
    return ".git" not in name.lower().split("/")
