"""A Plan in Homebrew's terms: one variant, whose splits all go into one keg."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from pkggen.errors import PkggenError
from pkggen.plan.actions import Action, Edit, Export, Patch
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.plan.variant import Package, Run, Smoke, Variant
from pkggen.targets.homebrew.keys import OutputKeys, PackageKeys
from pkggen.targets.homebrew.variables import overwrites
from pkggen.targets.shell.actions import shared_exports

T = TypeVar("T")

# brew makes a class name of it, so it starts with a letter and has a digit after any @.
_NAME = re.compile(r"[a-z](?:[a-z0-9+]|[_.-](?=[a-z0-9]))*(?:@[0-9]+(?:\.[0-9]+)*)?")
_PLAIN = re.compile(r"[\t\n -~]*")


@dataclass(frozen=True)
class Keg:
    plan: Plan
    variant: Variant
    package: Package  # the first split, which names and describes the formula
    # Every run has these actions, and Homebrew's own `patch`, `inreplace` and `ENV` do them.
    patches: tuple[Patch, ...]
    edits: tuple[Edit, ...]
    exports: tuple[Export, ...]

    @property
    def name(self) -> str:
        return self.package.name

    @property
    def keys(self) -> OutputKeys:
        return self.plan.table(OutputKeys)

    @property
    def is_versioned(self) -> bool:
        return "@" in self.name

    @property
    def has_wheel(self) -> bool:
        return any(package.table(PackageKeys).wheel for package in self.plan.packages)

    @property
    def smoke(self) -> list[Smoke]:
        return [smoke for package in self.plan.packages for smoke in package.smoke]

    def left_to_bash(self, run: Run) -> list[Action]:
        """The run's actions, without those that Ruby does."""
        exported = {export.name for export in self.exports}
        left = [a for a in run.actions if not (isinstance(a, Export) and a.name in exported)]
        done: list[Action] = [*self.patches, *self.edits]
        for action in done:
            left.remove(action)
        return left


def class_name(name: str) -> str:
    """libfoo-bar@1.2 is LibfooBarAT12."""
    joined = "".join(part.capitalize() for part in re.split(r"[_.-]", name))
    return joined.replace("+", "x").replace("@", "AT")


def keg_of(plan: Plan) -> Keg:
    _refuse_what_cannot_be(plan)
    [variant] = plan.variants
    runs = variant.runs
    # brew patches first of all, so bash must do it where a step comes before the patches.
    is_fresh = all(step.phase != "unpack" for run in runs for step in run.steps)
    patches = _leading([run.patches for run in runs], _brew_can_apply) if is_fresh else ()
    # Edits come after patches, so bash must make them if it has a patch left to apply.
    all_applied = is_fresh and all(len(run.patches) == len(patches) for run in runs)
    edits = _leading([run.edits for run in runs], _brew_can_edit) if all_applied else ()
    # Where the script's assignments would overwrite ENV, bash exports the name after them.
    exports = tuple(e for e in shared_exports(runs) if not overwrites(e.name, plan))
    return Keg(plan, variant, _naming_package(variant, plan.output), patches, edits, exports)


def _refuse_what_cannot_be(plan: Plan) -> None:
    names = [variant.name for variant in plan.variants]
    if len(names) > 1:
        raise PkggenError(
            f"output.{plan.output}: a formula holds one variant, not {', '.join(names)}",
            f'give each an output of its own, like: variants = ["{names[0]}"]',
        )
    if plan.components:
        raise PkggenError(
            f"{plan.origins.of('components')}: a formula cannot have components",
            "give each a formula of its own, and name it in `depends`",
        )
    if plan.bazel:
        raise PkggenError(
            f"{plan.origins.of('bazel.url')}: bazel.url is one system's Bazel, "
            "and a formula gets each system's from bazelisk",
            'add "!homebrew" to the layer\'s `when`',
        )
    for source in plan.sources:
        if isinstance(source, Archive) and source.strip > 1:
            raise PkggenError(
                f"{source.origin}: strip is {source.strip}, but brew drops one folder at most",
                "leave `strip` out, and enter the folder in a step",
            )


def _naming_package(variant: Variant, output: str) -> Package:
    package, *_others = variant.packages
    if not _NAME.fullmatch(package.name):
        raise PkggenError(
            f'{package.origins.of("package") or output}: "{package.name}" '
            "cannot be a formula's name",
            'start with a letter and keep to lower case, like: package = "libfoo" or "libfoo@1.2"',
        )
    return package


def _leading(lists: Iterable[Sequence[T]], suits: Callable[[T], bool]) -> tuple[T, ...]:
    """The items that all the lists start with, up to the first that does not suit."""
    rows = zip(*lists, strict=False)
    return tuple(r[0] for r in takewhile(lambda r: r.count(r[0]) == len(r) and suits(r[0]), rows))


def _brew_can_apply(patch: Patch) -> bool:
    if patch.placement.copy_to or patch.compressor:
        return False
    return bool(patch.source.url or not patch.placement.dir)


def _brew_can_edit(edit: Edit) -> bool:
    """inreplace reads a file as bytes, which Ruby will not compare with UTF-8 text."""
    return not edit.is_pattern and bool(edit.find and _PLAIN.fullmatch(edit.find + edit.replace))
