"""A recipe's relations in dpkg's syntax."""

import re

_NAME = r"[a-z0-9][a-z0-9+.-]+"
_VERSION = r"(?:[0-9]+:)?[0-9](?:[A-Za-z0-9.+~-]*[A-Za-z0-9.+~])?"
_TERMS = r"!?[a-z][a-z0-9.-]*(?: !?[a-z][a-z0-9.-]*)*"
_PACKAGE = rf"{_NAME}(?::(?:any|native))?"
_SHORT = re.compile(rf"({_PACKAGE})([<>]=?|=)({_VERSION})")
_ONE = rf"{_PACKAGE}(?: \((?:<<|<=|=|>=|>>) {_VERSION}\))?(?: \[{_TERMS}\])?(?: <{_TERMS}>)*"


def spelt(text: str) -> str:
    """The other targets' name>=1.2 becomes name (>= 1.2). dpkg's own spelling stays."""
    if short := _SHORT.fullmatch(text):
        operator = {"<": "<<", ">": ">>"}.get(short[2], short[2])
        return f"{short[1]} ({operator} {short[3]})"
    return text


def suggested(optdepend: str) -> str:
    """Suggests has no place for what the package adds."""
    return spelt(optdepend.partition(": ")[0])


def is_name(text: str) -> bool:
    return bool(re.fullmatch(_NAME, text))


def is_relation(text: str, *, alternatives: bool) -> bool:
    parts = text.split(" | ") if alternatives else [text]
    return all(re.fullmatch(_ONE, part) for part in parts)


def is_provision(text: str) -> bool:
    return bool(re.fullmatch(rf"{_NAME}(?: \(= {_VERSION}\))?", text))
