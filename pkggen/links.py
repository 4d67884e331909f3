"""Telling a link that the user made from one that came with a clone, and leads out of it.

A user may keep a file elsewhere and link to it. A stranger must not choose what pkggen reads or
overwrites in that way.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE

_MAX_LINKS = 40
_OF_A_WORKSPACE = (".git", ".SRCINFO", "PKGBUILD", SETTINGS_FILE, "variants")


def follow(path: Path) -> Path:
    """The real path. It is an error if a link that a clone brought leads there from inside."""
    real = Path(os.path.realpath(path))
    for link in _links_on_the_way(path):
        _refuse_if_brought(link, real)
    return real


def is_inside(real: Path, clone: Path) -> bool:
    """git's own folder does not count, since git runs what is written there."""
    if not real.is_relative_to(clone):
        return False
    return ".git" not in (part.lower() for part in real.relative_to(clone).parts)


def _links_on_the_way(path: Path) -> Iterator[Path]:
    done, left = Path("/"), list(path.absolute().parts)
    followed = 0
    while left and followed <= _MAX_LINKS:
        step = Path(os.path.normpath(done / left.pop(0)))
        if step.is_symlink():
            yield step
            left = [*step.readlink().parts, *left]
            followed += 1
        else:
            done = step


def _refuse_if_brought(link: Path, real: Path) -> None:
    workspace = _nearest(link, *_OF_A_WORKSPACE)
    if workspace is None or is_inside(real, workspace):
        return
    repository = _nearest(link, ".git")
    if repository and _is_tracked(link):
        if not is_inside(real, repository):
            raise _refusal(link, f"if it is your own, run `git rm --cached {link.name}` beside it")
    elif _was_unpacked(link):
        raise _refusal(link, "if it is your own, make it anew with `ln -sfn`")


def _nearest(link: Path, *names: str) -> Path | None:
    """The closest folder above the link that has one of these."""
    for folder in link.parents:
        if any(os.path.lexists(folder / name) for name in names):
            return folder
    return None


def _is_tracked(link: Path) -> bool:
    """It is taken to be, if git cannot tell."""
    import subprocess  # Few renders meet such a link, and the others start faster without this.

    argv = ["git", "--literal-pathspecs", "ls-files", "--error-unmatch", "--", link.name]
    # A hook inherits these, and they count from another folder.
    env = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        return subprocess.run(argv, cwd=link.parent, env=env, capture_output=True).returncode != 1
    except OSError:
        return True


def _was_unpacked(link: Path) -> bool:
    """As from the AUR's snapshot: tar gives a link the time that the archive states."""
    facts = link.lstat()
    return abs(facts.st_ctime - facts.st_mtime) > 1


def _refusal(link: Path, otherwise: str) -> PkggenError:
    return PkggenError(
        f"{link} came with this folder, and is a link that leads out of it, to {link.readlink()}",
        f"delete it, or put a real file in its place; {otherwise}",
    )
