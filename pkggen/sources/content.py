"""Confirming that bytes are what their source says: a whole archive, a patch, never a web page."""

import bz2
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol

from isal import igzip_lib

from pkggen.sources.network import GIB
from pkggen.sources.source import Kind

MAX_UNPACKED = 16 * GIB
_HEAD = 4096
_PIECE = 256 * 1024
_HTML = re.compile(
    rb"(\xef\xbb\xbf)?(?>\s+|<\?xml.*?>|<!--.*?-->)*+"
    rb"<(!doctype\s+html|html|head|body|title|meta|script|h1)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_HUNK = re.compile(rb"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
# Changes that have no unified hunk: git's own kinds, and a context diff's.
_OTHER_CHANGE = re.compile(
    rb"(rename to|copy to|new mode|new file mode|deleted file mode) |GIT binary patch|\*{15}\s"
)


class BadContent(Exception):
    """The bytes are not what the source is said to be."""


class CutShort(BadContent):
    """They start well, and end too soon."""


class _Check(Protocol):
    def feed(self, chunk: bytes) -> None: ...
    def finish(self) -> None: ...


class Content:
    """Judges the bytes of `path` while they arrive, by how they begin."""

    def __init__(self, kind: Kind, path: Path, depth: int = 0) -> None:
        self._kind, self._path, self._depth = kind, path, depth
        self._head = b""
        self._check: _Check | None = None

    def feed(self, chunk: bytes) -> None:
        if self._check:
            self._check.feed(chunk)
        else:
            self._head += chunk
            if len(self._head) >= _HEAD:
                self._begin()

    def finish(self) -> None:
        """Call this once the file is written."""
        (self._check or self._begin()).finish()

    def _begin(self) -> _Check:
        if not self._head:
            raise CutShort("it is empty")
        if _HTML.match(self._head):
            raise BadContent("it is an HTML page")
        self._check = self._choose()
        self._check.feed(self._head)
        return self._check

    def _choose(self) -> _Check:
        if self._kind != "archive":
            return _Afterwards(_confirm_patch if self._kind == "patch" else None, self._path)
        if self._head.startswith(b"PK\3\4") and self._depth == 0:
            return _Afterwards(_confirm_zip, self._path)
        for magic, unpacker in _COMPRESSIONS.items():
            # Twice, for servers that gzip a .tar.gz again: curl keeps that, and bsdtar reads it.
            if re.match(magic, self._head) and self._depth < 2:
                return _Compressed(unpacker, Content("archive", self._path, self._depth + 1))
        return _Tar(self._head)


class _Afterwards:
    """A check that needs the whole file."""

    def __init__(self, confirm: Callable[[Path], None] | None, path: Path) -> None:
        self._confirm, self._path = confirm, path

    def feed(self, chunk: bytes) -> None:
        pass

    def finish(self) -> None:
        if self._confirm:
            self._confirm(self._path)


class _Tar:
    """A tar is whole if it begins with a header and ends with the end mark."""

    def __init__(self, head: bytes) -> None:
        try:
            tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "replace")
        except tarfile.HeaderError:
            raise BadContent("it is not a tar or zip archive") from None
        self._size = 0
        self._tail = b""

    def feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._tail = (self._tail + chunk[-tarfile.BLOCKSIZE :])[-tarfile.BLOCKSIZE :]
        _limit_unpacked(self._size)

    def finish(self) -> None:
        if self._size % tarfile.BLOCKSIZE or any(self._tail):
            raise CutShort("the archive is cut short")


class _Compressed:
    """One or more compressed streams, each of which must reach its end and pass its own check."""

    def __init__(self, unpacker: Callable[[], Any], inner: _Check) -> None:
        self._unpacker, self._inner = unpacker, inner
        self._stream = unpacker()

    def feed(self, chunk: bytes) -> None:
        try:
            for piece in self._unpack(chunk):
                self._inner.feed(piece)
        except (igzip_lib.IsalError, lzma.LZMAError, OSError) as error:  # type: ignore[misc]
            raise BadContent(f"the archive is damaged ({error})") from None

    def _unpack(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._stream.eof:
                if not (data := data.lstrip(b"\0")):  # padding may follow a stream
                    return
                self._stream = self._unpacker()
            yield self._stream.decompress(data, _PIECE)
            data = self._stream.unused_data if self._stream.eof else b""
            if self._stream.needs_input and not self._stream.eof:
                return

    def finish(self) -> None:
        if not self._stream.eof:
            raise CutShort("the archive is cut short")
        self._inner.finish()


class _Zstd:
    """zstandard in the shape of the other unpackers.

    It cannot limit its output, so memory is kept flat by giving it little input at a time.
    """

    def __init__(self) -> None:
        import zstandard

        self._error = zstandard.ZstdError
        self._frame = zstandard.ZstdDecompressor().decompressobj()
        self._input = memoryview(b"")
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        pending = memoryview(data) if data else self._input
        self._input = pending[512:]
        try:
            piece = self._frame.decompress(pending[:512])
        except self._error as error:
            raise OSError(error) from None
        self.eof, self.needs_input = self._frame.eof, not self._input
        if self.eof:
            self.unused_data = self._frame.unused_data + self._input
        return piece


_COMPRESSIONS: dict[bytes, Callable[[], Any]] = {
    rb"\x1f\x8b": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    rb"\xfd7zXZ\0": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=GIB),
    rb"BZh[1-9]": bz2.BZ2Decompressor,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _Zstd,
}


def _limit_unpacked(size: int) -> None:
    if size > MAX_UNPACKED:
        raise BadContent(f"it unpacks to more than the limit of {MAX_UNPACKED // GIB} GiB")


def _confirm_zip(path: Path) -> None:
    import zipfile

    if not zipfile.is_zipfile(path):  # its table of contents comes last
        raise CutShort("the archive is cut short")
    unreadable = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)
    try:
        with zipfile.ZipFile(path) as archive:
            _limit_unpacked(sum(member.file_size for member in archive.infolist()))
            damaged = archive.testzip()
    except (*unreadable, RuntimeError, ValueError) as error:
        raise BadContent(f"the archive is damaged ({error})") from None
    if damaged:
        raise BadContent(f"the archive is damaged (at {damaged!r})")


def _confirm_patch(path: Path) -> None:
    with path.open("rb") as lines:
        if not _count_changes(lines):
            raise BadContent("it is not a patch")


def _count_changes(lines: Iterable[bytes]) -> int:
    """Also refuses a last hunk that lacks lines. Whether hunks apply is for `patch` to say."""
    changes = old = new = 0
    named = False
    for line in lines:
        if (old > 0 or new > 0) and line[0] in b" +-\\\t\r\n":
            if line.endswith(b"\n"):
                old -= line[0] not in b"+\\"
                new -= line[0] not in b"-\\"
            continue
        old = new = 0
        if line.startswith((b"+++ ", b"*** ", b"diff --git ")):
            named = True
        elif named and (hunk := _HUNK.match(line)):
            old, new = (int(count or 1) for count in hunk.groups())
            changes += 1
        elif named and _OTHER_CHANGE.match(line):
            changes += 1
    if old > 0 or new > 0:
        raise CutShort("the patch is cut short")
    return changes
