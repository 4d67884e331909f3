"""Choosing a layer's `when`, so that it holds for just some runs or packages."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from pkggen.pkgbuild.reading import RunName
from pkggen.plan.output import Plan

K = TypeVar("K")
T = TypeVar("T")

Axes = Mapping[str, Mapping[str, str]]  # by variant
Words = Mapping[K, list[str]]  # those that hold for each run or package


def this_series(plan: Plan) -> str:
    """A `when` for the plan's release and its bug-fix releases."""
    major, minor, *_ = (*plan.version.release.release, 0)
    return f">={major}.{minor} <{major}.{minor + 1}"


def package_words(plan: Plan, axes: Axes) -> Words[str]:
    words = {}
    for variant in plan.variants:
        for package in variant.packages:
            words[package.name] = [*axes[variant.name].values(), package.split]
    return words


def run_words(plan: Plan, axes: Axes) -> Words[RunName]:
    words = {}
    for variant in plan.variants:
        for run in variant.runs:
            words[variant.name, run.name] = [*axes[variant.name].values(), run.name]
    return words


def selecting(words: Words[K], wanted: Collection[K]) -> Iterator[str]:
    """The fewest and shortest `when`s that hold for just these, and for none of them twice."""
    left = set(wanted)
    for name in words:
        if name not in left:
            continue
        for terms in _shortest_first(words[name]):
            selected = {other for other in words if set(terms) <= set(words[other])}
            if selected <= left:
                left -= selected
                yield " ".join(terms)
                break


def _shortest_first(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Every choice among the words. Of two as short, the one with a later word is first."""
    real = [word for word in words if word]
    for count in range(len(real) + 1):
        yield from reversed(list(combinations(real, count)))


def shared_start(lists: Collection[Sequence[T]]) -> list[T]:
    """The entries that all the lists begin with."""
    shared = []
    for column in zip(*lists, strict=False):
        if len(set(column)) > 1:
            break
        shared.append(column[0])
    return shared


def alike(values: Mapping[K, T]) -> list[tuple[T, list[K]]]:
    """Each value once, with the keys that have it."""
    groups: list[tuple[T, list[K]]] = []
    for key, value in values.items():
        if group := next((keys for other, keys in groups if other == value), None):
            group.append(key)
        else:
            groups.append((value, [key]))
    return groups
