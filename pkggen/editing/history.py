"""A workspace as git has it in earlier commits."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pkggen.editing.git import FILE, PROGRAM, Git
from pkggen.errors import PkggenError
from pkggen.recipe.workspace import Workspace

# A workspace may be the top of a project's own repository, which is too much to copy.
_MAX_BYTES = 64 * 1024**2


def committed_workspaces(root: Path, paths: Sequence[Path]) -> Iterator[Workspace]:
    """At HEAD, and at the last commit that changed any of the paths. Each lasts until the next.

    There is none where git is missing or cannot tell.
    """
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return
    git = Git(root)
    inside = [str(path.relative_to(root)) for path in paths if path.is_relative_to(root)]
    with suppress(PkggenError, OSError):
        commits = [git.commit_of("HEAD")]
        if inside:
            commits.append(git.ask("--literal-pathspecs", "rev-list", "-1", "HEAD", "--", *inside))
        for commit in dict.fromkeys(filter(None, commits)):
            if _size(git, commit) <= _MAX_BYTES:
                with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
                    _copy(git, commit, Path(scratch))
                    yield Workspace(Path(scratch))


def _size(git: Git, commit: str) -> int:
    entries = git.run("ls-tree", "-r", "-l", "-z", commit).split(b"\0")
    sizes = (entry.split()[3] for entry in entries if entry)
    return sum(int(size) for size in sizes if size.isdigit())


def _copy(git: Git, commit: str, folder: Path) -> None:
    """Plain files only, so that nothing can lead out of the folder."""
    for name, blob in git.tree(commit).items():
        path = folder / name
        if blob.mode in (FILE, PROGRAM) and path.resolve().is_relative_to(folder.resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(blob.content)
