"""Packages that lie unpacked in a scratch folder. Its paths are as a user would have them."""

import posixpath
import re
import stat
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pkggen.build.elf import DamagedElf, Elf, read_elf

SITE_PACKAGES = re.compile(r"/.*?/python(?P<python>3\.\d+)?3?/(?:site|dist)-packages(?=/)")
MAX_LINKS = 40
MAX_TEXT = 4 * 1024**2


@dataclass(frozen=True)
class Entry:
    package: str
    mode: int  # as the package states it, which is not as it lies in the folder
    size: int


@dataclass(frozen=True)
class Root:
    folder: Path
    entries: Mapping[str, Entry]  # every file, link and folder, in order
    links: Mapping[str, str]  # where each link points

    def at(self, path: str) -> Path:
        return self.folder / path.lstrip("/")

    @cached_property
    def files(self) -> list[str]:
        return [path for path, entry in self.entries.items() if stat.S_ISREG(entry.mode)]

    def head(self, path: str, size: int) -> bytes:
        """The start of one of its files."""
        with open(f"{self.folder}{path}", "rb", buffering=0) as stream:  # noqa: PTH123, for speed
            return stream.read(size)

    def text(self, path: str) -> str:
        """Of a file that is past the limit, only the start."""
        return self.head(path, min(self.entries[path].size, MAX_TEXT)).decode(errors="replace")

    @cached_property
    def starts(self) -> dict[str, bytes]:
        """Enough of each file to tell its kind."""
        return {path: self.head(path, 4) for path in self.files}

    @cached_property
    def of_any_elf(self) -> list[str]:
        """The files in that format, objects and code for a GPU among them."""
        paths = (path for path, start in self.starts.items() if start == b"\x7fELF")
        # Detached debugging information has a library's headers, and none of its content.
        return [path for path in paths if not path.startswith("/usr/lib/debug/")]

    @cached_property
    def elves(self) -> dict[str, Elf]:
        return {path: elf for path, elf in self._read.items() if isinstance(elf, Elf)}

    @cached_property
    def damaged(self) -> dict[str, str]:
        """The ELF files that cannot be read, each with the reason."""
        return {path: why for path, why in self._read.items() if isinstance(why, str)}

    def resolve(self, path: str) -> str | None:
        """Where a path leads, be that in the packages or not. None for a loop of links."""
        done, left = "/", path.split("/")
        links = 0
        while left and links <= MAX_LINKS:
            step = posixpath.normpath(posixpath.join(done, left.pop(0)))
            if (target := self.links.get(step)) is None:
                done = step
            else:
                done, left = "/" if target.startswith("/") else done, target.split("/") + left
                links += 1
        return None if left else done

    def elf_at(self, path: str) -> Elf | None:
        return self.elves.get(self.resolve(path) or "")

    def path_of(self, elf: Elf) -> str | None:
        """None for one of this machine's own."""
        inside = elf.path.is_relative_to(self.folder)
        return f"/{elf.path.relative_to(self.folder)}" if inside else None

    @cached_property
    def _read(self) -> dict[str, Elf | str]:
        found: dict[str, Elf | str] = {}
        for path in self.of_any_elf:
            try:
                if elf := read_elf(self.at(path)):
                    found[path] = elf
            except DamagedElf as error:
                found[path] = str(error)
        return found
