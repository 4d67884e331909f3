"""Expanding a word as bash would, as far as the text alone tells."""

import codecs
import glob
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pkggen.bash.arithmetic import evaluate
from pkggen.bash.braces import expand_braces
from pkggen.bash.parameters import expand_parameter
from pkggen.bash.shell import BLANKS, Shell
from pkggen.bash.tokens import end_of_commands, end_of_quote
from pkggen.bash.values import (
    MAX_WORDS,
    at_most,
    bounded,
    computed,
    is_known,
    shown,
    spelled,
    unquoted,
)

_NAME = re.compile(r"\$([A-Za-z_]\w*|[\d@*#?$!-])", re.ASCII)
_PLAIN = re.compile(r"""[^"'\\$`<>]+""")
_HOME = re.compile(r"~[\w+-]*(?=/|$)")
_WILDCARD = re.compile(r"[@?*+!]\([^)]*\)|[*?]|\[[^]/]+\]")
_ADDRESS = re.compile(r"[\w.+:-]+://")
_ANSI_ESCAPE = re.compile(
    r"\\(?:[0-3]?[0-7]{1,2}|u[0-9a-cA-C][0-9a-fA-F]{3}|x[0-9a-fA-F]{2}|[abeEfnrtv\\'\"])"
)


class _Piece(NamedTuple):
    """What a stretch of text, a quote or an expansion in a word gives."""

    items: Sequence[str]  # There are several, or none, for "${array[@]}".
    is_quoted: bool
    is_expansion: bool = False


class _Part(NamedTuple):
    """A part of one argument. Wildcards count only where it was not quoted."""

    text: str
    is_quoted: bool


@dataclass(frozen=True)
class Expander:
    shell: Shell
    output_of: Callable[[str], str]  # gives the value of $(COMMAND)
    matches: Callable[[str], list[str]]  # gives the files that a pattern surely names, or none
    give_up: Callable[[], None]  # is told when a value is left as text that names variables

    def fields(self, words: Iterable[str]) -> list[str]:
        """The arguments that the words give."""
        fields = at_most(self._fields(words))
        if len(fields) == MAX_WORDS:
            self.give_up()
        return fields

    def text(self, word: str) -> str:
        """A word where bash does not split it, as in an assignment."""
        return bounded("".join(" ".join(piece.items) for piece in self._pieces(word)))

    def pattern(self, word: str) -> str:
        """A word as a pattern, in which whatever is quoted stands for itself."""
        return _as_pattern(_Part(" ".join(p.items), p.is_quoted) for p in self._pieces(word))

    def number(self, expression: str) -> int | None:
        number = evaluate(self.text(expression), self.shell)
        if number is None:
            self.give_up()
        return number

    def _fields(self, words: Iterable[str]) -> Iterator[str]:
        for word in words:
            for choice in expand_braces(word):
                for parts in self._split(choice):
                    yield from self._with_wildcards_expanded(parts)

    def _split(self, word: str) -> list[list[_Part]]:
        """An expansion that is not quoted ends an argument at each blank."""
        fields: list[list[_Part]] = [[]]
        for items, is_quoted, is_expansion in self._pieces(word):
            if is_expansion and not is_quoted:
                items = self._at_blanks(items)
            for number, item in enumerate(items):
                if number > 0:
                    fields.append([])
                if item or is_quoted:
                    fields[-1].append(_Part(item, is_quoted))
        return [parts for parts in fields if parts]

    def _at_blanks(self, items: Sequence[str]) -> Sequence[str]:
        separators = self.shell.separators
        if separators == BLANKS:
            return re.split(f"[{BLANKS}]+", unquoted(" ".join(items)))
        if is_known(separators) and not set(separators) & set("".join(items)):
            return [unquoted(item) for item in items]
        self.give_up()
        return [unquoted(computed(f"$(echo {spelled(' '.join(items))})"))]

    def _with_wildcards_expanded(self, parts: Sequence[_Part]) -> list[str]:
        plain = "".join(part.text for part in parts)
        if _ADDRESS.match(plain):  # No file has such a name, so bash leaves its ? as it is.
            return [bounded(plain)]
        value = "".join(map(_with_wildcards_computed, parts))
        has_wildcards = value != plain
        if has_wildcards and (files := self.matches(_as_pattern(parts))):
            return files
        return [bounded(value)]

    def _pieces(self, word: str) -> Iterator[_Piece]:
        at, is_quoted = 0, False
        while at < len(word):
            if word[at] == '"':
                is_quoted = not is_quoted
                at += 1
                if is_quoted and word.startswith('"', at):
                    yield _Piece([""], is_quoted=True)
            elif word.startswith("\\\n", at):
                at += 2
            elif word.startswith('$"', at) and not is_quoted:  # a text to be translated
                at += 1
            else:
                piece, at = self._piece(word, at, is_quoted)
                yield piece

    def _piece(self, word: str, at: int, is_quoted: bool) -> tuple[_Piece, int]:
        """The piece that starts here, and where it ends."""
        if at == 0 and (home := _HOME.match(word)):
            return _Piece([computed(home[0])], is_quoted=True), home.end()
        if word[at] == "\\":
            char = word[at + 1 : at + 2]
            is_escape = not is_quoted or char in '$`"\\'
            return _Piece([char if is_escape else f"\\{char}"], is_quoted=True), at + 2
        if not is_quoted and word.startswith(("'", "$'"), at):
            end = end_of_quote(word, at)
            return _Piece([_without_quotes(word[at:end])], is_quoted=True), end
        if not is_quoted and word.startswith(("<(", ">("), at):
            end = end_of_commands(word, at + 2)
            self.output_of(word[at + 2 : end - 1])
            self.give_up()
            return _Piece([computed(word[at:end])], is_quoted=True), end
        if word.startswith(("${", "$(", "`"), at):
            end = end_of_quote(word, at)
            return _Piece(self._substitute(word[at:end]), is_quoted, is_expansion=True), end
        if name := _NAME.match(word, at):
            return _Piece(expand_parameter(name[1], self), is_quoted, is_expansion=True), name.end()
        plain = _PLAIN.match(word, at)
        end = plain.end() if plain else at + 1
        return _Piece([word[at:end]], is_quoted), end

    def _substitute(self, text: str) -> Sequence[str]:
        if text.startswith("${"):
            return expand_parameter(text[2:-1], self)
        if text.startswith("$(("):
            number = self.number(text[3:-2])
            return [computed(text) if number is None else str(number)]
        if text.startswith("`"):
            return [self.output_of(text[1:-1])]
        return [self.output_of(text[2:-1])]


def _as_pattern(parts: Iterable[_Part]) -> str:
    return bounded("".join(glob.escape(text) if is_quoted else text for text, is_quoted in parts))


def _with_wildcards_computed(part: _Part) -> str:
    if part.is_quoted:
        return part.text
    return _WILDCARD.sub(lambda wildcard: computed(shown(wildcard[0])), part.text)


def _without_quotes(text: str) -> str:
    """What '…' or $'…' gives."""
    if text.startswith("'"):
        return text[1:-1]
    return _ANSI_ESCAPE.sub(_unescaped, text[2:-1])


def _unescaped(escape: re.Match[str]) -> str:
    if escape[0] in ("\\e", "\\E"):
        return "\x1b"
    return codecs.decode(escape[0], "unicode_escape")
