"""Differences in words: one by one, and in short."""

from collections.abc import Sequence

from pkggen.pkgbuild.diff.difference import Difference
from pkggen.plan.relation import Relation

COUNTED = ("sources", "edits", "commands", "install")  # Their entries are too long to be named.
_LONGEST = 160
_WIDTH = 96
_PARTICIPLES = {"Add": "new", "Drop": "gone", "Change": "changed"}

Changes = dict[str, dict[str, list[str]]]


def sentence(difference: Difference) -> str:
    """With its topic, for where there is no heading."""
    return f"{difference.topic}: {line(difference)}"


def line(difference: Difference) -> str:
    old, new, subject = difference.old, difference.new, difference.subject
    where = ", ".join([*difference.variants, *difference.packages])
    joint = {"environment": "=", "patches": " "}.get(difference.topic, ": ")
    head = subject + joint if subject else ""
    if old is None or new is None:
        text = f"{'+' if old is None else '-'} {head}{old or new or ''}"
    else:
        same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
        text = f"~ {head}{_around(old, same)} -> {_around(new, same)}"
    return f"{text}  ({where})" if where else text


def _around(text: str, at: int) -> str:
    """Long bash is shown from a little before the place where it starts to differ."""
    start = max(0, at - 40) if len(text) > _LONGEST else 0
    more = "..." if len(text) > start + _LONGEST else ""
    return f"{'...' if start else ''}{text[start : start + _LONGEST]}{more}"


def changes(differences: Sequence[Difference]) -> Changes:
    """By a kind like "depends", and then by Add, Drop or Change: the names of what changed so."""
    found: Changes = {}
    for each in (each for each in differences if each.topic != "version"):
        verb = "Add" if each.old is None else "Drop" if each.new is None else "Change"
        entry = each.new or each.old or ""
        is_relation = each.topic == "relations"
        if is_relation and verb == "Change":
            entry = Relation.parse(entry).name
        kind, name = (each.subject, entry) if is_relation else (each.topic, each.subject or entry)
        names = found.setdefault(kind, {}).setdefault(verb, [])
        if name not in names:
            names.append(name)
    return found


def summary(differences: Sequence[Difference]) -> list[str]:
    """A line for each kind. What does not fit on it is counted."""
    lines = []
    for kind, by_verb in changes(differences).items():
        named = "; ".join(f"{verb.lower()}s {', '.join(names)}" for verb, names in by_verb.items())
        counted = ", ".join(f"{len(names)} {_PARTICIPLES[verb]}" for verb, names in by_verb.items())
        fits = kind not in COUNTED and len(f"{kind}: {named}") <= _WIDTH
        lines.append(f"{kind}: {named if fits else counted}")
    return lines


def counts(differences: Sequence[Difference]) -> str:
    """All of them on one line."""
    totals = {kind: sum(map(len, by.values())) for kind, by in changes(differences).items()}
    return ", ".join(f"{kind} {total}" for kind, total in totals.items())
