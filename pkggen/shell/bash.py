"""Writing bash in which text stays text. All of it works in bash 3.2."""

import re
from collections.abc import Iterable, Mapping, Sequence

WIDTH = 80

_BARE = re.compile(r"[\w@%+=:,./-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_CLOSES_ITS_QUOTES = re.compile(r"""\s*#.*|(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*""")
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}


def quote(text: str) -> str:
    """One word on one line, with no more quoting than it needs."""
    if _BARE.fullmatch(text):
        return text
    if _CONTROL.search(text):
        escaped = re.sub(r"['\\]", r"\\\g<0>", text)
        escaped = _CONTROL.sub(lambda m: _ESCAPES.get(m[0], f"\\{ord(m[0]):03o}"), escaped)
        return f"$'{escaped}'"
    return f'"{_escape(text)}"' if re.search(r"['$`\\]", text) else f"'{text}'"


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Like `quote`, but naming a variable wherever its value, a version, stands in the text."""
    values = sorted(variables, key=lambda name: -len(variables[name]))
    pattern = "|".join(f"(?P<{name}>{re.escape(variables[name])})" for name in values)
    word, end = "", 0
    for match in re.finditer(rf"(?<![\d.])(?:{pattern})(?!\.?\d)", text):
        follows = re.match(r"[\w\[]", text[match.end() :])
        name = f"${{{match.lastgroup}}}" if follows else f"${match.lastgroup}"
        word, end = word + _escape(text[end : match.start()]) + name, match.end()
    return f'"{word}{_escape(text[end:])}"' if end else quote(text)


def under(variable: str, word: str) -> str:
    """The quoted `word` as a path below $variable."""
    if word.startswith('"'):
        return f'"${variable}/{word[1:]}'
    return f'"${variable}/{word}"' if _BARE.fullmatch(word) else f'"${variable}"/{word}'


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", text)


def comment(text: str) -> list[str]:
    lines = (_CONTROL.sub(" ", line).rstrip() for line in text.strip().splitlines())
    return [f"# {line}".rstrip() for line in lines]


def array(assignment: str, words: Sequence[str], *, tall: bool = False) -> list[str]:
    """`assignment` is like "depends+=". A long list goes one to a line, for clean diffs."""
    # In an array an unquoted comma or = looks like a mistake, to shellcheck too.
    words = [f"'{w}'" if _BARE.fullmatch(w) and re.search("[,=]", w) else w for w in words]
    line = f"{assignment}({' '.join(words)})"
    if len(line) <= WIDTH - 2 and not tall:
        return [line]
    return [f"{assignment}(", *indent(words), ")"]


def command(start: str, words: Sequence[str]) -> list[str]:
    line = " ".join([start, *words])
    if len(line) <= WIDTH - 2:
        return [line]
    return [f"{start} \\", *(f"  {word} \\" for word in words[:-1]), f"  {words[-1]}"]


def indent(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def paragraphs(*groups: Sequence[str]) -> list[str]:
    """The groups that have lines, with an empty line between them."""
    return [line for group in groups if group for line in ("", *group)][1:]


def function(name: str, body: Sequence[str], about: str = "") -> str:
    return "\n".join([*comment(about), f"{name}() {{", *indent(body or [":"]), "}"])


def script_function(name: str, script: str, *, subshell: bool) -> str:
    """A whole script as a function, with its opening comment above it."""
    lines = re.sub(r"\A#!.*", "", script).strip("\n").split("\n")
    start = next((n for n, line in enumerate(lines) if not line.startswith("#")), len(lines))
    head, body = lines[:start], "\n".join(lines[start:]).strip("\n").split("\n")
    if all(not line.strip() or line.lstrip().startswith("#") for line in body):
        body = [*filter(None, body), ":"]
    opening, closing = "()" if subshell else "{}"
    body = indent(body) if _can_indent(body) else body
    return "\n".join([*head, f"{name}() {opening}", *body, closing])


def _can_indent(lines: Sequence[str]) -> bool:
    """Indenting changes a heredoc, a string that spans lines, and a word that does."""
    for line in lines:
        if re.search(r"(?<!<)<<(?!<)|\S\\$", line):
            return False
        if not _CLOSES_ITS_QUOTES.fullmatch(f"{line} "):
            return False
    return True


def _escape(text: str) -> str:
    return re.sub(r'["$`\\]', r"\\\g<0>", text)
