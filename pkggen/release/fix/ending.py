"""Trying the patches whose `when` ends at a new release on its tree, before they are dropped."""

from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.checks.inputs import Downloads
from pkggen.checks.patches import file_of, try_on
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.plan.output import Plan
from pkggen.release.fix.earlier import Earlier
from pkggen.release.fix.fate import Fate, fate_of
from pkggen.release.fix.patched import APPLIES


@dataclass(frozen=True)
class Ending:
    patch: Patch
    fate: Fate


def ending_patches(old: Plan, new: Plan) -> list[Patch]:
    """Those that the new plan neither has, nor has a successor to."""
    keys = {patch.source.key for patch in new.patches}
    names = {name for patch in new.patches for name in (patch.label, patch.replaces)}
    return [
        patch
        for patch in dict.fromkeys(old.patches)
        if patch.source.key not in keys and not {patch.label, patch.handle} & names
    ]


def try_ending(
    old: Plan, new: Plan, tree: Tree | PkggenError, downloads: Downloads, earlier: Earlier
) -> list[Ending]:
    """`tree` is the new plan's. `downloads` has the old plan's patches."""
    ending = ending_patches(old, new)
    fates: dict[str, Fate] = {}
    if isinstance(tree, Tree):
        for series in dict.fromkeys(run.patches for run in old.runs):
            for patch, fate in _fates(series, ending, new, tree, downloads, earlier):
                fates.setdefault(patch.label, fate)
        untried = Fate("not known", "it is for installed files, which only a build makes")
    else:
        untried = Fate("not known", f"the tree of {new.version} is not at hand")
    by_label = {patch.label: patch for patch in ending}
    return [Ending(patch, fates.get(label, untried)) for label, patch in by_label.items()]


def _fates(
    series: tuple[Patch, ...],
    ending: list[Patch],
    new: Plan,
    tree: Tree,
    downloads: Downloads,
    earlier: Earlier,
) -> Iterator[tuple[Patch, Fate]]:
    """In their old order, since one may build on another."""
    left_out: list[str] = []
    for patch in series:
        file = file_of(patch, downloads)
        try:
            if file is None:
                raise PkggenError("it cannot be had")
            trial = try_on(tree, patch, file)
            if patch.placement.copy_to:
                fate = Fate("not known", "it is only copied, for the build to apply")
            elif trial.outcome in APPLIES:
                fate = Fate("applies")
            else:
                fate = fate_of(patch, file, tree, earlier.patched(new), left_out)
            tree = tree.changed(trial.changes)
        except PkggenError as error:
            fate = Fate("not known", error.message)
        if fate.answer in ("rebases", "not known") and not patch.placement.copy_to:
            left_out.append(patch.label)
        if patch in ending:
            yield patch, fate
