"""bash's patterns, as in `case`, ${name%pattern} and ${name/pattern/text}."""

import re
from fnmatch import fnmatchcase

from pkggen.bash.values import is_known

_LONGEST = 300  # To replace a pattern takes a time that grows with the square of the length.
_ALTERNATIVES = re.compile(r"([^()]*)@\(([^()]*)\)([^()]*)")
_NOT_MODELLED = re.compile(r"\[:|[@?*+!]\(")


class Undecided(Exception):
    """The text alone does not tell: a value is computed, or is of a kind that is not modelled."""


def matches(text: str, pattern: str) -> bool:
    if found := _ALTERNATIVES.fullmatch(pattern):
        before, choices, after = found.groups()
        return any(matches(text, before + choice + after) for choice in choices.split("|"))
    if not is_known(text, pattern) or _NOT_MODELLED.search(pattern):
        raise Undecided
    return fnmatchcase(text, pattern.replace("[^", "[!"))


def trimmed(text: str, operator: str, pattern: str) -> str:
    """`operator` is # or % for the shortest match at the start or the end; ## or %% the longest."""
    sizes = list(range(len(text) + 1))
    if len(operator) == 2:
        sizes.reverse()
    for size in sizes:
        if operator[0] == "#" and matches(text[:size], pattern):
            return text[size:]
        if operator[0] == "%" and matches(text[len(text) - size :], pattern):
            return text[: len(text) - size]
    return text


def replaced(text: str, where: str, pattern: str, new: str) -> str:
    """`where` is empty for the first match, / for all, # for the start, and % for the end."""
    if where in ("#", "%"):
        return _replaced_at_an_end(text, where, pattern, new)
    if not pattern:
        return text
    if is_known(pattern) and not re.search(r"[*?[(]", pattern):
        return text.replace(pattern, new) if where == "/" else text.replace(pattern, new, 1)
    if len(text) > _LONGEST:
        raise Undecided
    for start in range(len(text)):
        rest = trimmed(text[start:], "##", pattern)
        if rest == text[start:]:
            continue
        if where == "/":
            rest = replaced(rest, where, pattern, new)
        return text[:start] + new + rest
    return text


def _replaced_at_an_end(text: str, where: str, pattern: str, new: str) -> str:
    rest = trimmed(text, where * 2, pattern)
    if rest == text and not matches("", pattern):
        return text
    return new + rest if where == "#" else rest + new
