"""Computing a pin from bytes."""

import hashlib
from pathlib import Path
from typing import IO

from pkggen.plan.source import Pin


class Checksums:
    """Computes both checksums in one pass."""

    def __init__(self) -> None:
        self._sha512 = hashlib.sha512()
        self._sha256 = hashlib.sha256()
        self._size = 0

    def update(self, chunk: bytes) -> None:
        self._sha512.update(chunk)
        self._sha256.update(chunk)
        self._size += len(chunk)

    def pin(self) -> Pin:
        return Pin(self._sha512.hexdigest(), self._sha256.hexdigest(), self._size)


def stream_pin(stream: IO[bytes]) -> Pin:
    checksums = Checksums()
    while chunk := stream.read(1 << 20):
        checksums.update(chunk)
    return checksums.pin()


def file_pin(path: Path) -> Pin:
    with path.open("rb") as stream:
        return stream_pin(stream)
