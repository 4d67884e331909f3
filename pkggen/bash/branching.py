"""One script for several builds, which says once what they have in common."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import TypeVar

from pkggen.bash.writing import indent

K = TypeVar("K", bound=Hashable)
T = TypeVar("T", bound=Hashable)


def merged(sequences: Mapping[K, Sequence[T]]) -> list[tuple[frozenset[K], list[T]]]:
    """Stretches of items, each with the sequences that have it. Every order is kept."""
    rows: list[tuple[frozenset[K], T]] = []
    for key, items in sequences.items():
        matcher = SequenceMatcher(None, [item for _, item in rows], items, autojunk=False)
        old, rows = rows, []
        for change, start, end, own_start, own_end in matcher.get_opcodes():
            if change == "equal":
                rows += [(keys | {key}, item) for keys, item in old[start:end]]
            else:
                rows += old[start:end]
                rows += [(frozenset([key]), item) for item in items[own_start:own_end]]
    stretches = groupby(rows, key=lambda row: row[0])
    return [(keys, [item for _, item in stretch]) for keys, stretch in stretches]


def branched(
    sequences: Mapping[K, Sequence[T]],
    condition: Callable[[frozenset[K]], str],
    write: Callable[[list[T]], list[str]],
) -> list[str]:
    """Bash with an `if` around what only some have. `write` gives the lines of a stretch."""
    lines: list[str] = []
    every = frozenset(sequences)
    otherwise: frozenset[K] = frozenset()  # those that the `if` just before left out
    for keys, items in merged(sequences):
        if keys == every:
            lines += write(items)
        elif keys == otherwise:
            lines[-1:] = ["else", *indent(write(items)), "fi"]
        else:
            lines += [f"if {condition(keys)}; then", *indent(write(items)), "fi"]
        otherwise = frozenset() if keys == otherwise else every - keys
    return lines
