"""An archive's index: its files' content in blocks that can be read singly, and where each lies.

    trees/KEY    the blocks, each a gzip; the table of contents, a gzip too; the table's offset

Any file can be had from it, so no edit to a recipe makes `check` read the archive again.
"""

import io
import os
import tempfile
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import IO

import msgspec
from isal import igzip_lib

from pkggen.checks.tree.listing import MAX_NAMES, Listing, listing_of
from pkggen.files import exclusive
from pkggen.sources.archive import members

BLOCK = 256 * 1024
KEPT = 6  # The cache keeps this many indexes, and drops the least recently used.

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class _Contents(msgspec.Struct, array_like=True):
    """Names are bytes, since they need not be UTF-8."""

    block_ends: list[int]
    files: list[tuple[bytes, int, int]]  # Each has its name, offset and size.
    links: list[tuple[bytes, bytes]]
    executables: list[bytes]
    folders: list[bytes]


class _Damaged(Exception):
    pass


class Index:
    """The store of an archive. If `strip` is None, `top_depth` says what to drop."""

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

    def is_executable(self, path: str) -> bool:
        return path in self._executables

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
        if not 0 < end - start < 2 * MAX_NAMES:
            raise _Damaged
        try:
            contents = msgspec.msgpack.decode(self._inflate(start, end), type=_Contents)
        except msgspec.DecodeError:
            raise _Damaged from None
        self._ends = [0, *contents.block_ends]
        self._offsets = {os.fsdecode(name): offset for name, offset, _ in contents.files}
        self.sizes = {os.fsdecode(name): size for name, _, size in contents.files}
        self.links = {os.fsdecode(name): os.fsdecode(target) for name, target in contents.links}
        self.folders = [os.fsdecode(name) for name in contents.folders]
        self._executables = set(map(os.fsdecode, contents.executables))

    def _make(self) -> IO[bytes]:
        try:
            return self._make_in_cache()
        except OSError:
            # A cache that is full or read-only costs only the next run's time.
            return self._write(tempfile.TemporaryFile())

    def _make_in_cache(self) -> IO[bytes]:
        folder = self._path.parent
        folder.mkdir(parents=True, exist_ok=True)
        part = folder / "part"  # The name is fixed, to take over what a killed run left.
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
        blocks = _Blocks(file)
        try:
            with self._archive() as archive, closing(members(archive, blocks.add)) as listed:
                listing = listing_of(listed, self._strip)
            blocks.flush()
            contents = _contents_of(listing, blocks.ends)
            start = file.tell()
            file.write(_deflated(msgspec.msgpack.encode(contents)) + start.to_bytes(8))
            file.flush()
        except BaseException:
            with suppress(OSError):
                file.close()
            raise
        return file


def _contents_of(listing: Listing, block_ends: list[int]) -> _Contents:
    contents = _Contents(block_ends, [], [], [], [os.fsencode(name) for name in listing.folders])
    for name, member in listing.files.items():
        contents.files.append((os.fsencode(name), member.offset, member.size))
        if member.header.is_executable:
            contents.executables.append(os.fsencode(name))
    for name, target in listing.links.items():
        contents.links.append((os.fsencode(name), os.fsencode(target)))
    return contents


class _Blocks:
    """Cuts what it is given into blocks, and writes each as a gzip."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._pending = io.BytesIO()
        self.ends: list[int] = []

    def add(self, chunk: bytes) -> None:
        while len(chunk) >= (room := BLOCK - self._pending.tell()):
            self._pending.write(chunk[:room])
            self.flush()
            chunk = chunk[room:]
        self._pending.write(chunk)

    def flush(self) -> None:
        """Write one block. Only the last may be short."""
        self._pending.truncate()
        self._file.write(_deflated(self._pending.getvalue()))
        self._pending.seek(0)
        self.ends.append(self._file.tell())


def _deflated(data: bytes) -> bytes:
    return igzip_lib.compress(data, 0, igzip_lib.COMP_GZIP)
