"""Finding libraries as ld.so would once the packages are installed, without running anything."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from posixpath import basename, dirname

from pkggen.build.elf import Elf, elf_or_none
from pkggen.build.process import output_of
from pkggen.verify.layout import Layout
from pkggen.verify.root import Root

ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}")


@dataclass(frozen=True)
class Scope:
    """What is in memory once a file is loaded."""

    files: tuple[Elf, ...]
    missing: frozenset[str]  # SONAMEs that neither the packages nor this machine have


@dataclass(frozen=True)
class Loader:
    root: Root
    layout: Layout
    _of_the_machine: dict[Path, Elf | None] = field(default_factory=dict)

    def in_packages(self, name: str, user: Elf) -> Elf | None:
        """The packages' library that `user` finds through its search path."""
        found = map(self.root.elf_at, self._candidates(name, user, self._folders))
        return next((elf for elf in found if elf and elf.machine == user.machine), None)

    def anywhere_in_packages(self, name: str) -> Sequence[Elf]:
        """Once something has loaded one of these, it serves whoever else asks for the name."""
        return self._by_name.get(name, ())

    def on_machine(self, name: str, user: Elf) -> Elf | None:
        folders = (*self.layout.libdirs, *self.layout.sysroots)
        for path in (*self._candidates(name, user, folders), *self._cache.get(name, ())):
            if (real := Path(path).resolve()) not in self._of_the_machine:
                self._of_the_machine[real] = elf_or_none(real)
            if (elf := self._of_the_machine[real]) and elf.machine == user.machine:
                return elf
        return None

    def scope(self, elf: Elf) -> Scope:
        files, asked, missing = [elf], {elf.soname}, set()
        for user in files:
            for name in (name for name in user.needed if name not in asked):
                asked.add(name)
                if found := self._find(name, user):
                    files.append(found)
                else:
                    missing.add(name)
        return Scope(tuple(files), frozenset(missing))

    def _find(self, name: str, user: Elf) -> Elf | None:
        own = self.in_packages(name, user) or next(iter(self.anywhere_in_packages(name)), None)
        return own or self.on_machine(name, user)

    def _candidates(self, name: str, user: Elf, usual: Sequence[str]) -> Iterator[str]:
        origin = dirname(self.root.path_of(user) or str(user.path))
        folders = (*(user.runpath or user.rpath), *usual)
        for path in [name] if "/" in name else (f"{folder}/{name}" for folder in folders):
            if (path := ORIGIN.sub(lambda _: origin, path)).startswith("/"):
                yield path

    @cached_property
    def _folders(self) -> list[str]:
        """The usual ones, and those that the packages add to them."""
        files = (p for p in self.root.files if dirname(p) == "/etc/ld.so.conf.d")
        texts = (self.root.at(file).read_text(errors="replace") for file in files)
        added = (folder for text in texts for folder in re.findall(r"(?m)^/[^\s#]*", text))
        return [*added, *self.layout.libdirs]

    @cached_property
    def _by_name(self) -> dict[str, list[Elf]]:
        found: dict[str, list[Elf]] = {}
        for path, elf in self.root.elves.items():
            found.setdefault(elf.soname or basename(path), []).append(elf)
        return found

    @cached_property
    def _cache(self) -> dict[str, list[str]]:
        """The paths in this machine's ld.so.cache, by SONAME."""
        listing = output_of([shutil.which("ldconfig") or "/sbin/ldconfig", "-p"])
        found: dict[str, list[str]] = {}
        for name, path in re.findall(r"(?m)^\t(\S+) .* => (.*)", listing):
            found.setdefault(name, []).append(path)
        return found
