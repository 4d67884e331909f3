"""Writing control files in which text stays text."""

import re
from collections.abc import Iterable, Mapping


def literal(text: str) -> str:
    """Out of the reach of dpkg's ${variables}, where ${} stands for a dollar."""
    return text.replace("${", "${}{")


def folded(first: str, paragraphs: Iterable[str]) -> str:
    """A value of several lines. A dot is an empty line, so a line of dots takes one more."""
    text = "\n\n".join(paragraph.rstrip("\n") for paragraph in paragraphs)
    lines = (f" {line}." if re.fullmatch(r"\.*", line) else f" {line}" for line in text.split("\n"))
    return "\n".join([first, *lines]) if text else first


def listed(items: Iterable[str]) -> str:
    """One to a line, for clean diffs."""
    return "".join(f"\n {item}," for item in dict.fromkeys(items))


def stanzas(*each: Mapping[str, str | None]) -> str:
    return "\n".join(
        "".join(
            f"{name}:{'' if value.startswith(chr(10)) else ' '}{value}\n"
            for name, value in fields.items()
            if value
        )
        for fields in each
    )
