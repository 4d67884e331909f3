"""How two PKGBUILDs build differently.

Nothing is left out unless a rule here shows it to be harmless. Every field, every other variable,
every command, every statement that was not followed and every function that was not entered is
compared: by its meaning where that is known, and otherwise as text.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from pkggen.pkgbuild.diff import bazel, declared, remainder, sources
from pkggen.pkgbuild.diff.commands import commands_of_a_package, commands_of_a_run
from pkggen.pkgbuild.diff.difference import Difference, Pair, Topic, changed
from pkggen.pkgbuild.diff.sequences import compare
from pkggen.pkgbuild.reading import Reading, RunName
from pkggen.pkgbuild.trees import tops
from pkggen.trace.model import Build

__all__ = ["Difference", "differences", "substitution_in"]

_SUBSTITUTION = re.compile(
    r"(?:\w+\(\): )?(?:if .*; then )?\$\((?:cd \S+ && )?(.*?)(?: \|\| true)?\)(?:; fi)?", re.DOTALL
)


def differences(old: Reading, new: Reading) -> list[Difference]:
    found = _on_one_machine(Pair(old, new))
    on_the_first = set(found)
    by_machine: dict[Difference, list[str]] = {}
    for machine in {**old.others, **new.others}:
        pair = Pair(old.others.get(machine, old), new.others.get(machine, new))
        for difference in _on_one_machine(pair):
            if difference not in on_the_first:
                by_machine.setdefault(difference, []).append(machine or "another machine")
    found += [replace(each, machines=tuple(machines)) for each, machines in by_machine.items()]
    return sorted(found, key=lambda difference: get_args(Topic).index(difference.topic))


def _on_one_machine(pair: Pair) -> list[Difference]:
    in_runs = {}
    for olds, news in _variants(pair):
        for old, new in _runs(olds, news):
            name = "/".join(filter(None, [new.variant, new.run or (old.run if old else "")]))
            in_runs[name] = list(_of_a_run(pair, old, new))
            in_runs[name] += bazel.of_targets(olds, news, old, new)
    in_packages = {}
    for old_name, name in _packages(pair):
        in_packages[name] = list(_of_a_package(pair, old_name, name))
    found = [*declared.of_the_base(pair), *sources.of_sources(pair)]
    found += [replace(each, variants=names) for each, names in _gathered(in_runs)]
    found += [replace(each, packages=names) for each, names in _gathered(in_packages)]
    said = {(each.old, each.new) for each in found}
    found += [each for each in remainder.of_the_rest(pair) if (each.old, each.new) not in said]
    return _without_repeated_output(list(dict.fromkeys(found)))


def _variants(pair: Pair) -> Iterator[tuple[list[Build], list[Build]]]:
    """The builds of each new variant, after those of the old one that makes the same packages."""
    olds, news = _by_variant(pair.old), _by_variant(pair.new)
    if len(olds) == len(news) == 1:
        yield olds[0], news[0]
        return
    making = {package.name: old for old in reversed(olds) for package in old[0].packages}
    for new in news:
        alike = [making[package.name] for package in new[0].packages if package.name in making]
        yield (alike[0] if alike else []), new


def _by_variant(reading: Reading) -> list[list[Build]]:
    found: dict[str, list[Build]] = {}
    for build in reading.trace.builds:
        found.setdefault(build.variant, []).append(build)
    return list(found.values())


def _runs(olds: Sequence[Build], news: Sequence[Build]) -> Iterator[tuple[Build | None, Build]]:
    """By their names, or else in their order. The last one stands in for any that a side lacks."""
    if not olds:
        yield from ((None, new) for new in news)
        return
    by_name = {build.run: build for build in olds}
    has_same_names = by_name.keys() == {build.run for build in news}
    for at in range(max(len(olds), len(news))):
        old, new = olds[min(at, len(olds) - 1)], news[min(at, len(news) - 1)]
        yield (by_name[new.run] if has_same_names else old), new


def _packages(pair: Pair) -> Iterator[tuple[str | None, str]]:
    """The name of each new package, after that of the old one that it is compared with."""
    olds, news = list(pair.old.packages), list(pair.new.packages)
    if len(olds) == len(news) == 1:
        yield olds[0], news[0]
        return
    for name in news:
        yield (name if name in pair.old.packages else None), name


def _of_a_run(pair: Pair, old: Build | None, new: Build) -> Iterator[Difference]:
    after = commands_of_a_run(pair, pair.new, new)
    if old is None:
        yield from compare(None, after)
    else:
        yield from compare(commands_of_a_run(pair, pair.old, old), after)
        yield from remainder.of_the_tree(pair, _name(old), _name(new))
    yield from bazel.of_options(old.bazel if old else None, new.bazel)


def _name(build: Build) -> RunName:
    return build.variant, build.run


def _of_a_package(pair: Pair, old: str | None, new: str) -> Iterator[Difference]:
    yield from declared.of_a_package(pair, old, new)
    after = commands_of_a_package(pair, pair.new, new)
    if old is None:
        yield from compare(None, after)
        return
    yield from compare(commands_of_a_package(pair, pair.old, old), after)
    before, now = _run_entered(pair.old, old), _run_entered(pair.new, new)
    if before and now:
        yield from changed("install", "tree", pair.unversioned(before), pair.unversioned(now))


def _run_entered(reading: Reading, package: str) -> str:
    """The name of the run whose tree the package's function uses, if its variant has several."""
    tree = reading.packages[package].tree
    if tree.name not in tops(reading.pkgbuild.calls_of(f"package_{package}")):
        return ""
    return next(run for (_, run), work in reading.runs.items() if work.tree is tree)


def _gathered(
    by_place: Mapping[str, Sequence[Difference]],
) -> Iterator[tuple[Difference, tuple[str, ...]]]:
    """Each difference once, with the fewest names that say where it is."""
    places_of: dict[Difference, dict[str, None]] = {}
    for place, found in by_place.items():
        for difference in found:
            places_of.setdefault(difference, {})[place] = None
    runs_of = Counter(_variant(place) for place in by_place)
    for difference, places in places_of.items():
        if len(places) == len(by_place):
            yield difference, ()
            continue
        having = Counter(map(_variant, places))
        names = []
        for place in places:
            variant = _variant(place)
            names.append(variant if having[variant] == runs_of[variant] else place)
        yield difference, tuple(dict.fromkeys(names))


def _variant(place: str) -> str:
    return place.partition("/")[0]


def _without_repeated_output(found: list[Difference]) -> list[Difference]:
    """A $( ) needs no entry of its own where one that is shown has it in its text."""
    others = [each for each in found if not _inner_command(each)]
    olds = "\n".join(each.old or "" for each in others)
    news = "\n".join(each.new or "" for each in others)
    kept = []
    for each in found:
        inner = _inner_command(each)
        if not (inner and inner in (news if each.old is None else olds)):
            kept.append(each)
    return kept


def _inner_command(difference: Difference) -> str:
    """The command, if the difference is just that a $( ) has come or gone."""
    if difference.subject or (difference.old is None) == (difference.new is None):
        return ""
    return substitution_in(difference.old or difference.new or "")


def substitution_in(text: str) -> str:
    """The command, if the text of a difference is just a $( )."""
    found = _SUBSTITUTION.fullmatch(text)
    return found[1] if found else ""
