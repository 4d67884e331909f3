"""The work folder, which outlives a build so that the next one can go on from it."""

import hashlib
import os
import re
import shutil
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pkggen.build import user
from pkggen.build.status import say
from pkggen.errors import PkggenError
from pkggen.files import exclusive

_SHARED_TEMP = Path("/var/tmp")


def work_folder(cache: Path, workspace: Path, name: str) -> Path:
    """In the cache, unless the builder cannot get there or Bazel would refuse the path."""
    builds = cache / "builds"
    builds.mkdir(parents=True, exist_ok=True)
    if not (user.can_reach(builds) and re.fullmatch(r"[\w./@+-]+", str(builds), re.ASCII)):
        builds = _own_temp() / _short(cache)
    for folder in (builds, work := builds / f"{name}-{_short(workspace)}"):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
    return user.make_folder(work)


@contextmanager
def held(work: Path) -> Iterator[None]:
    """One build at a time in a folder. The wait may be hours, so it is announced."""
    notice = threading.Timer(0.5, say, [f"note: waiting for the build that is running in {work}"])
    notice.start()
    try:
        with exclusive(work):
            notice.cancel()
            yield
    finally:
        notice.cancel()


def shared_folder(work: Path, name: str) -> Path:
    """A folder for all the builds that share a cache."""
    return user.make_folder(work.parent / name)


def remove(path: Path) -> None:
    """Delete a file or tree, even where Bazel or makepkg has taken the permissions away."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.exists():
        path.chmod(0o700)
        for folder, subfolders, _ in os.walk(path):
            for inner in (Path(folder, name) for name in subfolders):
                if not inner.is_symlink():
                    inner.chmod(0o700)
        shutil.rmtree(path)


def _own_temp() -> Path:
    folder = _SHARED_TEMP / f"pkggen-{os.geteuid()}"
    folder.mkdir(exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid():
        raise PkggenError(
            f"{folder} is somebody else's",
            "set PKGGEN_CACHE to a folder with no space in its path, that any user can reach",
        )
    folder.chmod(0o755)
    return folder


def _short(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:8]
