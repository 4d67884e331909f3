"""A Plan in Homebrew's terms: one variant, whose splits all go into one keg."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TypeVar

from pkggen.errors import PkggenError
from pkggen.plan.output import Edit, Patch, Plan, Run

T = TypeVar("T")

# brew makes a class name of it, so it starts with a letter and has a digit after any @.
_NAME = re.compile(r"[a-z](?:[a-z0-9+]|[_.-](?=[a-z0-9]))*(?:@[0-9]+(?:\.[0-9]+)*)?")
_PLAIN = re.compile(r"[\t\n -~]*")


@dataclass(frozen=True)
class Keg:
    name: str
    # What Homebrew's own `patch` and `inreplace` can do, and every run starts with.
    patches: tuple[Patch, ...]
    edits: tuple[Edit, ...]
    plan: Plan  # less those, and less the splits that are skipped

    @property
    def runs(self) -> tuple[Run, ...]:
        return self.plan.variants[0].runs

    @property
    def is_versioned(self) -> bool:
        return "@" in self.name

    @property
    def has_wheel(self) -> bool:
        return any(package.scope.keys.homebrew.wheel for package in self.plan.packages)

    @property
    def python(self) -> str:
        """A release like 3.13, or empty for whichever python3 there is."""
        return next(filter(None, (p.scope.keys.homebrew.python for p in self.plan.packages)), "")


def formula_name(plan: Plan) -> str:
    package = plan.packages[0]
    if not _NAME.fullmatch(package.name):
        raise PkggenError(
            f'{package.scope.origin("package") or plan.output}: "{package.name}" '
            "cannot be a formula's name",
            'start with a letter and keep to lower case, like: package = "libfoo" or "libfoo@1.2"',
        )
    return package.name


def class_name(name: str) -> str:
    """libfoo-bar@1.2 is LibfooBarAT12."""
    joined = "".join(part.capitalize() for part in re.split(r"[_.-]", name))
    return joined.replace("+", "x").replace("@", "AT")


def keg_of(plan: Plan) -> Keg:
    _refuse_what_cannot_be(plan)
    runs = plan.variants[0].runs
    patches = _leading([run.patches for run in runs], _brew_can_apply)
    # Edits come after patches, so bash must make them if it has a patch left to apply.
    all_applied = all(len(run.patches) == len(patches) for run in runs)
    edits = _leading([run.edits for run in runs], _brew_can_edit) if all_applied else ()
    runs = tuple(
        replace(run, patches=run.patches[len(patches) :], edits=run.edits[len(edits) :])
        for run in runs
    )
    variant = replace(plan.variants[0], runs=runs)
    return Keg(formula_name(plan), patches, edits, replace(plan, variants=(variant,)))


def _refuse_what_cannot_be(plan: Plan) -> None:
    scope, names = plan.variants[0].scope, [variant.name for variant in plan.variants]
    if len(names) > 1:
        raise PkggenError(
            f"output.{plan.output}: a formula holds one variant, not {', '.join(names)}",
            f'give each an output of its own, like: variants = ["{names[0]}"]',
        )
    if plan.components:
        raise PkggenError(
            f"{scope.origin('components')}: a formula cannot have components",
            "give each a formula of its own, and name it in `depends`",
        )
    if plan.bazel:
        raise PkggenError(
            f"{scope.origin('bazel.url')}: bazel.url is one system's Bazel, "
            "and a formula gets each system's from bazelisk",
            'add "!homebrew" to the layer\'s `when`',
        )
    for source in plan.sources:
        if source.kind == "archive" and source.strip > 1:
            raise PkggenError(
                f"{source.origin}: strip is {source.strip}, but brew drops one folder at most",
                "leave `strip` out, and enter the folder in a step",
            )


def _leading(lists: Iterable[Sequence[T]], suits: Callable[[T], bool]) -> tuple[T, ...]:
    """The items that all the lists start with, up to the first that does not suit."""
    rows = zip(*lists, strict=False)
    return tuple(r[0] for r in takewhile(lambda r: r.count(r[0]) == len(r) and suits(r[0]), rows))


def _brew_can_apply(patch: Patch) -> bool:
    return not patch.keys.copy_to and bool(patch.source.url or not patch.keys.dir)


def _brew_can_edit(edit: Edit) -> bool:
    """inreplace reads a file as bytes, which Ruby will not compare with UTF-8 text."""
    return bool(edit.keys.find and _PLAIN.fullmatch(edit.keys.find + edit.keys.replace))
