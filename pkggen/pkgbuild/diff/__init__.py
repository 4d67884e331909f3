"""How two PKGBUILDs build differently."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from pkggen.bash.values import spelled
from pkggen.pkgbuild.diff import bazel, declared
from pkggen.pkgbuild.diff.difference import Difference, Pair, Topic, changed
from pkggen.pkgbuild.diff.work import of_work
from pkggen.pkgbuild.reading import Reading, Work
from pkggen.plan.variant import Run, Variant

__all__ = ["Difference", "differences"]


def differences(old: Reading, new: Reading) -> list[Difference]:
    pair = Pair(old, new)
    in_runs = {}
    for was, now in _variants(pair):
        for before, after in _runs(was, now):
            name = "/".join(filter(None, [now.name, after.name or before.name]))
            in_runs[name] = list(_of_a_run(pair, (was, before), (now, after)))
    in_packages = {n: list(_of_a_package(pair, n)) for n in new.packages if n in old.packages}
    found = [
        *declared.of_the_base(pair),
        *(replace(each, variants=names) for each, names in _gathered(in_runs)),
        *(replace(each, packages=names) for each, names in _gathered(in_packages)),
    ]
    return sorted(found, key=lambda difference: get_args(Topic).index(difference.topic))


def _variants(pair: Pair) -> Iterator[tuple[Variant, Variant]]:
    """Each old one beside the new one that makes the same packages."""
    olds, news = (each.plan.variants for each in pair)
    for new in news:
        names = {package.name for package in new.packages}
        alike = [old for old in olds if names.intersection(p.name for p in old.packages)]
        for old in olds if len(olds) == len(news) == 1 else alike[:1]:
            yield old, new


def _runs(old: Variant, new: Variant) -> Iterator[tuple[Run, Run]]:
    """By their names, or else in their order. The last one stands in for any that a side lacks."""
    by_name = {run.name: run for run in old.runs}
    for at in range(max(len(old.runs), len(new.runs))):
        before, after = (each.runs[min(at, len(each.runs) - 1)] for each in (old, new))
        yield by_name.get(after.name, before), after


def _of_a_run(
    pair: Pair, old: tuple[Variant, Run], new: tuple[Variant, Run]
) -> Iterator[Difference]:
    (was, before), (now, after) = old, new
    works = pair.old.runs[was.name, before.name], pair.new.runs[now.name, after.name]
    yield from of_work(pair, *works)
    old_env, new_env = _env(pair, before, works[0]), _env(pair, after, works[1])
    for name in {**old_env, **new_env}:
        yield from changed("environment", name, old_env.get(name), new_env.get(name))
    yield from bazel.of_options(before, after)
    if len(was.runs) == len(now.runs):
        yield from bazel.of_targets([before], [after])
    else:
        yield from changed("commands", "trees", str(len(was.runs)), str(len(now.runs)))
        yield from bazel.of_targets(was.runs, now.runs)


def _env(pair: Pair, run: Run, work: Work) -> dict[str, str]:
    rooted = work.interpreter.mover.rooted
    return {name: pair.unversioned(rooted(spelled(value))) for name, value in run.env.items()}


def _of_a_package(pair: Pair, name: str) -> Iterator[Difference]:
    yield from declared.of_a_package(pair, name)
    yield from of_work(pair, *(each.packages[name] for each in pair))
    old, new = (_run_entered(each, name) for each in pair)
    if old and new:
        yield from changed("install", "tree", pair.unversioned(old), pair.unversioned(new))


def _run_entered(reading: Reading, package: str) -> str:
    """The name of the run in whose tree the package's function works, if there are several."""
    work = reading.packages[package]
    tree = work.interpreter.tree
    if not any(tree.inside(done.pipe[0].folder) for done in work.done):
        return ""
    return next(run for (_, run), each in reading.runs.items() if each.interpreter.tree == tree)


def _gathered(
    by_place: Mapping[str, Sequence[Difference]],
) -> Iterator[tuple[Difference, tuple[str, ...]]]:
    """Each difference once, with the fewest names that say where it is."""
    for difference in dict.fromkeys(each for found in by_place.values() for each in found):
        places = [place for place, found in by_place.items() if difference in found]
        lacking = {place.partition("/")[0] for place in by_place if place not in places}
        names = (p if p.partition("/")[0] in lacking else p.partition("/")[0] for p in places)
        yield difference, tuple(dict.fromkeys(names)) if lacking else ()
