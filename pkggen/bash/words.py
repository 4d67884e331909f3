"""Expanding a word as bash would, as far as the text alone tells."""

import codecs
import glob
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pkggen.bash import patterns
from pkggen.bash.arithmetic import evaluate
from pkggen.bash.shell import Shell
from pkggen.bash.tokens import end_of_quote
from pkggen.bash.values import at_most, bounded, computed, in_braces, is_known, shown, spelled

_NAME = re.compile(r"\$([A-Za-z_]\w*|[\d@*#?$!-])", re.ASCII)
_BRACED = re.compile(r"(#(?=.))?([A-Za-z_]\w*|\d+|[@*#])(?:\[([^]]*)\])?(.*)", re.ASCII | re.DOTALL)
_PLAIN = re.compile(r"""[^"'\\$`<>]+""")
_WILDCARD = re.compile(r"[@?*+!]\([^)]*\)|[*?]|\[[^]/]+\]")
_RANGE = re.compile(r"(\d{1,3})\.\.(\d{1,3})")


class _Piece(NamedTuple):
    items: Sequence[str]  # There are several, or none, for "${array[@]}".
    is_quoted: bool
    is_expansion: bool = False


@dataclass(frozen=True)
class Expander:
    shell: Shell
    output_of: Callable[[str], str]  # gives the value of $(COMMAND)
    matches: Callable[[str], list[str]]  # gives the files that a pattern surely names, or none

    def fields(self, words: Iterable[str]) -> list[str]:
        """The arguments that the words give."""
        found = (field for word in words for each in _choices(word) for field in self._fields(each))
        return at_most(found)

    def text(self, word: str) -> str:
        """A word where bash does not split it, as in an assignment."""
        return bounded("".join(" ".join(piece.items) for piece in self._pieces(word)))

    def pattern(self, word: str) -> str:
        """A word as a pattern, in which whatever is quoted stands for itself."""
        return _as_pattern((" ".join(p.items), p.is_quoted) for p in self._pieces(word))

    def number(self, expression: str) -> int | None:
        return evaluate(self.text(expression), self.shell)

    def _fields(self, word: str) -> Iterator[str]:
        fields: list[list[tuple[str, bool]]] = [[]]
        for items, is_quoted, is_expansion in self._pieces(word):
            splits = is_expansion and not is_quoted
            for number, item in enumerate(re.split(r"\s+", " ".join(items)) if splits else items):
                if number:
                    fields.append([])
                if item or is_quoted:
                    fields[-1].append((item, is_quoted))
        for parts in filter(None, fields):
            value = "".join(text if quoted else _with_wildcards(text) for text, quoted in parts)
            is_pattern = value != "".join(text for text, _ in parts)
            yield from (is_pattern and self.matches(_as_pattern(parts))) or [bounded(value)]

    def _pieces(self, word: str) -> Iterator[_Piece]:
        at, quoted = 0, False
        while at < len(word):
            char, end = word[at], at + 1
            if char == '"':
                quoted = not quoted
                if quoted and word.startswith('"', end):
                    yield _Piece([""], True)
            elif char == "\\":
                end += 1
                is_escape = not quoted or word[at + 1 : end] in '$`"\\'
                if word[at + 1 : end] != "\n":
                    yield _Piece([word[at + 1 : end] if is_escape else word[at:end]], True)
            elif not quoted and word.startswith(("'", "$'"), at):
                end = end_of_quote(word, at)
                yield _Piece([_unquoted(word[at:end])], True)
            elif not quoted and word.startswith(("<(", ">("), at):
                end = end_of_quote(word, at + 1)
                yield _Piece([computed(word[at:end])], True)
            elif word.startswith(("${", "$(", "`"), at):
                end = end_of_quote(word, at)
                yield _Piece(self._substitute(word[at:end]), quoted, True)
            elif name := _NAME.match(word, at):
                end = name.end()
                yield _Piece(self._parameter(name[1]), quoted, True)
            else:
                end = plain.end() if (plain := _PLAIN.match(word, at)) else end
                yield _Piece([word[at:end]], quoted)
            at = end

    def _substitute(self, text: str) -> Sequence[str]:
        if text.startswith("${"):
            return self._parameter(text[2:-1])
        if text.startswith("$(("):
            number = self.number(text[3:-2])
            return [computed(text) if number is None else str(number)]
        return [self.output_of(text[1:-1] if text[0] == "`" else text[2:-1])]

    def _parameter(self, text: str) -> Sequence[str]:
        unknown = [computed(f"${text}" if re.fullmatch(r"\w+|.", text) else f"${{{text}}}")]
        if not (match := _BRACED.fullmatch(text)):
            return unknown
        counts, name, index, operation = match.groups()
        if name == "#":
            counts, name = "#", "@"
        if name in "@*":
            name, index = "@", name
        elif name.isdigit():
            name, index = "@", str(int(name[:4]) - 1)
        items = self._items(name, index or "0")
        if default := re.fullmatch(r"(:?)([-=+?])(.*)", operation, re.DOTALL):
            return self._default(name, items, *default.groups())
        if items is None or (counts and not is_known(*items)):
            return unknown
        is_array = index in ("@", "*")
        if counts:
            return [str(len(items) if is_array else len("".join(items)))]
        if not is_array:
            items = items or [""]
        changed = self._operate(items, operation, name, is_array) if operation else items
        if changed is None:
            return unknown
        return [" ".join(changed)] if index == "*" else changed

    def _items(self, name: str, index: str) -> Sequence[str] | None:
        items = self.shell.get(name)
        if items is None or index in ("@", "*"):
            return items
        number = self.number(index)
        if number is None or (number and not is_known(*items)):
            return None  # What is computed may stand for any number of items.
        return items[number:][:1]

    def _default(
        self, name: str, items: Sequence[str] | None, colon: str, sign: str, word: str
    ) -> Sequence[str]:
        is_inherited = items is None or not is_known(*items)
        inherited = (
            [computed(f"${{{name}{colon}{sign}{in_braces(self.text(word))}}}")]
            if is_inherited
            else []
        )
        if items is None or (is_inherited and list(items) == inherited):
            items = inherited
        elif not is_known(*items) and sign != "?":
            now, other = spelled(" ".join(items)), in_braces(self.text(word))
            items = [computed(f'$(v={now}; echo "${{v{colon}{sign}{other}}}")')]
        elif bool(any(items) if colon else items) == (sign == "+"):
            items = [self.text(word)]
        elif sign == "+":
            items = [""]
        if sign == "=":
            self.shell.set(name, items)
        return items

    def _operate(
        self, items: Sequence[str], operation: str, name: str, is_array: bool
    ) -> Sequence[str] | None:
        if not is_known(*items):
            return None
        if operation.startswith(":"):
            start, colon, size = operation[1:].partition(":")
            first, length = self.number(start), self.number(size)
            if first is None or length is None:
                return None
            first -= 1 if name == "@" and first > 0 else 0
            stop = length if colon else None
            return items[first:][:stop] if is_array else [items[0][first:][:stop]]
        with suppress(patterns.Undecided):
            return [self._changed(item, operation) for item in items]
        return None

    def _changed(self, item: str, operation: str) -> str:
        if trim := re.fullmatch(r"(##?|%%?)(.*)", operation, re.DOTALL):
            return patterns.trimmed(item, trim[1], self.pattern(trim[2]))
        if swap := re.fullmatch(r"/([/#%]?)((?:[^/\\]|\\.)*)(?:/(.*))?", operation, re.DOTALL):
            new = self.text(swap[3] or "")
            return bounded(patterns.replaced(item, swap[1], self.pattern(swap[2]), new))
        if operation in ("^^", ",,", "^", ","):
            cut = len(item) if len(operation) == 2 else 1
            return (item[:cut].upper() if "^" in operation else item[:cut].lower()) + item[cut:]
        raise patterns.Undecided


def _as_pattern(parts: Iterable[tuple[str, bool]]) -> str:
    return bounded("".join(glob.escape(text) if quoted else text for text, quoted in parts))


def _with_wildcards(text: str) -> str:
    return _WILDCARD.sub(lambda wildcard: computed(shown(wildcard[0])), text)


def _unquoted(text: str) -> str:
    if text[0] == "'":
        return text[1:-1]
    escape = r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|[abfnrtv\\'\"])"
    return re.sub(escape, lambda found: codecs.decode(found[0], "unicode_escape"), text[2:-1])


def _choices(word: str) -> Iterator[str]:
    """The words that its braces make of it, as in lib{a,b}.so and {1..3}."""
    at, groups = 0, []  # Each open brace has its own place, and those of its commas.
    while "{" in word and at < len(word):
        char, end = word[at], at + 1
        if char in "'\"`\\" or word.startswith(("${", "$("), at):
            end = end_of_quote(word, at)
        elif char == "{":
            groups.append([at])
        elif char == "," and groups:
            groups[-1].append(at)
        elif char == "}" and groups[1:]:
            groups.pop()  # It is expanded in its turn, as part of a choice.
        elif char == "}" and groups:
            cuts = [*groups.pop(), at]
            choices = [word[a + 1 : b] for a, b in pairwise(cuts)]
            if span := _RANGE.fullmatch(word[cuts[0] + 1 : at]):
                width = len(span[1]) if span[1].startswith("0") else 0
                choices = [f"{n:0{width}}" for n in range(int(span[1]), int(span[2]) + 1)]
            if span or choices[1:]:
                for choice in choices:
                    yield from _choices(word[: cuts[0]] + choice + word[end:])
                return
        at = end
    yield word
