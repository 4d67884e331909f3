"""Making the git repository in which a patch is edited."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pkggen.checks.readers.patch import Trial
from pkggen.checks.tree import Tree
from pkggen.files import File, write_together
from pkggen.release.fix.git import git, write_rules
from pkggen.release.patch.worktree import BASE

_STAGING = ".pkggen-part-"


@dataclass(frozen=True)
class Unpacking:
    path: Path

    def start(self, tree: Tree, title: str) -> None:
        """Unpack the tree as the first commit."""
        self.path.mkdir()
        git(self.path, "init", "--quiet", "--template=", "--initial-branch=patch")
        write_rules(self.path / ".git")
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
        self.commit(title)

    def apply(self, tree: Tree, trial: Trial) -> Tree:
        """Make the trial's changes, and give the tree as it then is."""
        tree, written = tree.changed(trial.changes), []
        for name in filter(_is_outside_git, filter(None, map(tree.resolve, trial.changes))):
            if (content := tree.read(name)) is None:
                (self.path / name).unlink(missing_ok=True)
            else:
                self._write(name, content, name in trial.executables)
                written.append(name)
        self._track(written)
        return tree

    def commit(self, title: str) -> None:
        git(self.path, "commit", "--quiet", "--all", "--allow-empty", "--message", title)
        git(self.path, "update-ref", BASE, "HEAD")

    def _track(self, names: Iterable[str]) -> None:
        """Have `git diff` show new files too, even those that the tree's .gitignore names."""
        if listing := b"\0".join(map(os.fsencode, names)):
            from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
            git(self.path, "add", "--intent-to-add", "--force", *from_stdin, stdin=listing)

    def _write(self, name: str, content: bytes, is_executable: bool) -> None:
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if is_executable:
            path.chmod(path.stat().st_mode | 0o111)


@contextmanager
def unpacking(path: Path) -> Iterator[Unpacking]:
    """The tree gets its name only when it is whole, so a kill leaves nothing that looks like work.

    Hold `exclusive` on the workspace.
    """
    folder = path.parent
    folder.mkdir(exist_ok=True)
    if not os.path.lexists(folder / ".gitignore"):
        write_together({folder / ".gitignore": File(b"*\n")})
    for left in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(left, ignore_errors=True)
    # The name is new each time, since the git of a run that was killed may still be at work.
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder) as staging:
        yield Unpacking(Path(staging, "tree"))
        Path(staging, "tree").rename(path)


def _is_outside_git(name: str) -> bool:
    """An archive's own .git could bring settings and hooks, which git would then run."""
    return ".git" not in name.lower().split("/")
