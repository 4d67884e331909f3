"""A source tree as data: its files by path, whatever holds them."""

import os
import posixpath
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Protocol

from pkggen.errors import PkggenError
from pkggen.sources.network import MIB

MAX_MEMBERS = 300_000
MAX_FILE = 32 * MIB  # A check reads no larger file.
_MAX_LINKS = 40


class Store(Protocol):
    @property
    def sizes(self) -> Mapping[str, int]:
        """The size of each regular file, in the order that is fastest to read."""

    @property
    def links(self) -> Mapping[str, str]:
        """What each symbolic link holds."""

    def read(self, path: str) -> bytes: ...

    def is_executable(self, path: str) -> bool: ...


@dataclass(frozen=True, eq=False)
class Tree:
    """A store, with what patches and edits made of it. None stands for a deleted file."""

    store: Store
    changes: Mapping[str, bytes | None] = field(default_factory=dict)
    # What checks have worked out about the store, kept for the next variant.
    memo: dict[object, object] = field(default_factory=dict)

    def changed(self, changes: Mapping[str, bytes | None]) -> "Tree":
        resolved = {self.resolve(path) or path: content for path, content in changes.items()}
        return replace(self, changes={**self.changes, **resolved})

    def resolve(self, path: str) -> str | None:
        """The path with its links followed; None if they loop or leave the tree."""
        done: list[str] = []
        rest, followed = path.split("/")[::-1], 0
        while rest:
            part = rest.pop()
            if part == "..":
                if not done:
                    return None
                done.pop()
            elif part not in ("", "."):
                target = self.store.links.get("/".join([*done, part]))
                if target is None:
                    done.append(part)
                elif target.startswith("/") or (followed := followed + 1) > _MAX_LINKS:
                    return None
                else:
                    rest += target.split("/")[::-1]
        return None if path.startswith("/") else "/".join(done)

    def has(self, path: str) -> bool:
        real = self.resolve(path) or ""
        return self.changes[real] is not None if real in self.changes else real in self.store.sizes

    def holds(self, path: str) -> bool:
        """Whether it is a file, or a folder with a file in it."""
        real = self.resolve(path)
        if real is None:
            return False
        return not real or self.has(real) or bool(self.paths(lambda p: p.startswith(f"{real}/")))

    def read(self, path: str) -> bytes | None:
        real = self.resolve(path) or ""
        if real in self.changes:
            return self.changes[real]
        if real not in self.store.sizes:
            return None
        if self.store.sizes[real] > MAX_FILE:
            raise PkggenError(f"{path} is over the limit of {MAX_FILE // MIB} MiB for one file")
        return self.store.read(real)

    def text(self, path: str) -> str | None:
        content = self.read(path)
        return None if content is None else content.decode("utf-8-sig", "replace")

    def paths(self, wanted: Callable[[str], bool]) -> list[str]:
        every = dict.fromkeys([*self.store.sizes, *self.changes])
        return [path for path in every if wanted(path) and self.changes.get(path, b"") is not None]

    def moved(self, path: str) -> str:
        """A hint at where a missing file is now, or nothing."""
        name = posixpath.basename(path)
        alike = self.paths(lambda other: other.rpartition("/")[2] == name and other != path)
        found = alike if len(alike) == 1 else get_close_matches(path, alike, 1, 0.8)
        return f"; it has {found[0]}" if found else ""


class Folder:
    """A tree on disk. A link that leaves it, as Bazel's do, is never followed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.sizes: dict[str, int] = {}
        self.links: dict[str, str] = {}
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self.links[folder + entry.name] = str(Path(entry).readlink())
                    elif entry.is_file():
                        self.sizes[folder + entry.name] = entry.stat().st_size
                    elif entry.is_dir() and entry.name != ".git":
                        waiting.append(f"{folder}{entry.name}/")
            if len(self.sizes) + len(self.links) > MAX_MEMBERS:
                raise PkggenError(f"{root} has more than the limit of {MAX_MEMBERS:,} files")

    def read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def is_executable(self, path: str) -> bool:
        return bool((self._root / path).stat().st_mode & stat.S_IXUSR)
