"""Reading an archive with libarchive, as makepkg does, and confirming that it is whole.

libarchive stops at a tar's end mark, before the compression's own end and checksum, and it never
checks gzip's. So a thread decompresses the whole file into a pipe, and the members come from there.
"""

import os
import zipfile
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import IO

from isal import igzip_lib

from pkggen.sources.faults import BadContent, CutShort, is_html
from pkggen.sources.libarchive import ARCHIVES, CHUNK, NO_ARCHIVE, RAW, Header, reading
from pkggen.sources.network import GIB

MAX_UNPACKED = 16 * GIB
_GZIP = b"\x1f\x8b"
_ZIP = b"PK\3\4"

Sink = Callable[[bytes], None]
Chunks = Generator[bytes, None, None]


@dataclass(frozen=True)
class Member:
    header: Header
    offset: int  # The member's content starts here, in all that the sink got.
    size: int


def members(file: IO[bytes], sink: Sink) -> Generator[Member, None, None]:
    """Give each member, after passing its content to the sink. Close this if you stop early."""
    descriptor = file.fileno()
    head = os.pread(descriptor, len(_ZIP), 0)
    # A zip's table of contents comes last, and libarchive would do without it.
    if head == _ZIP and not zipfile.is_zipfile(file):
        raise CutShort("the archive is cut short")
    if head.startswith(_GZIP):
        chunks = _gunzipped(descriptor)
    elif _is_compressed(descriptor):
        chunks = _decompressed(descriptor)
    else:
        yield from _members(_rewound(descriptor), sink)
        return
    with _piped(chunks) as pipe:
        yield from _members(pipe, sink)


def _members(descriptor: int, sink: Sink) -> Iterator[Member]:
    offset, end_of_last = 0, None
    with reading(descriptor, ARCHIVES) as reader:
        for header in reader.headers():
            _limit(offset + header.size)
            start = offset
            for chunk in reader.chunks():
                offset += len(chunk)
                _limit(offset)
                sink(chunk)
            end_of_last = reader.position
            _limit(end_of_last)
            yield Member(header, start, offset - start)
        if end_of_last is None:
            raise BadContent(NO_ARCHIVE)
        # Only the missing end mark shows that a tar was cut between two members.
        if reader.is_tar and reader.position == end_of_last:
            raise CutShort("the archive is cut short")


def _limit(size: int) -> None:
    if size > MAX_UNPACKED:
        raise BadContent(f"it unpacks to more than the limit of {MAX_UNPACKED // GIB} GiB")


def _rewound(descriptor: int) -> int:
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor


def _is_compressed(descriptor: int) -> bool:
    with reading(_rewound(descriptor), RAW) as reader:
        return reader.is_compressed


def _decompressed(descriptor: int) -> Chunks:
    with reading(_rewound(descriptor), RAW) as reader:
        for _ in reader.headers():
            yield from reader.chunks()


def _gunzipped(descriptor: int) -> Chunks:
    """Some servers gzip a .tar.gz again. curl keeps that, and bsdtar reads it."""
    _rewound(descriptor)
    chunks = _gunzip(iter(lambda: os.read(descriptor, CHUNK), b""))
    first = next(chunks, b"")
    content = chain([first], chunks)
    yield from _gunzip(content) if first.startswith(_GZIP) else content


def _gunzip(packed: Iterator[bytes]) -> Iterator[bytes]:
    """Unpack each gzip stream in turn. As bsdtar does, pass over what follows the last."""
    data = next(packed, b"")
    while data.startswith(_GZIP):
        stream = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
        while not stream.eof:
            if stream.needs_input and not data and not (data := next(packed, b"")):
                raise CutShort("the archive is cut short")
            try:
                chunk, data = stream.decompress(data, CHUNK), b""
            except igzip_lib.IsalError as error:  # type: ignore[misc]
                raise BadContent(f"the archive is damaged ({error})") from None
            if chunk:
                yield chunk
        data = stream.unused_data
        if len(data) < CHUNK:
            data += next(packed, b"")
    if is_html(data):
        raise BadContent("the archive is damaged (an HTML page follows it)")
    for _ in packed:  # An outer gzip has yet to reach its checksum.
        pass


@contextmanager
def _piped(chunks: Chunks) -> Iterator[int]:
    """A pipe to read the chunks from. A fault in them is raised in place of any that it causes."""
    outlet, inlet = os.pipe()
    with ThreadPoolExecutor(1) as thread:
        filling = thread.submit(_fill, inlet, chunks)
        try:
            yield outlet
            while os.read(outlet, CHUNK):
                pass
        finally:
            os.close(outlet)
            filling.result()


def _fill(inlet: int, chunks: Chunks) -> None:
    size = 0
    with suppress(BrokenPipeError), closing(chunks), os.fdopen(inlet, "wb") as pipe:
        for chunk in chunks:
            size += len(chunk)
            _limit(size)
            pipe.write(chunk)
