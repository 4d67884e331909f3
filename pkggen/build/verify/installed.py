"""What a target's verifier gives the shared checks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pkggen.build.verify.result import Result
from pkggen.plan.output import Plan
from pkggen.plan.variant import Package, Variant
from pkggen.version import Version


@dataclass(frozen=True)
class Toolchain:
    compilers: Mapping[str, str] = field(default_factory=lambda: {"C": "cc", "C++": "c++"})
    runner: tuple[str, ...] = ()  # goes before a program that is for another machine
    python: tuple[str, ...] = ()  # the whole command; empty if there is none


@dataclass(frozen=True)
class Installed:
    subject: str
    root: Path
    packages: tuple[Package, ...]
    toolchain: Toolchain
    libdir: str  # these three are relative to the root
    site_packages: str  # a glob
    licence: str  # a glob, with {name} for the package's name
    # If the machine has all that the packages depend on, a missing library is their fault.
    has_dependencies: bool = False


@dataclass(frozen=True)
class Identity:
    """What a package file says it is."""

    name: str
    base: str  # Plan.name
    version: Version


@dataclass(frozen=True)
class Verifier:
    target: str
    identify: Callable[[Path], Identity]
    # Checks on the package files, by name, before any is installed.
    inspect: Callable[[Plan, Mapping[str, Path]], Iterator[Result]]
    # Installs one variant's packages below a scratch folder, for the Python of --python.
    install: Callable[
        [Plan, Variant, Mapping[str, Path], Path, Path | None], tuple[Result, Installed | None]
    ]
