"""An archive's digest: its bytes in blocks that can be read singly, and where each file lies.

    trees/KEY    the blocks, each a gzip; the index, a gzip too; the index's offset

Any file can be had from it, so no edit to a recipe makes `check` read the archive again.
"""

import os
import posixpath
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec
from isal import igzip_lib

from pkggen.checks.tree import MAX_MEMBERS
from pkggen.checks.tree.archive import BLOCK, Member, members
from pkggen.files import exclusive
from pkggen.sources.content import BadContent
from pkggen.sources.network import MIB

KEPT = 6  # digests in the cache; the least recently used go first
_MAX_NAMES = 24 * MIB
_AHEAD = 16  # blocks that may wait to be written

_T = TypeVar("_T")
Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class _Index(msgspec.Struct, array_like=True):
    ends: list[int]  # of the blocks
    paths: bytes  # between NULs, since a name need not be UTF-8
    offsets: list[int]
    sizes: list[int]
    links: list[tuple[bytes, bytes]]


class _Damaged(Exception):
    pass


class Digest:
    """The store of an archive. `strip` None drops what `top_depth` says."""

    def __init__(self, path: Path, archive: Opener, strip: int | None) -> None:
        self._path, self._archive, self._strip = path, archive, strip
        self._last = (-1, b"")
        try:
            self._load(path.open("rb"))
        except (OSError, _Damaged):
            self._load(self._make())
        with suppress(OSError):
            os.utime(path)

    def read(self, path: str) -> bytes:
        start, size = self._offsets[path], self.sizes[path]
        numbers = range(start // BLOCK, (start + size - 1) // BLOCK + 1) if size else ()
        parts = (
            self._block(n)[max(0, start - n * BLOCK) : start + size - n * BLOCK] for n in numbers
        )
        return b"".join(parts)

    def _block(self, number: int) -> bytes:
        if self._last[0] != number:
            try:
                self._last = number, self._inflate(*self._ends[number : number + 2])
            except _Damaged:
                self._load(self._make())
                self._last = number, self._inflate(*self._ends[number : number + 2])
        return self._last[1]

    def _inflate(self, start: int, end: int) -> bytes:
        packed = os.pread(self._file.fileno(), end - start, start)
        try:
            return igzip_lib.decompress(packed, igzip_lib.DECOMP_GZIP, bufsize=BLOCK + 1)
        except igzip_lib.IsalError:  # type: ignore[misc]
            raise _Damaged from None

    def _load(self, file: IO[bytes]) -> None:
        self._file = file
        weakref.finalize(self, file.close)
        end = file.seek(-8, os.SEEK_END)
        start = int.from_bytes(file.read(8))
        if not 0 < end - start < 2 * _MAX_NAMES:
            raise _Damaged
        try:
            index = msgspec.msgpack.decode(self._inflate(start, end), type=_Index)
        except msgspec.DecodeError:
            raise _Damaged from None
        paths = os.fsdecode(index.paths).split("\0")
        self._ends = [0, *index.ends]
        self._offsets = dict(zip(paths, index.offsets, strict=False))
        self.sizes = dict(zip(paths, index.sizes, strict=False))
        self.links = {os.fsdecode(name): os.fsdecode(target) for name, target in index.links}

    def _make(self) -> IO[bytes]:
        try:
            return self._make_in_cache()
        except OSError:
            # A cache that is full or read-only costs only the next run's time.
            return self._write(tempfile.TemporaryFile())

    def _make_in_cache(self) -> IO[bytes]:
        folder = self._path.parent
        folder.mkdir(parents=True, exist_ok=True)
        part = folder / "part"  # a fixed name, so that it takes over what a killed run left
        with exclusive(folder):
            try:
                part.unlink(missing_ok=True)
                file = self._write(part.open("x+b"))
                part.replace(self._path)
            finally:
                part.unlink(missing_ok=True)
            for old in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime_ns)[KEPT:]:
                old.unlink()
        return file

    def _write(self, file: IO[bytes]) -> IO[bytes]:
        ends: list[int] = []
        waiting: deque[Future[None]] = deque()

        def keep(block: bytes) -> None:
            file.write(igzip_lib.compress(block, 0, igzip_lib.COMP_GZIP))
            ends.append(file.tell())

        def sink(block: bytes) -> None:
            waiting.append(writer.submit(keep, block))
            if len(waiting) > _AHEAD:
                waiting.popleft().result()

        try:
            # Packing one block and unpacking the next each leave Python's lock free.
            with self._archive() as stream, ThreadPoolExecutor(1) as writer:
                index = _index(members(stream, sink), self._strip)
            for block in waiting:
                block.result()
            start, index.ends = file.tell(), ends.copy()
            keep(msgspec.msgpack.encode(index))
            file.write(start.to_bytes(8))
            file.flush()
        except BaseException:
            with suppress(OSError):
                file.close()
            raise
        return file


def top_depth(names: Iterable[str]) -> int:
    """How many leading folders to drop: a ./, and then the top folder if there is just one."""
    # macOS adds a ._NAME for each member: beside it in a tar, and under __MACOSX in a zip.
    names = [name for name in names if "/._" not in f"/{name}"]
    tops = {name.removeprefix("./").partition("/")[:2] for name in names}
    return all(name[:2] == "./" for name in names) + (len(tops) == 1 and tops.pop()[1] == "/")


def _stripped(named: dict[str, _T], strip: int) -> dict[str, _T]:
    return {
        name.split("/", strip)[-1].removeprefix("./"): value
        for name, value in named.items()
        if name.count("/") >= strip
    }


def _index(listed: Iterable[Member], strip: int | None) -> _Index:
    files, links = _sorted_out(listed)
    strip = top_depth([*files, *links]) if strip is None else strip
    kept, links = _stripped(files, strip), _stripped(links, strip)
    for name, target in links.items():
        if _leaves(posixpath.normpath(posixpath.join(posixpath.dirname(name), target))):
            raise BadContent(f"the link {name!r} points outside the tree, to {target!r}")
    return _Index(
        [],
        os.fsencode("\0".join(kept)),
        [offset for offset, _ in kept.values()],
        [size for _, size in kept.values()],
        [(os.fsencode(name), os.fsencode(target)) for name, target in links.items()],
    )


def _sorted_out(listed: Iterable[Member]) -> tuple[dict[str, tuple[int, int]], dict[str, str]]:
    """Each file's offset and size, and each link's target."""
    files: dict[str, tuple[int, int]] = {}
    links: dict[str, str] = {}
    length = 0
    for count, member in enumerate(listed, 1):
        length += len(member.name) + len(member.target)
        if count > MAX_MEMBERS or length > _MAX_NAMES:
            limits = f"{MAX_MEMBERS:,} members, or {_MAX_NAMES // MIB} MiB of their names"
            raise BadContent(f"it has more than the limit of {limits}")
        name = _inside(member.name)
        if member.kind == "link":
            files.pop(name, None)
            links[name] = member.target
        elif member.kind == "file" and not member.name.endswith("/"):
            links.pop(name, None)
            files[name] = member.offset, member.size
        elif member.kind == "hard" and (same := files.get(_inside(member.target))):
            files[name] = same
    return files, links


def _inside(name: str) -> str:
    if _leaves(name) or "\0" in name:
        raise BadContent(f"the member {name!r} points outside the tree")
    # For tar's --strip-components, a leading ./ is a folder.
    return "./" * name.startswith("./") + posixpath.normpath(name)


def _leaves(path: str) -> bool:
    return path.startswith("/") or "/../" in f"/{path}/"
