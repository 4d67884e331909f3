"""Cutting bash into words, operators and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_BLANK = re.compile(r"(?:[ \t]|\\\n)+")
_OPERATOR = re.compile(
    r"\n|;;&?|;&|&&|\|\||\|&|&>>?|\d?(?:<<<|<<-?|>>|>\||[<>]&|[<>](?!\())|[;&|()]"
)
_PLAIN = re.compile(r"""[^ \t\n;&|()<>'"`$\\]+""")
_ANSI = re.compile(r"\$'(?:[^'\\]|\\.)*'", re.DOTALL)
_CLOSERS = {"$(": ")", "${": "}", '"': '"', "`": "`", "(": ")"}


@dataclass(frozen=True)
class Token:
    kind: Literal["word", "operator", "comment", "heredoc"]
    text: str  # The text is as written, with its quotes.
    line: int
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens(text: str) -> Iterator[Token]:
    """Any text will do: a quote that is never closed runs to the end."""
    at, line, previous = 0, 1, ""
    delimiters: list[str] = []
    while at < len(text):
        token, end = _token(text, at, line)
        if token:
            yield token
            if token.kind == "word" and previous.lstrip("0123456789") in ("<<", "<<-"):
                delimiters.append(re.sub(r"""['"\\]""", "", token.text))
            previous = token.text
        while previous == "\n" and delimiters:
            closing = re.compile(rf"^\t*{re.escape(delimiters.pop(0))}(?:\n|\Z)", re.MULTILINE)
            start, end = end, found.end() if (found := closing.search(text, end)) else len(text)
            yield Token("heredoc", text[start:end], line, start)
        at, line = end, line + text.count("\n", at, end)


def _token(text: str, at: int, line: int) -> tuple[Token | None, int]:
    if blank := _BLANK.match(text, at):
        return None, blank.end()
    if text[at] == "#":
        end = _find(text, "\n", at)
        return Token("comment", text[at:end], line, at), end
    if text.startswith("((", at):
        end = end_of_quote(text, at)
    elif operator := _OPERATOR.match(text, at):
        return Token("operator", operator[0], line, at), operator.end()
    else:
        end = _end_of_word(text, at)
    return Token("word", text[at:end], line, at), end


def _end_of_word(text: str, at: int) -> int:
    while at < len(text):
        if plain := _PLAIN.match(text, at):
            at = plain.end()
            if plain[0][-1] in "@?*+!" and text.startswith("(", at):  # a pattern like @(a|b)
                at = end_of_quote(text, at)
        elif text.startswith(("<(", ">("), at):
            at = end_of_quote(text, at + 1)
        elif text[at] in "'\"`$\\":
            at = end_of_quote(text, at)
        else:
            break
    return at


def end_of_quote(text: str, at: int) -> int:
    """Just past the quote, escape, bracket or substitution that starts at `at`."""
    waiting: list[str] = []
    while at < len(text):
        inside, char, pair = waiting[-1] if waiting else "", text[at], text[at : at + 2]
        at += 1
        if char == "\\":
            at += 1
        elif char == inside:
            waiting.pop()
        elif pair in ("$(", "${"):
            waiting.append(_CLOSERS[pair])
            at += 1
        elif char in '"`' or (char == "(" and inside in ("", ")")):
            waiting.append(_CLOSERS[char])
        elif inside != '"' and pair == "$'":
            at = ansi.end() if (ansi := _ANSI.match(text, at - 1)) else len(text)
        elif inside != '"' and char == "'":
            at = _find(text, "'", at) + 1
        if not waiting:
            break
    return min(at, len(text))


def _find(text: str, char: str, start: int) -> int:
    return found if (found := text.find(char, start)) >= 0 else len(text)
