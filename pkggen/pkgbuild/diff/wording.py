"""Differences in words: one by one, and in short."""

import textwrap
from collections.abc import Sequence

from pkggen.pkgbuild.diff.difference import Difference
from pkggen.plan.relation import Relation

COUNTED = ("sources", "edits", "commands", "install")  # Their entries are too long to be named.
_WIDTH = 96
_JOINTS = {"environment": "=", "patches": " "}
_PARTICIPLES = {"Add": "new", "Drop": "gone", "Change": "changed"}

Changes = dict[str, dict[str, list[str]]]


def sentence(difference: Difference) -> str:
    """With its topic, for where there is no heading."""
    return f"{difference.topic}: " + "\n".join(lines(difference))


def lines(difference: Difference) -> list[str]:
    """The first starts with +, - or ~. Nothing is cut off, since a reviewer must see it all."""
    old, new = difference.old, difference.new
    head = ""
    if difference.subject:
        head = difference.subject + _JOINTS.get(difference.topic, ": ")
    places = ", ".join([*difference.variants, *difference.packages, *difference.machines])
    tail = f"  ({places})" if places else ""
    if old is None:
        return _wrapped(f"+ {head}{new}{tail}")
    if new is None:
        return _wrapped(f"- {head}{old}{tail}")
    whole = f"~ {head}{old} -> {new}{tail}"
    if len(whole) <= _WIDTH and "\n" not in whole:
        return [whole]
    return [*_wrapped(f"~ {head}{old}"), *_wrapped(f"  -> {new}{tail}")]


def _wrapped(text: str) -> list[str]:
    indent = " " * 6
    first, *others = text.split("\n")
    wrapped = []
    for line in (first, *(indent + other for other in others)):
        wrapped += textwrap.wrap(line, _WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return wrapped


def changes(differences: Sequence[Difference]) -> Changes:
    """By a kind like "depends", and then by Add, Drop or Change: the names of what changed so."""
    found: Changes = {}
    for each in differences:
        if each.topic == "version":
            continue
        kind, name = _kind_and_name(each)
        names = found.setdefault(kind, {}).setdefault(_verb(each), [])
        if name not in names:
            names.append(name)
    return found


def _verb(difference: Difference) -> str:
    if difference.old is None:
        return "Add"
    if difference.new is None:
        return "Drop"
    return "Change"


def _kind_and_name(difference: Difference) -> tuple[str, str]:
    entry = difference.new or difference.old or ""
    if difference.topic != "relations":
        return difference.topic, difference.subject or entry
    if _verb(difference) == "Change":
        return difference.subject, Relation.parse(entry).name
    return difference.subject, entry


def summary(differences: Sequence[Difference]) -> list[str]:
    """A line for each kind. What does not fit on it is counted."""
    found = []
    for kind, by_verb in changes(differences).items():
        named = "; ".join(f"{verb.lower()}s {', '.join(names)}" for verb, names in by_verb.items())
        counted = ", ".join(f"{len(names)} {_PARTICIPLES[verb]}" for verb, names in by_verb.items())
        fits = kind not in COUNTED and len(f"{kind}: {named}") <= _WIDTH
        found.append(f"{kind}: {named if fits else counted}")
    return found


def counts(differences: Sequence[Difference]) -> str:
    """All of them on one line."""
    totals = []
    for kind, by_verb in changes(differences).items():
        totals.append(f"{kind} {sum(map(len, by_verb.values()))}")
    return ", ".join(totals)
