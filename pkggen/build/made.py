"""The record of the packages that `build` made on this machine, by their bytes.

It lies in the cache. A name, or a manifest beside a package, could come from anyone.
"""

import hashlib
from pathlib import Path


def record_made(package: Path, cache: Path) -> None:
    mark = _mark(package, cache)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()


def was_made_here(package: Path, cache: Path) -> bool:
    return _mark(package, cache).exists()


def _mark(package: Path, cache: Path) -> Path:
    with package.open("rb") as stream:
        return cache / "made" / hashlib.file_digest(stream, "sha256").hexdigest()
