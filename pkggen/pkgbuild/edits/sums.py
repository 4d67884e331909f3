"""Putting new sums in the places of the old ones."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pkggen.bash.assignments import Splice, spliced
from pkggen.bash.tokens import tokens
from pkggen.pkgbuild.edits import CannotEdit
from pkggen.pkgbuild.handwritten import Entry, Handwritten

Renewal = tuple[Entry, Mapping[str, str]]  # an entry, and its new sums by kind
_LOOKS_LIKE_A_SUM = re.compile(r"\b[0-9a-f]{32,128}\b")


def with_sums(old: Handwritten, renewals: Sequence[Renewal]) -> Handwritten:
    """`renewals` has an entry once for each machine that lists it."""
    wanted = {each.machine: dict(each.written.base) for each in old.per_machine}
    replacements: dict[tuple[str, str, str], str] = {}  # by list, source and old sum
    for entry, sums in renewals:
        fields = wanted[entry.pkgbuild.machine]
        for kind, value in sums.items():
            key = entry.listed.key_of(kind)
            column = list(fields[key])
            replacements[key, entry.listed.text, column[entry.listed.at]] = value
            column[entry.listed.at] = value
            fields[key] = tuple(column)
    new = old.with_text(spliced(old.text, *_splices(old.text, replacements)))
    for before, after in zip(old.per_machine, new.per_machine, strict=True):
        others = [key for key in before.written.base if "sums" not in key]
        own = [key for key in wanted[before.machine] if key.endswith(("sums", before.machine))]
        _require(old, [*others, *own], after.written.base, wanted[before.machine])
    return new


def _require(
    old: Handwritten,
    keys: Sequence[str],
    found: Mapping[str, Sequence[str]],
    wanted: Mapping[str, Sequence[str]],
) -> None:
    for key in keys:
        if found.get(key) != wanted.get(key):
            raise CannotEdit(
                f"{old.where(key)}: cannot tell where each sum of {key} is written, "
                "so nothing was changed",
                "give each source of each machine a sum of its own, written out",
            )


def _splices(text: str, replacements: Mapping[tuple[str, str, str], str]) -> Iterator[Splice]:
    """A sum that stands for several sources, as a placeholder may, is replaced in their order."""
    news: dict[str, list[str]] = {}
    for (_, _, old), new in replacements.items():
        news.setdefault(old, []).append(new)
    places: dict[str, list[int]] = {}
    for token in tokens(text):
        for found in re.finditer(r"(?<![\w.$/-])\w+(?![\w.=/-])", token.text):
            if token.kind == "word" and found[0] in news:
                places.setdefault(found[0], []).append(token.start + found.start())
    for old, starts in places.items():
        values = news[old] if len(news[old]) == len(starts) else [news[old][0]] * len(starts)
        yield from (Splice(at, at + len(old), new) for at, new in zip(starts, values, strict=True))


def unused_sums(handwritten: Handwritten) -> list[int]:
    """The lines of the sums that no machine reads, as in a branch that a switch turns off."""
    used = " ".join(
        value
        for pkgbuild in handwritten.per_machine
        for values in pkgbuild.top.variables.values()
        for value in values
    )
    bodies = [function.text for function in handwritten.pkgbuild.functions.values()]
    lines = []
    for token in tokens(handwritten.text):
        found = _LOOKS_LIKE_A_SUM.search(token.text) if token.kind == "word" else None
        if found and not any(found[0] in text for text in (used, *bodies)):
            lines.append(token.line)
    return lines
