"""Replacing several files of a folder at one instant, for those who read it at any time.

A database and its signature must never be of different times, and a rename moves only one file.
So each name first becomes a link through CURRENT, which leads to the old files. One rename points
CURRENT at the new ones, and then each name becomes a plain file again.
"""

import shutil
from pathlib import Path

from pkggen.files import copy_whole, part_of

_STAGE = ".pkggen-switch"
_CURRENT = f"{_STAGE}/current"


def start(folder: Path) -> Path:
    """An empty folder for the new files. Hold `exclusive` on the folder from here to the end."""
    settle(folder)
    for name in ("old", "new"):
        (folder / _STAGE / name).mkdir(parents=True)
    return folder / _STAGE / "new"


def finish(folder: Path) -> None:
    """Put every file of that folder in place."""
    names = sorted(path.name for path in (folder / _STAGE / "new").iterdir())
    for name in names:
        if (folder / name).exists():
            duplicate(folder / name, folder / _STAGE / "old" / name)
    link(folder / _CURRENT, "old")
    for name in names:
        link(folder / name, f"{_CURRENT}/{name}")
    link(folder / _CURRENT, "new")
    settle(folder)


def settle(folder: Path) -> None:
    """Make plain files of the links, whichever side a kill has left them on."""
    if not (folder / _STAGE).exists():
        return
    for path in folder.iterdir():
        if path.is_symlink() and str(path.readlink()).startswith(f"{_CURRENT}/"):
            if path.exists() and not path.name.startswith("."):
                duplicate(path, path)
            else:
                path.unlink(missing_ok=True)
    shutil.rmtree(folder / _STAGE)


def link(path: Path, target: str) -> None:
    part = part_of(path)
    part.unlink(missing_ok=True)
    part.symlink_to(target)
    part.replace(path)


def duplicate(source: Path, path: Path) -> None:
    """A hard link takes no time, but not every file system has them."""
    part = part_of(path)
    part.unlink(missing_ok=True)
    try:
        part.hardlink_to(source.resolve())
    except OSError:
        copy_whole(source, path)
    else:
        part.replace(path)
