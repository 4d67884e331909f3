"""Finding assignments in a text, and changing them so that every other byte stays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.bash.syntax import ASSIGNMENT
from pkggen.bash.tokens import Token, tokens
from pkggen.bash.writing import WIDTH, quote

_LITERAL = re.compile(r"""([\w.+:~@/-]+)|'([^']*)'|"([^"$`\\]*)\"""", re.ASCII)


@dataclass(frozen=True)
class Assignment:
    name: str
    word: Token  # like `pkgver=1.2`, or for an array just `depends+=`
    items: tuple[Token, ...] = ()
    closer: Token | None = None  # an array's )

    @property
    def value(self) -> str:
        """As it is written. It is empty for an array."""
        return self.word.text.partition("=")[2]

    @property
    def literal(self) -> str | None:
        """Its value, if that is plain text."""
        found = _LITERAL.fullmatch(self.value)
        return found[found.lastindex or 0] if found else None


@dataclass(frozen=True, order=True)
class Splice:
    start: int
    end: int
    text: str = ""


def spliced(text: str, *splices: Splice) -> str:
    for splice in sorted(splices, reverse=True):
        text = text[: splice.start] + splice.text + text[splice.end :]
    return text


def assignments(text: str) -> Iterator[Assignment]:
    """Every word that looks like one, wherever it stands."""
    code = [token for token in tokens(text) if token.kind in ("word", "operator")]
    for at, token in enumerate(code):
        if not (found := ASSIGNMENT.fullmatch(token.text)):
            continue
        rest = code[at + 1 :] if token.text.endswith("=") else []
        closer = next((each for each in rest if each.text == ")"), None)
        if closer and rest[0].text == "(":
            items = [each for each in rest[: rest.index(closer)] if each.kind == "word"]
            yield Assignment(found[1], token, tuple(items), closer)
        else:
            yield Assignment(found[1], token)


def setting(assignment: Assignment, value: str) -> Splice:
    """For one that is literal, and a value that needs no quotes. Those that it has stay."""
    end = assignment.word.end - assignment.value.endswith(("'", '"'))
    return Splice(end - len(assignment.literal or ""), end, value)


def appending(text: str, array: Assignment, value: str) -> Splice:
    """In the quotes of the last item, and on a new line if that has its own, or a full one."""
    assert array.closer
    if not array.items:
        return Splice(array.closer.start, array.closer.start, quote(value))
    last = array.items[-1]
    word = quote(value)
    if word == value and last.text[0] in "'\"":
        word = f"{last.text[0]}{value}{last.text[0]}"
    before = text[_start_of_line(text, last.start) : last.start]
    if before.strip():
        if len(before + last.text + word) < WIDTH:
            return Splice(last.end, last.end, f" {word}")
        first = array.items[0].start
        before = re.sub(r"\S", " ", text[_start_of_line(text, first) : first])
    # A comment after the last item stays with that.
    end = last.end if array.closer.line == last.line else _end_of_line(text, last.end) - 1
    return Splice(end, end, f"\n{before}{word}")


def removing(text: str, start: int, end: int) -> Splice:
    """A word or a statement, with its whole line if it is alone there."""
    first, last = _start_of_line(text, start), _end_of_line(text, end)
    before, after = text[first:start], text[end:last].strip()
    if not before.strip() and (not after or after.startswith("#")):
        return Splice(first, last)
    if not before.strip() and after.startswith(";"):  # The next statement takes its place.
        return Splice(start, last - len(text[end:last].lstrip(" \t;")))
    if not after or after.startswith((")", ";", "#")):
        kept = text[:start].rstrip()
        ends_in_a_comment = not before.strip() and "#" in kept.rpartition("\n")[2]
        if not kept.endswith("("):
            return Splice(start if ends_in_a_comment else len(kept), end)
    return Splice(start, len(text) - len(text[end:].lstrip()))


def line_after(text: str, at: int, line: str) -> Splice:
    """A new line below the one that holds that place."""
    end = _end_of_line(text, at)
    start = "" if text[:end].endswith("\n") else "\n"
    return Splice(end, end, f"{start}{line}\n")


def _start_of_line(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def _end_of_line(text: str, at: int) -> int:
    """Just past its newline."""
    return text.find("\n", at) + 1 or len(text)
