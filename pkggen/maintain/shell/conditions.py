"""Deciding a test of bash's where the text settles it. None means that it does not."""

import operator
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from pkggen.maintain.shell.words import UNKNOWN, Variables, text_of

_NUMERIC = {"-eq": operator.eq, "-ne": operator.ne, "-gt": operator.gt, "-lt": operator.lt}
_ARITHMETIC = {"==": "-eq", "!=": "-ne", ">": "-gt", "<": "-lt"}
_SUM = re.compile(r"\(\( *\$?(\w+) *(?:(==|!=|<|>) *(\d+) *)?\)\)", re.ASCII)


def decide(words: Sequence[str], variables: Variables) -> bool | None:
    """Whether a command succeeds, given its words as they are written."""
    if arithmetic := _SUM.fullmatch(words[0]):
        name, sign, number = arithmetic.groups()
        return _test([text_of(f"${name}", variables), _ARITHMETIC[sign or "!="], number or "0"])
    if words[0] in ("[", "[[", "test"):
        operands = words[1:] if words[0] == "test" else words[1:-1]
        return _test([text_of(word, variables) for word in operands])
    return {"true": True, ":": True, "false": False}.get(text_of(words[0], variables))


def negated(outcome: bool | None) -> bool | None:
    return None if outcome is None else not outcome


def _test(operands: Sequence[str]) -> bool | None:
    if any(UNKNOWN in operand for operand in operands):
        return None
    match operands:
        case ["!", *rest]:
            return negated(_test(rest))
        case [text] | ["-n", text]:
            return bool(text)
        case ["-z", text]:
            return not text
        case [text, "=" | "==" | "!=" as sign, pattern]:
            return fnmatchcase(text, pattern) != (sign == "!=")
        case [left, sign, right] if sign in _NUMERIC and left.isdecimal() and right.isdecimal():
            return bool(_NUMERIC[sign](int(left), int(right)))
    return None
