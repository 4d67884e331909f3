"""What to do with each patch that does not apply as it is: retire it, rebase it, or leave it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

from pkggen.checks.patches import Downloads, file_of, text_of, try_on
from pkggen.checks.readers.patch import Trial, files_of, try_patch
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.fix.earlier import APPLIES, Earlier
from pkggen.fix.rebase import rebase
from pkggen.plan.actions import Patch
from pkggen.plan.output import Plan
from pkggen.version import Version


@dataclass(frozen=True)
class Merged:
    """Upstream has all of it."""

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
Series = tuple[Patch, ...]  # the patches of one run


def verdicts(
    plan: Plan, tree: Tree, faulty: Collection[str], downloads: Downloads, earlier: Earlier
) -> Iterator[Verdict]:
    """`faulty` names the patches that `check` found fault with. Each sees the others' mends."""
    trees = dict.fromkeys((run.patches for run in plan.runs), tree)
    waiting: dict[str, str] = {}  # the files of patches that are stuck, each with its patch
    for patch in _in_order(list(trees)):
        if not (file := file_of(patch, downloads)):
            continue
        before = {series: tree for series, tree in trees.items() if patch in series}
        trials = {series: try_on(tree, patch, file) for series, tree in before.items()}
        if patch.label in faulty and any(t.outcome != "applies" for t in trials.values()):
            verdict, trials = _verdict(plan, patch, file, before, trials, waiting, earlier)
            yield verdict
        if not all(trial.outcome in (*APPLIES, "already applied") for trial in trials.values()):
            waiting |= dict.fromkeys(_files(patch, file), patch.label)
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


def _files(patch: Patch, file: Path) -> set[str]:
    paths = files_of(text_of(patch, file), patch.placement.strip, patch.placement.dir or "")
    return paths - {".", "dev/null", "/dev/null"}


def _verdict(
    plan: Plan,
    patch: Patch,
    file: Path,
    trees: Mapping[Series, Tree],
    trials: dict[Series, Trial],
    waiting: Mapping[str, str],
    earlier: Earlier,
) -> tuple[Verdict, dict[Series, Trial]]:
    """The verdict, and the trials as they are once it is carried out."""
    old = text_of(patch, file)
    nothing = dict.fromkeys(trees, Trial("already applied"))
    if all(trial.outcome == "already applied" for trial in trials.values()):
        return Merged(patch), nothing
    if shared := sorted(_files(patch, file) & waiting.keys()):
        return Stuck(patch, old, f"it waits for {waiting[shared[0]]}, in {shared[0]}"), trials
    try:
        base, labels = earlier.base_of(patch, plan), (str(plan.version), patch.label)
        merges = [rebase(old, base.tree, base.trial, tree, labels) for tree in trees.values()]
    except PkggenError as error:
        return Stuck(patch, old, error.message), trials
    for merge in merges:
        if merge.gone:
            return Stuck(patch, old, f"{plan.version} has no {', '.join(merge.gone)}"), trials
        if merge.conflicts:
            reason = f"it conflicts with {plan.version} in {', '.join(merge.conflicts)}"
            return Stuck(patch, old, reason), trials
    if not any(merge.text for merge in merges):
        return Merged(patch), nothing
    text = merges[0].text
    again = {series: try_patch(tree, text, 1, "") for series, tree in trees.items()}
    if not all(trial.outcome == "applies" for trial in again.values()):
        return Stuck(patch, old, "no one patch serves all the variants"), trials
    return Rebased(patch, old, text, base.version, merges[0].moved), again
