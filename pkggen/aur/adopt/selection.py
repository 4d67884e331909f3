"""Choosing a layer's `when`, so that it holds for just some runs or packages."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product, takewhile
from typing import TypeVar

from pkggen.plan.output import Plan

T = TypeVar("T")

Axes = Mapping[str, Mapping[str, str]]  # by variant
Cell = tuple[str, str]  # a variant's name, and one of its runs'
Words = Mapping[T, list[str]]  # those that hold for each


def this_series(plan: Plan) -> str:
    """A `when` for the plan's release and its bug-fix releases."""
    major, minor, *_ = (*plan.version.release.release, 0)
    return f">={major}.{minor} <{major}.{minor + 1}"


def package_words(plan: Plan, axes: Axes) -> Words[str]:
    return {p.name: [*axes[v.name].values(), p.split] for v in plan.variants for p in v.packages}


def run_words(plan: Plan, axes: Axes) -> Words[Cell]:
    return {
        (v.name, r.name): [*axes[v.name].values(), r.name] for v in plan.variants for r in v.runs
    }


def selecting(words: Words[T], wanted: Collection[T]) -> Iterator[str]:
    """The fewest and shortest `when`s that hold for just these, and for none of them twice."""
    left = set(wanted)
    for name in (name for name in words if name in wanted):
        choices = (set(choice) - {""} for choice in product(*(("", word) for word in words[name])))
        for terms in sorted(choices, key=len) if name in left else ():
            holds = {other for other in words if terms <= set(words[other])}
            if holds <= left:
                left -= holds
                yield " ".join(word for word in words[name] if word in terms)
                break


def shared_start(lists: Collection[Sequence[object]]) -> int:
    """How many entries all the lists begin with."""
    columns = zip(*lists, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))


def alike(values: Mapping[T, object]) -> Iterator[tuple[T, list[T]]]:
    """Those that have the same value, each group after its first member."""
    groups: dict[str, list[T]] = {}
    for key, value in values.items():
        groups.setdefault(repr(value), []).append(key)
    return ((group[0], group) for group in groups.values())
