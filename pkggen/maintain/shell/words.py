"""Expanding a word as bash would, as far as the text alone tells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from pkggen.shell.tokens import end_of_quote

# This stands for what only running the PKGBUILD would tell.
UNKNOWN = "\ufffd"
# These limits, well above real use, keep a text that doubles itself from filling the memory.
MAX_LENGTH = 1000
MAX_WORDS = 500

Variables = Mapping[str, Sequence[str]]

_NAME = re.compile(r"\$([A-Za-z_]\w*|[\d@*])", re.ASCII)
_BRACED = re.compile(r"([A-Za-z_]\w*|\d+|[@*])(?:\[([@*]|-?\d{1,4})\])?(.*)", re.ASCII | re.DOTALL)
_CHOICES = re.compile(r"(?<!\$)\{([^{}$'\" ]*,[^{}$'\" ]*)\}")


def expand(word: str, variables: Variables) -> list[str]:
    """The arguments that a word gives. Patterns are left for the caller to match."""
    if choices := _CHOICES.search(word):
        start, end = word[: choices.start()], word[choices.end() :]
        words = [start + choice + end for choice in choices[1].split(",")]
    else:
        words = [word]
    return [field for each in words[:MAX_WORDS] for field in _fields(each, variables)][:MAX_WORDS]


def text_of(word: str, variables: Variables) -> str:
    """A word where bash does not split it, as in an assignment."""
    return _bounded("".join(" ".join(values) for values, _ in _parts(word, variables, True)))


def _fields(word: str, variables: Variables) -> list[str]:
    fields = [""]
    for values, quoted in _parts(word, variables, False):
        first, *rest = (values if quoted else " ".join(values).split()) or [""]
        fields[-1] = _bounded(fields[-1] + first)
        fields += rest[: MAX_WORDS - len(fields)]
    return fields if fields != [""] or ('"' in word and "@" not in word) or word == "''" else []


def _bounded(text: str) -> str:
    return text if len(text) <= MAX_LENGTH else UNKNOWN


def _parts(word: str, variables: Variables, whole: bool) -> Iterator[tuple[Sequence[str], bool]]:
    """Each piece's values, and whether they are safe from splitting."""
    at, quoted = 0, False
    while at < len(word):
        char, end = word[at], at + 1
        if char == '"':
            quoted = not quoted
        elif char == "\\":
            end += 1
            yield [word[at + 1 : end].strip("\n")], True
        elif char == "'" and not quoted:
            end = end_of_quote(word, at)
            yield [word[at + 1 : end - 1]], True
        elif word.startswith(("${", "$(", "`"), at):
            end = end_of_quote(word, at)
            yield _substitute(word[at:end], variables), quoted or whole
        elif name := _NAME.match(word, at):
            end = name.end()
            yield _parameter(name[1], variables), quoted or whole
        else:
            yield [char], True
        at = end


def _substitute(text: str, variables: Variables) -> Sequence[str]:
    if text.startswith("${"):
        return _parameter(text[2:-1], variables)
    if path := re.fullmatch(r"\$\(basename (\S+)\)", text):
        return [text_of(path[1], variables).rpartition("/")[2]]
    return [UNKNOWN]


def _parameter(text: str, variables: Variables) -> Sequence[str]:
    match = _BRACED.fullmatch(text)
    if not match:
        return [UNKNOWN]
    name, index, operation = match.groups()
    if name.isdigit() or name in "@*":
        name, index = "@", str(int(name[:4]) - 1) if name.isdigit() else "@"
    values = variables.get(name)
    if values is not None and index not in ("@", "*"):
        values = values[int(index or 0) :][:1]
    cut = re.fullmatch(r":(\d{1,4})(?::(\d{1,4}))?", operation)
    if values is not None and cut and name != "@" and index in ("@", "*"):
        return values[int(cut[1]) :][: int(cut[2]) if cut[2] else None]
    if default := re.fullmatch(r":?[-=](.*)", operation, re.DOTALL):
        return values if values and any(values) else [text_of(default[1], variables)]
    if values is None:
        return [UNKNOWN]
    return [_operate(value, operation, variables) if operation else value for value in values]


def _operate(value: str, operation: str, variables: Variables) -> str:
    if trim := re.fullmatch(r"(##?|%%?)(.*)", operation, re.DOTALL):
        pattern, at_start = text_of(trim[2], variables), trim[1][0] == "#"
        sizes = range(len(value) + 1)
        for size in reversed(sizes) if len(trim[1]) == 2 else sizes:
            cut = size if at_start else len(value) - size
            head, tail = value[:cut], value[cut:]
            if fnmatchcase(head if at_start else tail, pattern):
                return tail if at_start else head
        return value
    if swap := re.fullmatch(r"/(/?)([\w.+-]+)(?:/([\w.+-]*))?", operation):
        return _bounded(value.replace(swap[2], swap[3] or "", -1 if swap[1] else 1))
    return UNKNOWN
