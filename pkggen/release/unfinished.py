"""Remembering a rebuild until its command has ended.

Two rebuilds in a row must raise the release twice. A rebuild that was killed after it wrote the
lock, and is then repeated, must raise it once. The lock alone cannot tell the two apart.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pkggen.editing.git import Git
from pkggen.files import File, exclusive, write_together
from pkggen.sources.lock import Release


@dataclass(frozen=True)
class Rebuilds:
    """The releases that a workspace's unfinished rebuilds were going to."""

    root: Path
    folder: Path

    def has_reached(self, output: str, release: Release) -> bool:
        """Whether a rebuild that never ended is what put the output at this release."""
        path = self.folder / output
        return path.is_file() and path.read_bytes() == self._record(release)

    def start(self, releases: Mapping[str, Release]) -> None:
        write_together({self.folder / o: File(self._record(r)) for o, r in releases.items()})

    def finish(self, output: str) -> None:
        (self.folder / output).unlink(missing_ok=True)

    def _record(self, release: Release) -> bytes:
        # After a commit the release may be published, and the next rebuild is a new one.
        return f"{release.version}-{release.release} {self._commit}\n".encode()

    @cached_property
    def _commit(self) -> str | None:
        if not any((folder / ".git").exists() for folder in (self.root, *self.root.parents)):
            return None
        return Git(self.root).commit_of("HEAD")


@contextmanager
def rebuilding(root: Path, cache: Path) -> Iterator[Rebuilds]:
    """One at a time in a workspace, so that a rebuild that still runs is not taken for dead."""
    folder = cache / "rebuilds" / hashlib.sha256(os.fsencode(root)).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder):
        yield Rebuilds(root, folder)
