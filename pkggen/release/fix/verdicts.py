"""What to do with each patch that does not apply as it is: retire it, rebase it, or leave it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

from pkggen.checks.inputs import Downloads
from pkggen.checks.patches import file_of, files_touched, text_of, try_on
from pkggen.checks.readers.patch import Trial, try_patch
from pkggen.checks.tree import Tree
from pkggen.plan.actions import Patch
from pkggen.release.fix.fate import Fate, fate_of
from pkggen.release.fix.patched import APPLIES, Patched, Series
from pkggen.sources.diffs import prose_of
from pkggen.version import Version

_VARIANTS_DIFFER = "the variants would each need a different patch"


@dataclass(frozen=True)
class Merged:
    """The new tree is shown to have its effect."""

    patch: Patch


@dataclass(frozen=True)
class Rebased:
    patch: Patch
    old: bytes
    text: bytes
    base: Version
    moved: tuple[str, ...]


@dataclass(frozen=True)
class Stuck:
    """It needs someone's judgement."""

    patch: Patch
    old: bytes
    reason: str


Verdict = Merged | Rebased | Stuck


def verdicts(
    package: Patched, tree: Tree, faulty: Collection[str], downloads: Downloads
) -> Iterator[Verdict]:
    """`faulty` names the patches that `check` found fault with. Each sees the others' fixes."""
    trees = dict.fromkeys(package.series, tree)
    left_out: dict[str, set[str]] = {}  # the patches that are stuck or not had, with their files
    for patch in _in_order(list(trees)):
        if not (file := file_of(patch, downloads)):
            left_out[patch.label] = set()
            continue
        before = {series: tree for series, tree in trees.items() if patch in series}
        trials = {series: try_on(tree, patch, file) for series, tree in before.items()}
        if patch.label in faulty and any(t.outcome != "applies" for t in trials.values()):
            fates = [
                fate_of(patch, file, tree, package, left_out)
                for tree in dict.fromkeys(before.values())
            ]
            verdict = _verdict(patch, file, fates, left_out)
            verdict, trials = _carried_out(verdict, before, trials)
            yield verdict
        if not all(trial.outcome in (*APPLIES, "already applied") for trial in trials.values()):
            left_out[patch.label] = files_touched(patch, file)
        trees |= {series: before[series].changed(trials[series].changes) for series in before}


def _in_order(every: Sequence[Series]) -> list[Patch]:
    sorter: TopologicalSorter[Patch] = TopologicalSorter()
    for series in every:
        for patch in series[:1]:
            sorter.add(patch)
        for first, second in pairwise(series):
            sorter.add(second, first)
    try:
        return list(sorter.static_order())
    except CycleError:
        return list(dict.fromkeys(patch for series in every for patch in series))


def _verdict(
    patch: Patch, file: Path, fates: Sequence[Fate], left_out: Mapping[str, set[str]]
) -> Verdict:
    """From its fate in the tree of each variant."""
    if all(fate.answer == "merged" for fate in fates):
        return Merged(patch)
    old, touched = text_of(patch, file), files_touched(patch, file)
    for label, files in left_out.items():
        if shared := touched & files:
            return Stuck(patch, old, f"it waits for {label}, in {min(shared)}")
    for fate in fates:
        if fate.answer == "not known":
            return Stuck(patch, old, fate.reason)
    for fate in fates:
        if fate.answer == "rebases" and fate.merge and fate.base:
            return Rebased(patch, old, prose_of(old) + fate.merge.diff, fate.base, fate.merge.moved)
    return Stuck(patch, old, _VARIANTS_DIFFER)


def _carried_out(
    verdict: Verdict, trees: Mapping[Series, Tree], trials: Mapping[Series, Trial]
) -> tuple[Verdict, dict[Series, Trial]]:
    """The verdict if it serves every variant, and the trials as they are after it."""
    if isinstance(verdict, Merged):
        return verdict, dict.fromkeys(trees, Trial("already applied"))
    if isinstance(verdict, Rebased):
        again = {series: try_patch(tree, verdict.text, 1, "") for series, tree in trees.items()}
        if all(trial.outcome == "applies" for trial in again.values()):
            return verdict, again
        verdict = Stuck(verdict.patch, verdict.old, _VARIANTS_DIFFER)
    kept = {}
    for series, trial in trials.items():
        kept[series] = Trial("fails") if trial.outcome == "already applied" else trial
    return verdict, kept
