"""Every kind of checksum that makepkg knows."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import IO


def wrong_sums(stream: IO[bytes], sums: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each kind whose stated sum is not that of the bytes, with the right one.

    `ck` is left out: it is a CRC, which shows nothing about a download.
    """
    hashes = {
        kind: hashlib.new("blake2b" if kind == "b2" else kind) for kind in sums if kind != "ck"
    }
    while hashes and (chunk := stream.read(1 << 20)):
        for each in hashes.values():
            each.update(chunk)
    for kind, each in hashes.items():
        if each.hexdigest() != sums[kind]:
            yield kind, each.hexdigest()
