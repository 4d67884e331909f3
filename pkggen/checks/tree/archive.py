"""One pass over an archive: its bytes go to a sink in blocks, and its members to a listing.

tarfile alone would take longer over the headers than all the rest of `check`.
"""

import bz2
import io
import lzma
import os
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from isal import igzip, isal_zlib

from pkggen.sources.content import MAX_UNPACKED, BadContent
from pkggen.sources.network import GIB, MIB

BLOCK = 256 * 1024
_HEADER = 512
_END = bytes(_HEADER)
_MAX_EXTENSION = MIB
_MAX_NAME = 4096
_ADLER = 65521

Sink = Callable[[bytes], None]


class Member(NamedTuple):
    kind: str  # file, link, hard or other
    name: str
    offset: int  # in what the sink got
    size: int
    target: str


def members(stream: IO[bytes], sink: Sink) -> Iterator[Member]:
    """Of a zip, or of a tar in any compression that `bump` accepts."""
    peekable: Any = stream
    try:
        if peekable.peek(4).startswith(b"PK\3\4"):
            yield from _zip(stream, sink)
        else:
            # Twice, since some servers gzip a .tar.gz again.
            yield from _tar(_Blocks(_unpacked(_unpacked(stream)), sink))
    except EOFError:
        raise BadContent("the archive is cut short") from None
    except (isal_zlib.error, zlib.error, lzma.LZMAError, ValueError, OSError) as error:  # type: ignore[misc]
        if getattr(error, "errno", None):
            raise  # the disk's fault, not the archive's
        raise BadContent(f"the archive is damaged ({error})") from None


def _unpacked(stream: Any) -> Any:
    head = stream.peek(6)
    if head.startswith(b"\x1f\x8b"):
        return igzip.IGzipFile(mode="rb", fileobj=stream)  # type: ignore[no-untyped-call]
    if head.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(stream)
    if re.match(rb"BZh[1-9]1", head):
        return bz2.BZ2File(stream)
    if re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", head):
        return io.BufferedReader(_Zstd(stream))
    return stream


class _Zstd(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        import zstandard

        self._error = zstandard.ZstdError
        self._reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._reader.readinto(buffer))
        except self._error as error:
            raise ValueError(error) from None


class _Blocks:
    """Reads forwards through a stream, and hands each block that it passes to the sink."""

    def __init__(self, stream: IO[bytes], sink: Sink) -> None:
        self._stream, self._sink = stream, sink
        self._block, self._start = b"", 0

    def at(self, offset: int, size: int) -> bytes:
        data = b""
        while len(data) < size:
            begin = offset + len(data) - self._start
            if begin < len(self._block):
                data += self._block[begin : begin + size - len(data)]
            elif not self.advance():
                raise EOFError
        return data

    def advance(self) -> bool:
        self._start += len(self._block)
        _limit(self._start)
        self._block = self._stream.read(BLOCK)
        if self._block:
            self._sink(self._block)
        return bool(self._block)


def _limit(size: int) -> None:
    if size > MAX_UNPACKED:
        raise BadContent(f"it unpacks to more than the limit of {MAX_UNPACKED // GIB} GiB")


def _tar(blocks: _Blocks) -> Iterator[Member]:
    offset = 0
    extended: dict[bytes, bytes] = {}
    while (header := blocks.at(offset, _HEADER)) != _END:
        if not _sums_up(header):
            raise BadContent("the archive is damaged" if offset else "it is no tar or zip archive")
        kind, size, offset = header[156:157], _number(header[124:136]), offset + _HEADER
        if kind in b"xgLK":
            if size > _MAX_EXTENSION:
                raise BadContent(f"a header is over the limit of {_MAX_EXTENSION // MIB} MiB")
            extended |= _extension(kind, blocks.at(offset, size))
        else:
            size = 0 if kind in b"123456" else abs(int(extended.get(b"size", size)))
            _limit(offset + size)
            yield _member(header, extended, offset, size)
            extended = {}
        offset += -(-size // _HEADER) * _HEADER
    while blocks.advance():  # to the end, where the compression has its checksum
        pass


def _sums_up(header: bytes) -> bool:
    """Half of Adler-32 is one plus the sum of the bytes, and far faster than sum()."""
    field = header[148:156]
    total = (zlib.adler32(header) & 0xFFFF) - 1 - sum(field) + sum(b" " * 8)
    try:
        return (total - _number(field)) % _ADLER == 0
    except ValueError:
        return False


def _number(field: bytes) -> int:
    if field[0] & 0x80:
        return int.from_bytes(field[1:])
    return abs(int(field.partition(b"\0")[0].strip() or b"0", 8))


def _extension(kind: bytes, data: bytes) -> dict[bytes, bytes]:
    """What a GNU or pax header says of the next member."""
    if kind in b"LK":
        return {b"path" if kind == b"L" else b"linkpath": data.partition(b"\0")[0]}
    found, at = {}, 0
    while kind == b"x" and at < len(data):
        space = data.index(b" ", at)
        end = at + int(data[at:space])
        if end <= space:
            raise ValueError("a pax record is too short")
        key, _, value = data[space + 1 : end - 1].partition(b"=")
        if key in (b"path", b"linkpath", b"size"):
            found[key] = value
        at = end
    return found


def _member(header: bytes, extended: dict[bytes, bytes], offset: int, size: int) -> Member:
    name = header[:100].partition(b"\0")[0]
    if header[345] and header[257:263] == b"ustar\0":
        name = header[345:500].partition(b"\0")[0] + b"/" + name
    name = extended.get(b"path", name)
    target = extended.get(b"linkpath") or header[157:257].partition(b"\0")[0]
    if max(len(name), len(target)) > _MAX_NAME:
        raise BadContent(f"a member's name is over the limit of {_MAX_NAME} bytes")
    flag = header[156:157]
    kind = "file" if flag in b"0\0007" else {b"1": "hard", b"2": "link"}.get(flag, "other")
    return Member(kind, os.fsdecode(name), offset, size, os.fsdecode(target))


def _zip(stream: IO[bytes], sink: Sink) -> Iterator[Member]:
    import zipfile

    pending, offset = bytearray(), 0
    try:
        with zipfile.ZipFile(stream) as archive:
            _limit(sum(info.file_size for info in archive.infolist()))
            for info in archive.infolist():
                with archive.open(info) as content:
                    if stat.S_ISLNK(info.external_attr >> 16):
                        target = os.fsdecode(content.read(_MAX_NAME))
                        yield Member("link", info.filename, 0, 0, target)
                        continue
                    start = offset
                    while piece := content.read(BLOCK):
                        pending += piece
                        offset += len(piece)
                        if len(pending) >= BLOCK:
                            sink(bytes(pending[:BLOCK]))
                            del pending[:BLOCK]
                kind = "other" if info.is_dir() else "file"
                yield Member(kind, info.filename, start, offset - start, "")
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise ValueError(error) from None
    sink(bytes(pending))
