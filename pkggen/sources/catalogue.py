"""What a package manager's databases say: which packages there are, and who owns a file."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename

from pkggen.plan.relation import Relation


@dataclass(frozen=True, kw_only=True)
class Listed:
    name: str
    version: str
    provides: Sequence[str]
    depends: Sequence[str]
    conflicts: Sequence[str] = ()  # with those that it replaces
    # Only those that the reader was asked to keep. None if no database lists its files.
    files: Sequence[str] | None
    is_installed: bool = False

    @cached_property
    def names(self) -> set[str]:
        return {self.name, *(Relation.parse(entry).name for entry in self.provides)}

    @cached_property
    def sonames(self) -> set[str]:
        """The libraries that it provides by name: libz.so=1-64 is libz.so.1."""
        libraries = (each for each in map(Relation.parse, self.provides) if each.is_library)
        return {
            f"{each.name}.{each.version.rpartition('-')[0]}" for each in libraries if each.version
        }


@dataclass(frozen=True)
class Catalogue:
    packages: Sequence[Listed]

    def named(self, name: str) -> list[Listed]:
        """The package of that name, or else those that provide it."""
        offers = self._offers.get(name, [])
        return [offer for offer in offers if offer.name == name] or offers

    def brought_by(self, names: Iterable[str], met: Container[str] = ()) -> list[Listed]:
        """These packages and all that they depend on, but none for a name that is `met` already."""
        wanted, found = list(names), {}
        while wanted:
            name = wanted.pop()
            for package in () if name in met else self.named(name):
                if package.name not in found:
                    found[package.name] = package
                    wanted += [n for entry in package.depends for n in Relation.parse(entry).names]
        return list(found.values())

    def files_called(self, name: str) -> dict[str, list[Listed]]:
        """Each path that ends in that name, with its owners."""
        return self._files.get(name, {})

    def owners(self, path: str) -> list[Listed]:
        return self.files_called(basename(path)).get(path, [])

    @cached_property
    def _offers(self) -> dict[str, list[Listed]]:
        offers: dict[str, list[Listed]] = {}
        for package in self.packages:
            for name in package.names:
                offers.setdefault(name, []).append(package)
        return offers

    @cached_property
    def _files(self) -> dict[str, dict[str, list[Listed]]]:
        files: dict[str, dict[str, list[Listed]]] = {}
        for package in self.packages:
            for path in package.files or ():
                files.setdefault(basename(path), {}).setdefault(path, []).append(package)
        return files
