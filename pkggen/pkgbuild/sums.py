"""Every kind of checksum that makepkg knows."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import IO

from pkggen.plan.source import GitSource, Source
from pkggen.sources.cache import Fetched
from pkggen.sources.git import export

_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class _Cksum:
    """The CRC of POSIX's `cksum`, which is zlib's with the bits in the other order."""

    def __init__(self) -> None:
        self._crc, self._size = 0xFFFFFFFF, 0

    def update(self, chunk: bytes) -> None:
        self._crc = zlib.crc32(chunk.translate(_MIRRORED), self._crc)
        self._size += len(chunk)

    def hexdigest(self) -> str:
        """This sum is written in decimal. It covers the size too."""
        size = self._size.to_bytes(8, "little").rstrip(b"\0")
        crc = zlib.crc32(size.translate(_MIRRORED), self._crc)
        return str(int(f"{crc:032b}"[::-1], 2))


def sums_of(source: Source, got: Fetched, kinds: Iterable[str]) -> dict[str, str]:
    """A pin has two kinds already, so the bytes are read only for another."""
    pinned = {"sha256": got.pin.sha256, "sha512": got.pin.sha512}
    sums = {kind: pinned.get(kind) or "" for kind in kinds}
    if missing := [kind for kind in sums if not sums[kind]]:
        with _opened(source, got) as stream:
            sums |= _computed(stream, missing)
    return sums


def wrong_sums(source: Source, got: Fetched, sums: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each kind whose stated sum is not that of the bytes, with the right one."""
    for kind, right in sums_of(source, got, sums).items():
        if right != sums[kind]:
            yield kind, right


def _opened(source: Source, got: Fetched) -> AbstractContextManager[IO[bytes]]:
    return export(got.path, source.ref) if isinstance(source, GitSource) else got.path.open("rb")


def _computed(stream: IO[bytes], kinds: Iterable[str]) -> dict[str, str]:
    hashes = {
        kind: _Cksum() if kind == "ck" else hashlib.new("blake2b" if kind == "b2" else kind)
        for kind in kinds
    }
    while chunk := stream.read(1 << 20):
        for each in hashes.values():
            each.update(chunk)
    return {kind: each.hexdigest() for kind, each in hashes.items()}
