"""A package as far as its patches go, whether a recipe gives it or a hand-written PKGBUILD."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

from pkggen.checks.readers.patch import Trial
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.version import Version

APPLIES = ("applies", "applies with fuzz")
MAX_TRIED = 3  # Each earlier release that is tried may cost a download.
NO_BASE = "no earlier release is known that it applied to"

Series = tuple[Patch, ...]  # the patches of one tree


@dataclass(frozen=True)
class Base:
    """A release that a patch applied to."""

    version: Version
    tree: Tree  # with the patches before it
    trial: Trial


# Gives the last release where a patch applied, without the patches of some labels; or raises.
BaseOf = Callable[[Patch, Collection[str]], Base]


def _no_base(_patch: Patch, _without: Collection[str]) -> Base:
    raise PkggenError(NO_BASE)


@dataclass(frozen=True)
class Patched:
    output: str
    project: str
    version: Version
    source: Source
    series: tuple[Series, ...]
    patches: tuple[Patch, ...]  # Those for installed files are among them.
    base_of: BaseOf = _no_base


def of_plan(plan: Plan, base_of: BaseOf = _no_base) -> Patched:
    series = tuple(run.patches for run in plan.runs)
    return Patched(
        plan.output, plan.recipe, plan.version, plan.source, series, tuple(plan.patches), base_of
    )


class Writer(Protocol):
    """Writes down, in a draft, what has become of a package's patches."""

    def patched(self) -> Patched:
        """With the changes so far."""

    def retire(self, patch: Patch) -> None: ...

    def declare(self, name: str, why: str) -> None:
        """The draft has a file of that name, which becomes the last patch."""

    def rewrite(self, patch: Patch, path: str, text: bytes) -> None:
        """Give the patch's own file another text."""

    def placement_of_successor(self, patch: Patch) -> Placement: ...

    def replace(self, patch: Patch, text: bytes) -> str:
        """Give a patch that no longer applies a successor, and return its path."""
