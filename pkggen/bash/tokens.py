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
    delimiters: list[str] = []  # of the here-documents that start on the next line
    while at < len(text):
        token, end = _token(text, at, line)
        if token:
            yield token
            if token.kind == "word" and opens_heredoc(previous):
                delimiters.append(re.sub(r"""['"\\]""", "", token.text))
            previous = token.text
        while previous == "\n" and delimiters:
            start, end = end, _end_of_heredoc(text, end, delimiters.pop(0))
            yield Token("heredoc", text[start:end], line, start)
        line += text.count("\n", at, end)
        at = end


def opens_heredoc(operator: str) -> bool:
    return operator.lstrip("0123456789") in ("<<", "<<-")


def _end_of_heredoc(text: str, start: int, delimiter: str) -> int:
    last_line = re.compile(rf"^\t*{re.escape(delimiter)}(?:\n|\Z)", re.MULTILINE)
    found = last_line.search(text, start)
    return found.end() if found else len(text)


def _token(text: str, at: int, line: int) -> tuple[Token | None, int]:
    """The token that starts here, or None for blanks, and where the next one starts."""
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
    closers: list[str] = []  # of all that is open, with the innermost last
    while at < len(text):
        closer = closers[-1] if closers else ""
        char, pair = text[at], text[at : at + 2]
        at += 1
        if char == "\\":
            at += 1
        elif char == closer:
            closers.pop()
        elif pair in ("$(", "${"):
            closers.append(_CLOSERS[pair])
            at += 1
        elif char in '"`' or (char == "(" and closer in ("", ")")):
            closers.append(_CLOSERS[char])
        elif closer != '"' and pair == "$'":
            ansi = _ANSI.match(text, at - 1)
            at = ansi.end() if ansi else len(text)
        elif closer != '"' and char == "'":
            at = _find(text, "'", at) + 1
        if not closers:
            break
    return min(at, len(text))


def _find(text: str, char: str, start: int) -> int:
    """Where the character next stands, or else the end of the text."""
    found = text.find(char, start)
    return found if found >= 0 else len(text)
