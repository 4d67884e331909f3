"""Writing Ruby in which text stays text, in the style that `brew style` asks for."""

import re
from collections.abc import Mapping, Sequence
from itertools import count

from pkggen.bash.writing import indent

# Homebrew's limit is 118, and a line that may need wrapping is indented by 8 at most.
_WIDTH = 110

_INTERPOLATION = r"#(?=[{$@])"
_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]"
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}
_WORD = re.compile(r'"((?:[\w@%+=:,./-]|#\{[\w.]+(?:\("[\w+.-]+"\))?\})+)"', re.ASCII)


def escape(text: str) -> str:
    """For the inside of double quotes."""
    return re.sub(rf'["\\\n\t]|{_INTERPOLATION}|{_UNPRINTABLE}', _escaped, text)


def string(text: str) -> str:
    escaped = escape(text)
    only_quotes = '"' in text and "'" not in text and escaped.replace('\\"', '"') == text
    return f"'{text}'" if only_quotes else f'"{escaped}"'


def with_version(text: str, version: str) -> str:
    """Like `string`, but reading the formula's version wherever it stands in the text."""
    parts = re.split(rf"(?<![\d.]){re.escape(version)}(?!\.?\d)", text)
    if parts == ["", ""]:
        return "version.to_s"
    return '"' + "#{version}".join(map(escape, parts)) + '"' if parts[1:] else string(text)


def heredoc(text: str, language: str) -> str:
    """It must end its line. The text gains a final newline if need be."""
    lines = text.removesuffix("\n").split("\n")
    taken = {line.strip() for line in lines}
    tag = next(tag for n in count() if (tag := f"{language}{n or ''}") not in taken)
    flush = any(line[:1].strip() for line in lines)
    opening = tag
    if not flush or re.search(rf"{_UNPRINTABLE}|[ \t]$", text, re.MULTILINE):
        # Ruby would take these for indentation or line ends, and editors would trim them.
        special = rf"\\|{_INTERPOLATION}|{_UNPRINTABLE}|^[ \t]|[ \t]$"
        lines = [re.sub(special, _escaped, line) for line in lines]
    elif re.search(rf"\\|{_INTERPOLATION}", text):
        opening = f"'{tag}'"
    return "\n".join([f"<<~{opening}", *indent(lines), tag])


def array(strings: Sequence[str]) -> str:
    """String literals, one to a line; as %w where none of them needs its quotes."""
    words = [match[1] for item in strings if (match := _WORD.fullmatch(item))]
    if len(words) < len(strings):
        return "\n".join(["[", *indent(f"{item}," for item in strings), "]"])
    kind = "W" if any("#" in word for word in words) else "w"
    return "\n".join([f"%{kind}[", *indent(words), "]"])


def table(pairs: Mapping[str, str]) -> list[str]:
    """The lines of a hash with symbols for keys, its values in a column."""
    width = max(map(len, pairs)) + 1
    return [f"{key + ':':{width}} {value}," for key, value in pairs.items()]


def fits(line: str) -> bool:
    return len(line) <= _WIDTH


def _escaped(match: re.Match[str]) -> str:
    char = match[0]
    return f"\\{char}" if char in '"\\#' else _ESCAPES.get(char, f"\\u{ord(char):04X}")
