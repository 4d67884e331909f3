"""The values of a Trace."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from pkggen.bash.calls import Call
from pkggen.bash.script import Script
from pkggen.bash.values import SRCDIR
from pkggen.plan.actions import Bazel, Edit, Export, Patch, WheelFolder, WheelScript
from pkggen.plan.check import Check, Waiver
from pkggen.plan.origin import Origin, Origins, Stated
from pkggen.plan.relation import Relation
from pkggen.plan.source import Source
from pkggen.trace import usage
from pkggen.trace.actions import bazel_of
from pkggen.version import Version


@dataclass(frozen=True, eq=False)
class Input:
    """A source, and how it reaches $srcdir before the first command."""

    source: Source
    sums: Mapping[str, str] = field(default_factory=dict)  # by kind, as a PKGBUILD states them
    unpack_to: str | None = None  # a folder of $srcdir; empty for $srcdir itself; None for nowhere
    strip: int = 0  # leading folders to drop
    is_wanted: bool = True  # False for one that no check downloads
    is_main: bool = False
    top: str = ""  # for the main archive: the folder that the commands expect it to hold


@dataclass(frozen=True, kw_only=True)
class Package:
    name: str
    split: str  # empty unless a recipe names it
    needs: tuple[str, ...]  # packages of the same variant
    depends: tuple[Relation, ...]
    optdepends: tuple[Relation, ...]
    provides: tuple[Relation, ...]
    patches: tuple[Patch, ...]  # for the installed files
    origin: Origin | None  # of its depends
    # As makepkg has them. They are None where the target has no such thing, or they are computed.
    backup: tuple[str, ...] | None = None
    options: tuple[str, ...] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Build:
    """One tree of one variant: what is done in it, and what is declared for it."""

    variant: str
    run: str  # empty if the variant has no other tree
    folder: str  # the tree's, in $srcdir; empty if nothing tells which it is
    calls: tuple[Call, ...]  # those that reach the tree, and then those that fill the packages
    compile: Call | None  # The checks see the tree as this call finds it.
    scripts: tuple[Script, ...]  # the texts that a person wrote
    exports: tuple[Export, ...]  # as the compile sees them
    patches: tuple[Patch, ...]
    edits: tuple[Edit, ...]
    bazel: Bazel | None  # the compile, if it is Bazel's
    wheel: WheelScript | WheelFolder | None
    packages: tuple[Package, ...]
    makedepends: tuple[Relation, ...]  # all that is installed for the build
    checkdepends: tuple[Relation, ...]
    has_known_dependencies: bool = True  # False if some are computed
    bazel_version: Stated | None
    keys: Check  # what a recipe knows of the project
    waivers: tuple[Waiver, ...]
    origins: Origins  # of a recipe's other keys

    @property
    def env(self) -> dict[str, str]:
        return {export.name: export.value for export in self.exports}

    @property
    def all_patches(self) -> list[Patch]:
        """Those of the tree, and those for the packages' installed files."""
        return [*self.patches, *(patch for package in self.packages for patch in package.patches)]

    @cached_property
    def bazels(self) -> tuple[Bazel, ...]:
        """The compile, and every other `bazel build` at the top of the tree."""
        found = [self.bazel] if self.bazel else []
        for call in self.calls:
            if usage.is_bazel_build(call) and call.folder == f"{SRCDIR}/{self.folder}":
                found.append(bazel_of(call))
        return tuple(dict.fromkeys(found))


@dataclass(frozen=True)
class Timeline:
    """Commands that share one $srcdir, in their order, and the trees that they build there."""

    calls: tuple[Call, ...]
    builds: tuple[Build, ...]


@dataclass(frozen=True, kw_only=True)
class Trace:
    """One package base, on one machine."""

    name: str
    version: Version
    machine: str
    target: str
    recipe: str  # the one that knows the project; empty if there is none
    inputs: tuple[Input, ...]
    main: Source | None  # the first source that is a tree
    bazel: Source | None  # None for the system's, or where there is no Bazel
    timelines: tuple[Timeline, ...]
    lists_all_inputs: bool  # whether $srcdir starts with nothing but what `inputs` bring
    is_complete: bool = True  # False if `source` or `eval` may declare more
    # These come from a target's own keys.
    python: Stated | None = None  # the version that builds
    expects: tuple[Stated, ...] = ()  # files that the tree must have
    more_configs: tuple[tuple[str, Stated], ...] = ()  # of Bazel, each with its key

    @property
    def builds(self) -> list[Build]:
        return [build for timeline in self.timelines for build in timeline.builds]

    @property
    def packages(self) -> list[Package]:
        by_name = {package.name: package for build in self.builds for package in build.packages}
        return list(by_name.values())

    @cached_property
    def patches(self) -> list[Patch]:
        """Those of every tree, and those for installed files."""
        return list(dict.fromkeys(patch for build in self.builds for patch in build.all_patches))

    @property
    def uses_bazel(self) -> bool:
        return any(build.bazel for build in self.builds)
