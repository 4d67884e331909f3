"""Writing files so that a kill, a full disk or a second pkggen never leaves half of one."""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.links import follow


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False
    is_link: bool = False  # then `content` is where it points
    copy_of: Path | None = None  # A new file gets this one's mode.


def write_together(files: Mapping[Path, File]) -> None:
    """Write every file, or none. Hold `exclusive` on their folder while you call this.

    All are staged before the first is renamed into place, since staging is what can fail.
    A file that is there keeps its mode and, where that is allowed, its owner.
    """
    made: list[Path] = []
    staged: dict[Path, Path] = {}
    try:
        for path, file in files.items():
            # A user who made a file a link wants it kept where the link points.
            path = follow(path.parent) / path.name if file.is_link else follow(path)
            if path.is_dir():
                raise PkggenError(f"cannot write {path}: it is a folder", "move it out of the way")
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir(exist_ok=True)
                    made.append(folder)
            staged[path] = part_of(path)
            _stage(staged[path], file, file.copy_of or path)
        for path, part in staged.items():
            part.replace(path)
    except BaseException as error:
        for part in staged.values():
            with suppress(OSError):
                part.unlink()
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        if isinstance(error, OSError):
            raise PkggenError(
                f"cannot write {path}: {error.strerror}", "check the folder's permissions and space"
            ) from error
        raise


def copy_whole(source: Path, path: Path) -> None:
    """Copy a file too large to hold in memory. `path` stays as it was, or is the whole copy."""
    part = part_of(follow(path.parent) / path.name)
    try:
        part.unlink(missing_ok=True)
        shutil.copyfile(source, part)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def part_of(path: Path) -> Path:
    """Where `path` is staged. The name is fixed, so a run takes over what a killed one left."""
    return path.with_name(f".{path.name}.pkggen-part")


def _stage(part: Path, file: File, model: Path) -> None:
    part.unlink(missing_ok=True)
    if file.is_link:
        part.symlink_to(os.fsdecode(file.content))
        return
    mode = 0o777 if file.executable else 0o666
    with os.fdopen(os.open(part, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
        if model.exists():
            _imitate(stream.fileno(), model.stat(), file.executable)
        stream.write(file.content)
        stream.flush()
        os.fsync(stream.fileno())


def _imitate(descriptor: int, model: os.stat_result, executable: bool) -> None:
    mode = stat.S_IMODE(model.st_mode)
    if executable and not mode & stat.S_IXUSR:
        mode |= (mode & 0o444) >> 2  # Whoever may read it may run it.
    with suppress(OSError):  # Only root can give a file away.
        os.fchown(descriptor, model.st_uid, model.st_gid)
    with suppress(PermissionError):  # FAT has no modes.
        os.fchmod(descriptor, mode)


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Wait until no other pkggen holds this folder. Not re-entrant.

    The lock is on the folder itself: it leaves no file behind, and ends with the process.
    """
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot lock; renames still keep each file whole there.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
