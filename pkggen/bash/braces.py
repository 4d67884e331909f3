"""Brace expansion, as in lib{a,b}.so and {1..3}."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pkggen.bash.tokens import end_of_quote

_RANGE = re.compile(r"(\d{1,3})\.\.(\d{1,3})")


def expand_braces(word: str) -> Iterator[str]:
    """The words that the braces make of it, each still with its quotes and variables."""
    for cuts in _outer_braces(word):
        choices = _choices(word, cuts)
        if choices is not None:
            for choice in choices:
                yield from expand_braces(word[: cuts[0]] + choice + word[cuts[-1] + 1 :])
            return
    yield word


def _outer_braces(word: str) -> Iterator[list[int]]:
    """For each pair of braces that no other holds: the places of {, of its commas, and of }."""
    if "{" not in word:
        return
    opened: list[list[int]] = []
    at = 0
    while at < len(word):
        char = word[at]
        if char in "'\"`\\" or word.startswith(("${", "$("), at):
            at = end_of_quote(word, at)
            continue
        if char == "{":
            opened.append([at])
        elif char == "," and opened:
            opened[-1].append(at)
        elif char == "}" and opened:
            cuts = opened.pop()
            if not opened:
                yield [*cuts, at]
        at += 1


def _choices(word: str, cuts: list[int]) -> list[str] | None:
    """None if the braces hold neither a comma nor a range, and so stand for themselves."""
    parts = [word[start + 1 : end] for start, end in pairwise(cuts)]
    if len(parts) > 1:
        return parts
    span = _RANGE.fullmatch(parts[0])
    if not span:
        return None
    first, last = span.groups()
    width = len(first) if first.startswith("0") else 0
    return [f"{number:0{width}}" for number in range(int(first), int(last) + 1)]
