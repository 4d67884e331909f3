"""bash's patterns, as in `case`, ${name%pattern} and ${name/pattern/text}."""

import re
from fnmatch import fnmatchcase

from pkggen.bash.values import is_known

_LONGEST = 300  # To replace a pattern takes a time that grows with the square of the length.


class Undecided(Exception):
    """The pattern is computed, or is of a kind that is not read."""


def matches(text: str, pattern: str) -> bool:
    if group := re.fullmatch(r"([^()]*)@\(([^()]*)\)([^()]*)", pattern):
        return any(matches(text, group[1] + each + group[3]) for each in group[2].split("|"))
    if not is_known(text, pattern) or re.search(r"\[:|[@?*+!]\(", pattern):
        raise Undecided
    return fnmatchcase(text, pattern.replace("[^", "[!"))


def trimmed(text: str, operator: str, pattern: str) -> str:
    """`operator` is #, ##, % or %%."""
    sizes = range(len(text) + 1)
    for size in reversed(sizes) if len(operator) == 2 else sizes:
        if operator[0] == "#" and matches(text[:size], pattern):
            return text[size:]
        if operator[0] == "%" and matches(text[len(text) - size :], pattern):
            return text[: len(text) - size]
    return text


def replaced(text: str, where: str, pattern: str, new: str) -> str:
    """`where` is empty for the first match, / for all, # for the start, and % for the end."""
    if where in ("#", "%"):
        rest = trimmed(text, where * 2, pattern)
        if rest == text and not matches("", pattern):
            return text
        return new + rest if where == "#" else rest + new
    if is_known(pattern) and not re.search(r"[*?[(]", pattern):
        return text.replace(pattern, new, -1 if where else 1) if pattern else text
    if len(text) > _LONGEST:
        raise Undecided
    for start in range(len(text)):
        if (rest := trimmed(text[start:], "##", pattern)) != text[start:]:
            return text[:start] + new + (replaced(rest, where, pattern, new) if where else rest)
    return text
