"""Writing bash in which text stays text. All of it works in bash 3.2."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, count

WIDTH = 80
WRAP = 96  # for lists of short words, which need no line each

_BARE = re.compile(r"[\w@%+=:,./-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_CLOSES_ITS_QUOTES = re.compile(r"""\s*#.*|(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")*""")
# A function has its own arguments and variables, and fails if its last && or ! list does.
_NEEDS_A_FUNCTION = re.compile(
    r"\b(?:return|local|declare|typeset|shift|set|source|eval|FUNCNAME)\b|\$\{?[\d@*#]"
    r"|&&|(?:^|\s)[!.]\s"
)
# What outlasts a script: a folder, a variable, a function or a setting of the shell.
_LEAVES_A_TRACE = re.compile(
    r"(?m)(?:^|[;|&({]|\b(?:if|then|do|else|while|until|builtin|command)\s)\s*"
    r"(?:\w+(?:\[.*\])?\+?=|[\w-]+\s*\(\)|(?:cd|pushd|popd|export|unset|readonly|function|exit|exec"
    r"|trap|shopt|umask|ulimit|for|select|read|mapfile|readarray|let|getopts|printf -v)\b)"
    r"|\(\(|\$\{\w+:?="
)
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}


def quote(text: str) -> str:
    """One word on one line, with no more quoting than it needs."""
    if _BARE.fullmatch(text):
        return text
    if _CONTROL.search(text):
        escaped = re.sub(r"['\\]", r"\\\g<0>", text)
        escaped = _CONTROL.sub(lambda m: _ESCAPES.get(m[0], f"\\{ord(m[0]):03o}"), escaped)
        return f"$'{escaped}'"
    if re.search(r"['$`\\]", text):
        return f'"{escape(text)}"'
    return f"'{text}'"


def expand(text: str, variables: Mapping[str, str]) -> str:
    """Like `quote`, but naming a variable wherever its value, a version, stands in the text."""
    values = sorted(variables, key=lambda name: -len(variables[name]))
    pattern = "|".join(f"(?P<{name}>{re.escape(variables[name])})" for name in values)
    word, end = "", 0
    for match in re.finditer(rf"(?<![\d.])(?:{pattern})(?!\.?\d)", text):
        follows = re.match(r"[\w\[]", text[match.end() :])
        name = f"${{{match.lastgroup}}}" if follows else f"${match.lastgroup}"
        word, end = word + escape(text[end : match.start()]) + name, match.end()
    return f'"{word}{escape(text[end:])}"' if end else quote(text)


def under(variable: str, word: str) -> str:
    """The quoted `word` as a path below $variable."""
    if word.startswith('"'):
        return f'"${variable}/{word[1:]}'
    return f'"${variable}/{word}"' if _BARE.fullmatch(word) else f'"${variable}"/{word}'


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", text)


def identifiers(texts: Iterable[str], form: Callable[[str], str] = identifier) -> dict[str, str]:
    """A different one for each text, though a.b and a-b would both be a_b."""
    found: dict[str, str] = {}
    for text in dict.fromkeys(texts):
        found[text] = unused(form(text), found.values())
    return found


def unused(name: str, taken: Collection[str]) -> str:
    """The name itself, or else the first of NAME_2, NAME_3, ... that is free."""
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def comment(text: str) -> list[str]:
    lines = (_CONTROL.sub(" ", line).rstrip() for line in text.strip().splitlines())
    return [f"# {line}".rstrip() for line in lines]


def array(assignment: str, words: Sequence[str]) -> list[str]:
    """`assignment` is like "flags+=". A long list goes one to a line."""
    line = f"{assignment}({' '.join(_elements(words))})"
    if len(line) <= WIDTH - 2:
        return [line]
    return [f"{assignment}(", *indent(_elements(words)), ")"]


def filled_array(assignment: str, words: Sequence[str]) -> list[str]:
    """With as many words to a line as fit, and no line at all for no words."""
    return _hanging(assignment, rows(_elements(words), WRAP - len(assignment) - 2))


def tall_array(assignment: str, words: Sequence[str]) -> list[str]:
    """With one word to a line, and no line at all for no words."""
    return _hanging(assignment, _elements(words))


def _hanging(assignment: str, lines: Sequence[str]) -> list[str]:
    text = f"\n{' ' * len(assignment)} ".join(lines)
    return f"{assignment}({text})".split("\n") if lines else []


def _elements(words: Sequence[str]) -> list[str]:
    """In an array an unquoted comma looks like a mistake, as does an = outside an option."""
    elements = []
    for word in words:
        looks_wrong = _BARE.fullmatch(word) and re.search(",|^[^-].*=", word)
        elements.append(f"'{word}'" if looks_wrong else word)
    return elements


def rows(words: Iterable[str], width: int) -> list[str]:
    """As many words to a row as fit. A word may have spaces, so textwrap will not do."""
    found: list[str] = []
    for word in words:
        if found and len(f"{found[-1]} {word}") <= width:
            found[-1] += f" {word}"
        else:
            found.append(word)
    return found


def command(start: str, words: Sequence[str]) -> list[str]:
    line = " ".join([start, *words])
    if len(line) <= WIDTH - 2:
        return [line]
    return [f"{start} \\", *(f"  {word} \\" for word in words[:-1]), f"  {words[-1]}"]


def indent(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def paragraphs(*groups: Sequence[str]) -> list[str]:
    """The groups that have lines, with an empty line between them."""
    lines: list[str] = []
    for group in groups:
        if lines and group:
            lines.append("")
        lines += group
    return lines


def function(name: str, body: Sequence[str], about: str = "") -> str:
    return "\n".join([*comment(about), f"{name}() {{", *indent(body or [":"]), "}"])


def script_function(name: str, script: str, *, subshell: bool) -> str:
    """A whole script as a function, with its opening comment above it."""
    head, body = _head_and_body(script)
    opening, closing = "()" if subshell else "{}"
    if can_indent(body):
        body = indent(body)
    return "\n".join([*head, f"{name}() {opening}", *body, closing])


def inlined(script: str) -> list[str] | None:
    """A script's lines, if they surely do the same where they stand as in a function."""
    head, body = _head_and_body(script)
    if _NEEDS_A_FUNCTION.search("\n".join(body)) or not can_indent(body):
        return None
    return [*head, *body]


def is_self_contained(script: str) -> bool:
    """Whether it surely leaves the shell as it found it, and so needs no subshell."""
    code = (line for line in script.splitlines() if not line.lstrip().startswith("#"))
    return not _LEAVES_A_TRACE.search("\n".join(code))


def _head_and_body(script: str) -> tuple[list[str], list[str]]:
    lines = re.sub(r"\A#!.*", "", script).strip("\n").split("\n")
    start = next((n for n, line in enumerate(lines) if not line.startswith("#")), len(lines))
    head, body = lines[:start], "\n".join(lines[start:]).strip("\n").split("\n")
    if all(not line.strip() or line.lstrip().startswith("#") for line in body):
        body = [*filter(None, body), ":"]
    return head, body


def can_indent(lines: Sequence[str]) -> bool:
    """Indenting changes a heredoc, a string that spans lines, and a word that does."""
    for line in lines:
        if re.search(r"(?<!<)<<(?!<)|\S\\$", line):
            return False
        if not _CLOSES_ITS_QUOTES.fullmatch(f"{line} "):
            return False
    return True


def escape(text: str) -> str:
    """For between double quotes."""
    return re.sub(r'["$`\\]', r"\\\g<0>", text)


def may_need_extglob(script: str) -> bool:
    """Whether it may have a pattern like !(a), which bash parses only with that option on."""
    if not re.search(r"[?*+@!]\(", script):
        return False
    harmless = r"""(?m)\[\[ .* \]\]|(^|\s)#.*|'[^'\n]*'|"[^"$\n]*"|\$\{[^}\n]*\}"""
    return bool(re.search(r"[?*+@!]\(", re.sub(harmless, "", script)))
