"""What every check is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from pkggen.build.elf import Elf
from pkggen.plan.variant import Package, Variant
from pkggen.plan.verify import Verification
from pkggen.sources.catalogue import Catalogue
from pkggen.verify.layout import Layout
from pkggen.verify.loader import Loader
from pkggen.verify.package import PackageFile, names_in, with_dependencies
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root

# Why the packages' code may run: `build` made them here, or the user gave --run.
Trust = Literal["made here", "asked", "none"]


@dataclass(frozen=True)
class Toolchain:
    compilers: Mapping[str, str] = field(default_factory=lambda: {"C": "cc", "C++": "c++"})
    runner: tuple[str, ...] = ()  # goes before a program that is for another machine
    python: tuple[str, ...] = ()  # the whole command; empty if there is none


@dataclass(frozen=True)
class Release:
    """Packages that can be installed together, and their files."""

    packages: tuple[PackageFile, ...]
    root: Root

    @property
    def machine(self) -> str:
        return next((p.machine for p in self.packages if p.machine != "any"), "any")

    @property
    def names(self) -> set[str]:
        """All that its packages are and provide."""
        return {name for package in self.packages for name in package.names}

    def owner(self, path: str) -> PackageFile:
        name = self.root.entries[path].package
        return next(package for package in self.packages if package.name == name)


@dataclass(frozen=True, kw_only=True, eq=False)
class Installed:
    release: Release
    earlier: Release | None  # that of --against
    variant: Variant | None  # None where no recipe covers the packages
    layout: Layout
    catalogue: Catalogue | None  # None where this machine has no database of the distribution
    is_native: bool  # whether this machine's own libraries are that distribution's
    trust: Trust
    toolchain: Toolchain
    scratch: Path
    scripts: Callable[[PackageFile], list[str]]  # what a package manager would run of a package
    references: Sequence[Reference]  # those that the packages do not resolve by themselves
    untidied: Path | None  # what `build` has kept from before makepkg's tidying

    @property
    def root(self) -> Root:
        return self.release.root

    @property
    def planned(self) -> tuple[Package, ...]:
        """The recipe's packages, as far as they are installed."""
        names = {package.name for package in self.release.packages}
        return tuple(p for p in self.variant.packages if p.name in names) if self.variant else ()

    @property
    def verification(self) -> Verification:
        return self.variant.verification if self.variant else Verification()

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.root, self.layout)

    @cached_property
    def loadable(self) -> dict[str, Elf]:
        """The ELF files that are for the packages' machine."""
        elves = self.root.elves.items()
        return {path: elf for path, elf in elves if elf.machine == self.release.machine}

    def declared(self, package: PackageFile, *, optional: bool = False) -> set[str]:
        """The names that it depends on, itself or through the packages beside it."""
        family = with_dependencies(package, self.release.packages)
        names = {name for each in family for name in (*each.names, *names_in(each.depends))}
        if optional:
            names |= {name for each in family for name in names_in(each.optdepends)}
        return names

    def brought(self, package: PackageFile, *, optional: bool = False) -> set[str]:
        """Other people's packages among those, and all that the databases say they bring in."""
        own = self.release.names
        names = self.declared(package, optional=optional) - own
        listed = self.catalogue.brought_by(names, own) if self.catalogue else []
        return names.union(*(each.names for each in listed))

    def is_plug_in(self, path: str) -> bool:
        """Whether an ELF file is only ever loaded by a host, as a Python module is."""
        return not (self.root.elves[path].is_program or self.layout.is_public(path))

    def public_libraries(self, release: Release) -> dict[str, Elf]:
        """Those that other packages can link to, by SONAME."""
        elves = release.root.elves.items()
        return {
            elf.soname: elf for path, elf in elves if elf.soname and self.layout.is_public(path)
        }
