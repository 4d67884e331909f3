"""A Plan: one output, fully resolved. Everything downstream reads this, never the recipe."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pkggen.recipe.document import Origin
from pkggen.recipe.keys.layer import EditKeys, PatchKeys
from pkggen.recipe.keys.top import Machine, TargetName, Upstream
from pkggen.recipe.keys.verify import Program
from pkggen.recipe.merge import Scope
from pkggen.recipe.settings import Choice
from pkggen.sources.source import Source
from pkggen.version import Version

Language = Literal["C", "C++", "Python"]


@dataclass(frozen=True)
class Step:
    """A plain bash file, which targets turn into a function."""

    function: str
    text: str
    path: Path


@dataclass(frozen=True)
class Smoke:
    """A program that shows an installed package to work."""

    keys: Program
    language: Language
    path: Path
    # Then 1.2.0.dev0 must not pass for 1.2.0, though it contains it.
    ends_with_version: bool


@dataclass(frozen=True)
class Patch:
    source: Source
    keys: PatchKeys
    origin: Origin

    @property
    def label(self) -> str:
        """What its packagers call it; a download's own name carries a commit too."""
        return self.keys.file or self.keys.name or self.source.name


@dataclass(frozen=True)
class Edit:
    keys: EditKeys
    origin: Origin


@dataclass(frozen=True)
class Run:
    """One tree, and what is done in it. Its env, Bazel and wheel keys are in `scope.keys`."""

    name: str  # empty if the variant has no other run
    scope: Scope
    patches: tuple[Patch, ...]
    edits: tuple[Edit, ...]
    prepare: tuple[Step, ...]
    configure: tuple[Step, ...]
    build: tuple[Step, ...]


@dataclass(frozen=True)
class Package:
    """One split of one variant. Its relations are in `scope.keys`."""

    name: str
    split: str
    description: str
    needs: tuple[str, ...]  # packages of the same variant
    scope: Scope
    install: tuple[Step, ...]
    patches: tuple[Patch, ...]  # for the installed files
    smoke: tuple[Smoke, ...]


@dataclass(frozen=True)
class Variant:
    name: str
    scope: Scope  # every layer that holds for any of its runs and splits
    runs: tuple[Run, ...]
    packages: tuple[Package, ...]
    helpers: tuple[Step, ...]
    prebuilt: tuple[Step, ...]

    @property
    def patches(self) -> Iterator[Patch]:
        yield from (patch for run in self.runs for patch in run.patches)
        yield from (patch for package in self.packages for patch in package.patches)


@dataclass(frozen=True)
class Plan:
    output: str
    recipe: str
    target: TargetName
    machine: Machine
    name: str  # the pkgbase, formula or source package
    version: Version
    release: str
    date: datetime.date
    maintainers: tuple[str, ...]
    contributors: tuple[str, ...]
    upstream: Upstream
    settings: Mapping[str, Choice]
    source: Source
    bazel: Source | None  # None for the system's, or where there is no Bazel
    extras: Mapping[str, Source]  # by the variable that steps find them in
    variants: tuple[Variant, ...]
    components: tuple["Plan", ...]
    after: tuple[str, ...]  # recipes that must be built before this one
    keep: tuple[str, ...]  # the maintainer's other files
    official: tuple[str, ...]  # names that the AUR refuses
    missing_fixes: tuple[PatchKeys, ...]
    warnings: tuple[str, ...]

    @property
    def scope(self) -> Scope:
        """For what every package shares: description, homepage, license, epoch."""
        return self.variants[0].packages[0].scope

    @property
    def packages(self) -> tuple[Package, ...]:
        """Split by split, so that libraries come before what needs them."""
        every = [package for variant in self.variants for package in variant.packages]
        splits = list(dict.fromkeys(package.split for package in every))
        return tuple(sorted(every, key=lambda package: splits.index(package.split)))

    @property
    def inputs(self) -> tuple[Source, ...]:
        """Its own sources other than patches; the main one comes first."""
        return (self.source, *filter(None, [self.bazel]), *self.extras.values())

    @property
    def sources(self) -> tuple[Source, ...]:
        """Every source once, the components' included; the main one comes first."""
        found = list(self.inputs)
        found += [patch.source for variant in self.variants for patch in variant.patches]
        found += [source for component in self.components for source in component.sources]
        return tuple({(source.key, source.name): source for source in found}.values())
