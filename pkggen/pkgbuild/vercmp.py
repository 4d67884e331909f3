"""pacman's order of versions. pyalpm has it too, but is not on every machine that publishes."""

import re
from itertools import zip_longest

_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,)}
_SEGMENT = re.compile(r"([^A-Za-z0-9]*)([0-9]+|[A-Za-z]+|\Z)")


def vercmp(left: str, right: str) -> int:
    """-1, 0 or 1, for two versions like 1:2.12.0rc0-2.1."""
    orders = map(_compare, _parts(left), _parts(right))
    return next(filter(None, orders), 0)


def _parts(version: str) -> tuple[str, str, str]:
    epoch, _, rest = version.rpartition(":")
    pkgver, _, pkgrel = rest.partition("-")
    return epoch or "0", pkgver, pkgrel


def _compare(left: str, right: str) -> int:
    pairs = zip_longest(_SEGMENT.findall(left), _SEGMENT.findall(right), fillvalue=("", ""))
    for ours, theirs in pairs:
        a, b = _rank(*ours), _rank(*theirs)
        if a != b:
            return 1 if a > b else -1
    return 0


def _rank(separator: str, segment: str) -> tuple[int, int, int, str]:
    """Letters joined to a number come before the end, as in 1.0rc1; all else comes after it."""
    if segment.isdigit():
        digits = segment.lstrip("0")
        return len(separator), 2, len(digits), digits
    return len(separator), 0 if segment else 1, 0, segment


def satisfies(version: str, operator: str, wanted: str) -> bool:
    """Whether a version meets a dependency's bound. A release counts only if both have one."""
    if not operator:
        return True
    if "-" not in version or "-" not in wanted:
        version, wanted = version.partition("-")[0], wanted.partition("-")[0]
    return bool(version) and vercmp(version, wanted) in _SIGNS[operator]
