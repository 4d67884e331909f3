"""git on an open tree, whose repository may have come with a stranger's clone.

git gets that repository's objects and refs, and a copy of its index. It never sees its settings
or hooks, so it runs no program of theirs, and no setting changes a byte of the patch.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pkggen.editing.git import SUBMODULE, GitError
from pkggen.errors import PkggenError
from pkggen.release.fix.git import git, names_in, write_rules

_SHARED = ("objects", "refs", "packed-refs")
_PLAIN_SETTING = re.compile(
    r"user\.\w+|core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase"
    r"|precomposeunicode|symlinks)"
)


@dataclass(frozen=True)
class Guarded:
    tree: Path
    repository: Path  # pkggen's own, for the time being

    def __call__(self, *arguments: str, stdin: bytes = b"") -> bytes:
        env = {"GIT_DIR": str(self.repository), "GIT_WORK_TREE": str(self.tree)}
        return git(self.tree, *arguments, stdin=stdin, env=env)

    def name(self, *arguments: str, stdin: bytes = b"") -> str:
        """Of the object that the command writes."""
        return self(*arguments, stdin=stdin).decode().strip()

    def has(self, name: str) -> bool:
        try:
            self("cat-file", "-e", name)
        except GitError:
            return False
        return True

    def refuse_nested_repositories(self) -> None:
        """git would run there with their own settings, and no patch can hold one."""
        for entry in names_in(self("ls-files", "--stage", "-z")):
            if entry.startswith(SUBMODULE):
                path = self.tree / entry.partition("\t")[2]
                raise PkggenError(
                    f"{path} is a git repository, which no patch can hold",
                    "move it out of the tree, and run `git rm --cached` on it if git has it",
                )


@contextmanager
def guarded(tree: Path) -> Iterator[Guarded]:
    theirs = tree / ".git"
    _refuse_links(theirs, ("index", *_SHARED))
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        ours = Path(scratch)
        (ours / "HEAD").write_text("ref: refs/heads/patch\n")
        write_rules(ours)
        for name in _SHARED:
            (ours / name).symlink_to(theirs / name)
        # With no index, every file that the tree's .gitignore names would count as deleted.
        for index in (theirs / "index", *theirs.glob("sharedindex.*")):
            shutil.copy2(index, ours)
        yield Guarded(tree, ours)


def has_only_plain_settings(repository: Path) -> bool:
    if any(os.path.lexists(repository / name) for name in ("hooks", "commondir", "modules")):
        return False
    options = ("--file", str(repository / "config"), "--no-includes", "--name-only", "-z")
    try:
        keys = names_in(git(Path(os.sep), "config", *options, "--list"))
    except GitError:
        return False
    return all(map(_PLAIN_SETTING.fullmatch, keys))


def _refuse_links(folder: Path, names: tuple[str, ...] = ()) -> None:
    """Among the entries of those names, or all, and below them."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if names and entry.name not in names:
                continue
            if entry.is_symlink():
                raise PkggenError(
                    f"{entry.path} is a link, which pkggen did not make",
                    "move that tree out of the way, and open the patch again",
                )
            if entry.is_dir():
                _refuse_links(Path(entry))
