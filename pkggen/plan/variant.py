"""A variant: the runs that build it, and the packages that it is cut into."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from pkggen.plan.actions import (
    Action,
    Bazel,
    Edit,
    Export,
    Patch,
    Placement,
    Step,
    Unpack,
    WheelFolder,
    WheelScript,
)
from pkggen.plan.check import Check, Waiver
from pkggen.plan.origin import Origin, Origins
from pkggen.plan.relation import Relation
from pkggen.plan.source import Source
from pkggen.plan.verify import Verification, Verify
from pkggen.tomlfile import Table

T = TypeVar("T")

Language = Literal["C", "C++", "Python"]


@dataclass(frozen=True, kw_only=True)
class Part:
    """What an output, a variant, a run and a package all have."""

    origins: Origins
    target_table: Table | None  # the target's own keys of this level

    def table(self, kind: type[T]) -> T:
        """The target's own keys, as the type that it declares for this level."""
        assert isinstance(self.target_table, kind)
        return self.target_table


@dataclass(frozen=True, kw_only=True)
class Run(Part):
    """One tree, and what is done in it."""

    name: str  # empty if the variant has no other run
    actions: tuple[Action, ...]
    stated_bazel: Bazel  # Without targets it is no action, but `check` still judges its options.
    check: Check
    disk: int  # GiB that it may need
    memory: int

    @property
    def preparation(self) -> tuple[Action, ...]:
        """The first actions, which leave the tree ready to be configured."""
        return tuple(action for action in self.actions if _prepares(action))

    @property
    def compilation(self) -> tuple[Action, ...]:
        """The rest, which fill $STAGE. They need the exports among the first."""
        return tuple(a for a in self.actions if not _prepares(a) and a not in self.tests)

    @property
    def tests(self) -> tuple[Step, ...]:
        """The last actions, which whoever builds may leave out."""
        return tuple(step for step in self.steps if step.phase == "check")

    @property
    def patches(self) -> tuple[Patch, ...]:
        return self._only(Patch)

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self._only(Edit)

    @property
    def exports(self) -> tuple[Export, ...]:
        return self._only(Export)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._only(Step)

    @property
    def bazel(self) -> Bazel | None:
        return next(iter(self._only(Bazel)), None)

    @property
    def wheel(self) -> WheelScript | WheelFolder | None:
        return next((a for a in self.actions if isinstance(a, WheelScript | WheelFolder)), None)

    @property
    def env(self) -> dict[str, str]:
        return {export.name: export.value for export in self.exports}

    def _only(self, kind: type[T]) -> tuple[T, ...]:
        return tuple(action for action in self.actions if isinstance(action, kind))


def _prepares(action: Action) -> bool:
    if isinstance(action, Step):
        return action.phase in ("unpack", "prepare")
    return isinstance(action, Unpack | Patch | Edit | Export)


@dataclass(frozen=True)
class Smoke:
    """A program that shows an installed package to work."""

    file: str  # as the recipe names it
    path: Path
    language: Language
    prints: str
    # Then 1.2.0.dev0 must not pass for 1.2.0, though it contains it.
    ends_with_version: bool
    pkgconfig: str
    module: str


@dataclass(frozen=True)
class Attachment:
    """A file that goes into a package beside its contents, such as an install script."""

    name: str
    content: bytes
    origin: Origin


@dataclass(frozen=True, kw_only=True)
class Package(Part):
    """One split of one variant."""

    name: str
    split: str
    description: str  # with its features
    homepage: str
    license: str
    needs: tuple[str, ...]  # packages of the same variant
    depends: tuple[Relation, ...]
    optdepends: tuple[Relation, ...]
    provides: tuple[Relation, ...]
    conflicts: tuple[Relation, ...]
    replaces: tuple[Relation, ...]
    install: tuple[Step, ...]
    patches: tuple[Patch, ...]  # for the installed files
    verify: Verify
    smoke: tuple[Smoke, ...]
    scriptlet: Attachment | None = None  # what a PKGBUILD calls `install`
    changelog: Attachment | None = None
    backup: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()

    @property
    def actions(self) -> tuple[Action, ...]:
        """From $STAGE to $DESTDIR."""
        return (*self.install, *self.patches)


@dataclass(frozen=True)
class Extra:
    """One of a recipe's `sources`."""

    variable: str  # where steps find it, like SOURCE_ICU
    source: Source
    folder: str  # a name to unpack it under, which no other extra of the output has


@dataclass(frozen=True)
class KnownFix:
    """A patch that others needed, and that the recipe does not apply."""

    name: str
    placement: Placement
    is_wanted: bool  # False where the recipe gives a reason to leave it out
    origin: Origin


@dataclass(frozen=True, kw_only=True)
class Variant(Part):
    name: str
    runs: tuple[Run, ...]
    packages: tuple[Package, ...]
    helpers: tuple[Step, ...]
    extras: tuple[Extra, ...]
    makedepends: tuple[Relation, ...]
    checkdepends: tuple[Relation, ...]
    tools: tuple[str, ...]  # programs that the steps call
    bazel_version: str
    wheel_libraries: tuple[str, ...]  # those that a prebuilt wheel must bring
    known_fixes: tuple[KnownFix, ...]
    waivers: tuple[Waiver, ...]
    verification: Verification = field(default_factory=Verification)
    prefix: str = "/usr"

    @property
    def patches(self) -> tuple[Patch, ...]:
        of_trees = (patch for run in self.runs for patch in run.patches)
        return (*of_trees, *(patch for package in self.packages for patch in package.patches))

    @property
    def missing_fixes(self) -> tuple[KnownFix, ...]:
        """Those that no layer has made a patch of."""
        applied = {patch.label for patch in self.patches}
        return tuple(fix for fix in self.known_fixes if fix.is_wanted and fix.name not in applied)
