"""The user that builds run as. Builders refuse root, so root hands over to `nobody`."""

import os
import stat
from pathlib import Path
from typing import Any

_NOBODY = 65534
# These would point the builder at the caller's home, which it must not or cannot use.
_OF_THE_CALLER = ("XDG_", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "PKGGEN_", "GIT_DIR")


def drops_root() -> bool:
    return os.geteuid() == 0


def identity() -> dict[str, Any]:
    """Arguments for `subprocess.Popen`."""
    return {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if drops_root() else {}


def can_reach(path: Path) -> bool:
    """Whether the folders on the way to `path`, and to what it links to, let the builder by."""
    if not drops_root():
        return True
    places = {*path.absolute().parents, *path.resolve().parents, path}
    found = (place.stat() for place in places if place.exists())
    return all(s.st_mode & stat.S_IXOTH or s.st_uid == _NOBODY for s in found)


def hand_over(*paths: Path) -> None:
    """Give the builder these files and folders, with all that is in them."""
    if not drops_root():
        return
    for path in paths:
        os.lchown(path, _NOBODY, _NOBODY)
        for folder, subfolders, files in os.walk(path) if not path.is_symlink() else ():
            for name in (*subfolders, *files):
                os.lchown(Path(folder, name), _NOBODY, _NOBODY)


def make_folder(path: Path) -> Path:
    """A folder that the builder may write to. What is in it already is left as it is."""
    path.mkdir(parents=True, exist_ok=True)
    if drops_root():
        os.lchown(path, _NOBODY, _NOBODY)
    return path


def search_path() -> str:
    """The caller's PATH, less the folders that the builder cannot enter."""
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if can_reach(Path(folder)))


def environment(work: Path) -> dict[str, str]:
    """The caller's, with a home in the work folder, and messages that pkggen can read."""
    env = {name: text for name, text in os.environ.items() if not name.startswith(_OF_THE_CALLER)}
    env["PATH"] = search_path()
    env["HOME"] = str(make_folder(work / "home"))
    env["TMPDIR"] = str(make_folder(work / "tmp"))
    env["LANGUAGE"] = "en"
    return env | ({"USER": "nobody", "LOGNAME": "nobody"} if drops_root() else {})
