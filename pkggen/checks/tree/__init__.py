"""A source tree as data: its files by path, whatever holds them."""

import os
import posixpath
import stat
from collections.abc import Callable, Collection, Mapping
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

    @property
    def folders(self) -> Collection[str]:
        """At least those that are empty."""

    def read(self, path: str) -> bytes: ...

    def is_executable(self, path: str) -> bool: ...


@dataclass(frozen=True, eq=False)
class Tree:
    """A store, with what patches and edits made of it. None stands for a deleted file."""

    store: Store
    changes: Mapping[str, bytes | None] = field(default_factory=dict)
    # What checks have worked out about the store, kept for the next variant.
    memo: dict[object, object] = field(default_factory=dict)
    # Why a path may hold something else than this says. The empty path is the whole tree.
    unknown: Mapping[str, str] = field(default_factory=dict)
    unknown_met: list[str] = field(default_factory=list)  # the reasons for those that were read

    def watched(self) -> "Tree":
        """For one check, to learn afterwards whether it has relied on anything unknown."""
        return replace(self, unknown_met=[])

    def changed(self, changes: Mapping[str, bytes | None]) -> "Tree":
        resolved = {self.resolve(path) or path: content for path, content in changes.items()}
        return replace(self, changes={**self.changes, **resolved})

    def resolve(self, path: str) -> str | None:
        """The path with its links followed; None if they loop or leave the tree."""
        return resolve_links(path, self.store.links.get)

    def _look_up(self, path: str) -> str:
        real = self.resolve(path) or ""
        self.unknown_met.extend(why for each, why in self.unknown.items() if is_under(real, each))
        return real

    def has(self, path: str) -> bool:
        real = self._look_up(path)
        if real in self.changes:
            return self.changes[real] is not None
        return real in self.store.sizes

    def holds(self, path: str) -> bool:
        """Whether it is a file, or a folder with a file in it."""
        real = self.resolve(path)
        if real is None:
            return False
        return not real or self.has(real) or bool(self.paths(lambda p: p.startswith(f"{real}/")))

    def read(self, path: str) -> bytes | None:
        real = self._look_up(path)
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
        self._look_up("")
        every = dict.fromkeys([*self.store.sizes, *self.changes])
        return [path for path in every if wanted(path) and self.changes.get(path, b"") is not None]

    def moved(self, path: str) -> str:
        """A hint at where a missing file is now, or nothing."""
        name = posixpath.basename(path)
        alike = self.paths(lambda other: other.rpartition("/")[2] == name and other != path)
        found = alike if len(alike) == 1 else get_close_matches(path, alike, 1, 0.8)
        return f"; it has {found[0]}" if found else ""


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def resolve_links(path: str, target_of: Callable[[str], str | None]) -> str | None:
    """None if the links loop, or lead above the top. `target_of` gives what a link holds."""
    if path.startswith("/"):
        return None
    done: list[str] = []
    rest, followed = path.split("/")[::-1], 0
    while rest:
        part = rest.pop()
        if part in ("", "."):
            continue
        if part == "..":
            if not done:
                return None
            done.pop()
        elif (target := target_of("/".join([*done, part]))) is None:
            done.append(part)
        else:
            followed += 1
            if target.startswith("/") or followed > _MAX_LINKS:
                return None
            rest += target.split("/")[::-1]
    return "/".join(done)


class Folder:
    """A tree on disk. A link that leaves it, as Bazel's do, is never followed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.sizes: dict[str, int] = {}
        self.links: dict[str, str] = {}
        self.folders: list[str] = []
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self.links[folder + entry.name] = str(Path(entry).readlink())
                    elif entry.is_file():
                        self.sizes[folder + entry.name] = entry.stat().st_size
                    elif entry.is_dir():
                        self.folders.append(folder + entry.name)
                        if entry.name != ".git":
                            waiting.append(f"{folder}{entry.name}/")
            if len(self.sizes) + len(self.links) > MAX_MEMBERS:
                raise PkggenError(f"{root} has more than the limit of {MAX_MEMBERS:,} files")

    def read(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def is_executable(self, path: str) -> bool:
        return bool((self._root / path).stat().st_mode & stat.S_IXUSR)
