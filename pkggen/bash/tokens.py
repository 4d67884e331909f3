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
_BEFORE_A_COMMAND = ("\n", ";", ";;", "&&", "||", "|", "(", ")", "{", "then", "else", "do")
_NEED_NO_SEMICOLON = (";", ";;", "&", "&&", "||", "|", "(", "{")
_ENDS = {"(": ")", "case": "esac"}
_MAX_DEPTH = 50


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
    return _tokens(text, 0, depth=0)


def _tokens(text: str, at: int, depth: int) -> Iterator[Token]:
    """`depth` is how many $( ) are open."""
    line, previous = 1, ""
    delimiters: list[str] = []  # of the here-documents that start on the next line
    while at < len(text):
        token, end = _token(text, at, line, depth)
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


def one_line(text: str) -> str:
    """Without comments and line breaks, but for those in a here-document or in quotes."""
    line, last, end = "", "{", 0
    in_array, is_after_keyword = False, False
    for token in tokens(text):
        if token.kind == "comment":
            continue
        if token.text == "\n":
            if not (in_array or last in _NEED_NO_SEMICOLON or is_after_keyword):
                line, last = f"{line};", ";"
            continue
        if token.kind == "heredoc":
            line += "\n"
        elif line and token.start > end:
            line += " "
        if token.text in ("(", ")"):
            in_array = token.text == "(" and last.endswith("=")
        is_after_keyword = token.text in ("then", "else", "do") and last == ";"
        line, last, end = line + token.text, token.text, token.end
    return line.removesuffix(";") if last == ";" else line


def opens_heredoc(operator: str) -> bool:
    return operator.lstrip("0123456789") in ("<<", "<<-")


def _end_of_heredoc(text: str, start: int, delimiter: str) -> int:
    last_line = re.compile(rf"^\t*{re.escape(delimiter)}(?:\n|\Z)", re.MULTILINE)
    found = last_line.search(text, start)
    return found.end() if found else len(text)


def _token(text: str, at: int, line: int, depth: int) -> tuple[Token | None, int]:
    """The token that starts here, or None for blanks, and where the next one starts."""
    if blank := _BLANK.match(text, at):
        return None, blank.end()
    if text[at] == "#":
        end = _find(text, "\n", at)
        return Token("comment", text[at:end], line, at), end
    if text.startswith("((", at):
        end = end_of_quote(text, at, depth)
    elif operator := _OPERATOR.match(text, at):
        return Token("operator", operator[0], line, at), operator.end()
    else:
        end = _end_of_word(text, at, depth)
    return Token("word", text[at:end], line, at), end


def _end_of_word(text: str, at: int, depth: int) -> int:
    while at < len(text):
        if plain := _PLAIN.match(text, at):
            at = plain.end()
            if plain[0][-1] in "@?*+!" and text.startswith("(", at):  # a pattern like @(a|b)
                at = end_of_quote(text, at, depth)
        elif text.startswith(("<(", ">("), at):
            at = end_of_commands(text, at + 2, depth)
        elif text[at] in "'\"`$\\":
            at = end_of_quote(text, at, depth)
        else:
            break
    return at


def end_of_quote(text: str, at: int, depth: int = 0) -> int:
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
        elif pair == "$(" and not text.startswith("((", at):
            at = end_of_commands(text, at + 1, depth)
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


def end_of_commands(text: str, at: int, depth: int = 0) -> int:
    """Just past the ) that closes commands, which may hold comments, here-documents and `case`."""
    if depth >= _MAX_DEPTH:
        return len(text)
    opened: list[str] = []  # brackets, and each `case`, whose patterns end with a ) too
    previous = "\n"
    for token in _tokens(text, at, depth + 1):
        starts_a_command = previous in _BEFORE_A_COMMAND
        if token.text == "(" or (token.text == "case" and starts_a_command):
            opened.append(token.text)
        elif token.text == ")" and not opened:
            return token.end
        elif opened and token.text == _ENDS[opened[-1]]:
            opened.pop()
        previous = token.text
    return len(text)


def _find(text: str, char: str, start: int) -> int:
    """Where the character next stands, or else the end of the text."""
    found = text.find(char, start)
    return found if found >= 0 else len(text)
