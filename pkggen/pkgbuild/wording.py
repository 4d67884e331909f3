"""Differences in words: one by one, and in short."""

from collections.abc import Sequence
from itertools import groupby

from pkggen.pkgbuild.diff import Difference

COUNTED = ("sources", "edits", "commands", "install")  # Their entries are too long to be named.
_SHOWN = 4  # A summary names this many of each kind.
_LONGEST = 160


def sentence(difference: Difference) -> str:
    """With its topic, for where there is no heading."""
    return f"{difference.topic}: {line(difference)}"


def line(difference: Difference) -> str:
    old, new, subject = difference.old, difference.new, difference.subject
    where = ", ".join([*difference.variants, *difference.packages])
    joint = {"environment": "=", "patches": " "}.get(difference.topic, ": ")
    head = subject + joint if subject else ""
    if old is None or new is None:
        text = f"{'+' if old is None else '-'} {head}{_cut(old or new or '', 0)}"
    else:
        same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
        text = f"~ {head}{_cut(old, same)} -> {_cut(new, same)}"
    return f"{text}  ({where})" if where else text


def _cut(text: str, same: int) -> str:
    """Long bash is shown from a little before the place where it starts to differ."""
    text = " ".join(text.split("\n"))
    start = max(0, same - 40) if len(text) > _LONGEST else 0
    more = "..." if len(text) > start + _LONGEST else ""
    return f"{'...' if start else ''}{text[start : start + _LONGEST]}{more}"


def changes(differences: Sequence[Difference]) -> dict[tuple[str, str], list[str]]:
    """By a verb and a kind, like ("Add", "depends"): the names of what has changed so."""
    found: dict[tuple[str, str], dict[str, None]] = {}
    for each in (each for each in differences if each.topic != "version"):
        verb = "Add" if each.old is None else "Drop" if each.new is None else "Change"
        is_list = each.topic == "relations"
        name = (each.new or each.old or "") if is_list or not each.subject else each.subject
        found.setdefault((verb, each.subject if is_list else each.topic), {})[name] = None
    return {key: list(names) for key, names in found.items()}


def summary(differences: Sequence[Difference]) -> list[str]:
    """A line for each kind. What is too long to be named is counted."""
    grouped, lines = changes(differences), []
    kinds = list(dict.fromkeys(kind for _, kind in grouped))
    for kind, keys in groupby(sorted(grouped, key=lambda k: kinds.index(k[1])), lambda k: k[1]):
        signs = {"Add": "+", "Drop": "-", "Change": "~"}
        names = [(signs[verb], name) for verb, _ in keys for name in grouped[verb, kind]]
        if kind in COUNTED:
            counts = (
                (sum(sign == s for s, _ in names), word)
                for sign, word in zip("+-~", ("new", "gone", "changed"), strict=True)
            )
            text = ", ".join(f"{number} {word}" for number, word in counts if number)
        else:
            more = f", and {len(names) - _SHOWN} more" if names[_SHOWN:] else ""
            text = ", ".join(f"{sign} {name}" for sign, name in names[:_SHOWN]) + more
        lines.append(f"{kind}: {text}")
    return lines
