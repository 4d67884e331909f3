"""Brace expansion, as in lib{a,b}.so and {1..3}."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from pkggen.bash.tokens import end_of_quote

_NUMBERS = re.compile(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:\.\.-?(\d{1,18}))?", re.ASCII)
_LETTERS = re.compile(r"([a-z])\.\.([a-z])|([A-Z])\.\.([A-Z])")


def expand_braces(word: str) -> Iterator[str]:
    """The words that the braces make of it, each still with its quotes and variables."""
    for cuts in sorted(_braces(word)):
        choices = _choices(word, cuts)
        if choices is not None:
            for choice in choices:
                yield from expand_braces(word[: cuts[0]] + choice + word[cuts[-1] + 1 :])
            return
    yield word


def _braces(word: str) -> Iterator[list[int]]:
    """For each pair of braces: the places of {, of its commas, and of }."""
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
            yield [*opened.pop(), at]
        at += 1


def _choices(word: str, cuts: list[int]) -> Iterable[str] | None:
    """None if the braces hold neither a comma nor a range, and so stand for themselves."""
    parts = [word[start + 1 : end] for start, end in pairwise(cuts)]
    if len(parts) > 1:
        return parts
    if letters := _LETTERS.fullmatch(parts[0]):
        first, last = filter(None, letters.groups())
        return map(chr, _from_to(ord(first), ord(last), step=1))
    if numbers := _NUMBERS.fullmatch(parts[0]):
        first, last, step = numbers.groups()
        is_padded = re.match(r"-?0\d", first) or re.match(r"-?0\d", last)
        width = max(len(first), len(last)) if is_padded else 0
        counted = _from_to(int(first), int(last), step=int(step or 1) or 1)
        return (f"{number:0{width}}" for number in counted)
    return None


def _from_to(first: int, last: int, step: int) -> range:
    if first <= last:
        return range(first, last + 1, step)
    return range(first, last - 1, -step)
