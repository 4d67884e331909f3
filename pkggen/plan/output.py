"""The Plan of one output. Everything downstream reads this, never the recipe."""

import datetime
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, get_args

from pkggen.plan.actions import Patch, Step
from pkggen.plan.origin import Stated
from pkggen.plan.settings import Choice
from pkggen.plan.source import Key, Source
from pkggen.plan.variant import Extra, Package, Part, Run, Variant
from pkggen.schema import Line, Url, doc
from pkggen.tomlfile import Table
from pkggen.version import Version

Machine = Literal["x86_64", "aarch64", "s390x", "any"]


class Upstream(Table, frozen=True):
    git: Annotated[Url | None, doc("Where releases are tagged")] = None
    tag: Annotated[Line, doc("A release's tag")] = "v{version}"
    nvchecker: Annotated[
        dict[str, str | bool | int] | None, doc("In place of `git`: an entry as in .nvchecker.toml")
    ] = None
    known: Annotated[Line, doc('Releases that the layers are written for, like "<2.22"')] = ""


@dataclass(frozen=True, kw_only=True)
class Plan(Part):
    output: str
    recipe: str
    target: str
    machine: Machine
    name: str  # the pkgbase, formula or source package
    version: Version
    release: str
    epoch: int
    date: datetime.date
    # These three are the first package's, and the description is without its features.
    description: str
    homepage: str
    license: str
    options: tuple[Stated, ...]  # makepkg's
    maintainers: tuple[str, ...]
    contributors: tuple[str, ...]
    upstream: Upstream
    settings: Mapping[str, Choice]
    source: Source
    bazel: Source | None  # None for the system's, or where there is no Bazel
    variants: tuple[Variant, ...]
    published: frozenset[str]  # the packages' names, of the variants that are left out too
    components: tuple["Plan", ...]
    after: tuple[str, ...]  # recipes that must be built before this one
    keep: tuple[str, ...]  # the maintainer's other files
    official: tuple[str, ...]  # names that the AUR refuses
    templates: Path  # the workspace's own, if it has that folder
    warnings: tuple[str, ...]
    keys: tuple[Key, ...] = ()  # those that may sign its sources
    packaging_license: str = ""  # of the package's repository
    spare: tuple[str, ...] = ()  # the maintainer's files for other variants and later releases
    others: tuple["Plan", ...] = ()  # the same output on each of its other machines

    def only(self, names: Collection[str]) -> "Plan":
        """These variants, with what the whole output shares unchanged."""
        return self.on_each_machine(
            lambda plan: replace(plan, variants=tuple(v for v in plan.variants if v.name in names))
        )

    @property
    def alone(self) -> "Plan":
        """As if the output had no other machine."""
        return replace(self, others=()) if self.others else self

    @property
    def per_machine(self) -> tuple["Plan", ...]:
        """Each alone, and in the same order whichever this one is."""
        order = get_args(Machine)
        return tuple(sorted([self.alone, *self.others], key=lambda p: order.index(p.machine)))

    def on(self, machine: str) -> "Plan":
        """The same output as that machine has it. For one that it lacks, nothing changes."""
        for plan in self.others:
            if plan.machine == machine:
                others = (each for each in self.per_machine if each.machine != machine)
                return replace(plan, others=tuple(others))
        return self

    def on_each_machine(self, change: Callable[["Plan"], "Plan"]) -> "Plan":
        return replace(change(self.alone), others=tuple(map(change, self.others)))

    @property
    def packages(self) -> tuple[Package, ...]:
        """Split by split, so that libraries come before what needs them."""
        every = [package for variant in self.variants for package in variant.packages]
        splits = list(dict.fromkeys(package.split for package in every))
        return tuple(sorted(every, key=lambda package: splits.index(package.split)))

    @property
    def runs(self) -> tuple[Run, ...]:
        return tuple(run for variant in self.variants for run in variant.runs)

    @property
    def patches(self) -> tuple[Patch, ...]:
        return tuple(patch for variant in self.variants for patch in variant.patches)

    @property
    def extras(self) -> tuple[Extra, ...]:
        """Those of every variant, each once."""
        return tuple({e.folder: e for variant in self.variants for e in variant.extras}.values())

    @property
    def steps(self) -> tuple[Step, ...]:
        """Every step that a build runs or may call, but not those of the components."""
        found: list[Step] = []
        for variant in self.variants:
            found += [*variant.helpers, *(step for run in variant.runs for step in run.steps)]
        return (*found, *(step for package in self.packages for step in package.install))

    @property
    def uses_bazel(self) -> bool:
        return any(run.bazel for run in self.runs)

    @property
    def inputs(self) -> tuple[Source, ...]:
        """Its own sources other than patches; the main one comes first."""
        bazel = [self.bazel] if self.bazel else []
        return (self.source, *bazel, *(extra.source for extra in self.extras))

    @property
    def sources(self) -> tuple[Source, ...]:
        """Every source once, of every machine and component; the main one comes first."""
        found: list[Source] = []
        for plan in self.per_machine:
            found += [*plan.inputs, *(patch.source for patch in plan.patches)]
            found += [s.signature.file for s in plan.inputs if s.signature and s.signature.file]
            found += [source for component in plan.components for source in component.sources]
        return tuple({(source.key, source.name): source for source in found}.values())
