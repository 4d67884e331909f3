"""Deciding a test of bash's where the text settles it. None means that it does not."""

import glob
import operator
import re
from collections.abc import Sequence
from itertools import pairwise

from pkggen.bash import patterns
from pkggen.bash.values import is_known, spelled
from pkggen.bash.words import Expander

_NUMERIC = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}
_EQUAL = ("=", "==", "!=")
_SYNTAX = (*_EQUAL, "=~", "!", "&&", "||", "(", ")", "<", ">", "[", "]", "[[", "]]")
_IN_DOUBLE_BRACKETS = {"-a": "&&", "-o": "||"}


def is_test(word: str) -> bool:
    return word in ("[", "[[", "test") or word.startswith("((")


def decide(words: Sequence[str], expander: Expander) -> bool | str:
    """Whether a test holds. If the text does not tell, the test with its variables filled in."""
    if words[0].startswith("(("):
        number = expander.number(words[0][2:-2])
        return words[0] if number is None else bool(number)
    if words[0] == "[" and words[-1] != "]":
        return False  # bash refuses it.
    operands = _operands(words, expander)
    if {"-v", "-R", *_NUMERIC}.intersection(operands) and _names_a_variable(operands):
        expander.give_up()
    outcome = _holds(operands)
    if words[0] == "[[" and len(words) == 5 and words[2] == "=~" and is_known(*operands):
        expander.shell.forget("BASH_REMATCH")
        outcome = _is_found(words[3], operands[0])
    if outcome is not None:
        return outcome
    if "=~" in words:
        expander.shell.forget("BASH_REMATCH")
        expander.give_up()
        return " ".join(words)
    return _as_bash(operands)


def _operands(words: Sequence[str], expander: Expander) -> list[str]:
    """Expanded, and with a pattern on the right of each = sign."""
    inside = words[1:] if words[0] == "test" else words[1:-1]
    operands = []
    if words[0] == "[[":
        for before, word in pairwise(["", *inside]):
            operands.append(expander.pattern(word) if before in _EQUAL else expander.text(word))
    else:
        for before, value in pairwise(["", *expander.fields(inside)]):
            operands.append(glob.escape(value) if before in _EQUAL else value)
    return operands


def _names_a_variable(operands: Sequence[str]) -> bool:
    """`-v` and the comparisons of numbers take a name without its $."""
    return any(operand.isidentifier() for operand in operands)


def _as_bash(operands: Sequence[str]) -> str:
    words = []
    for before, operand in pairwise(["", *operands]):
        is_pattern = before in _EQUAL and any(char in operand for char in "*?[")
        if operand in _SYNTAX or is_pattern:
            words.append(operand)
        else:
            words.append(_IN_DOUBLE_BRACKETS.get(operand) or spelled(operand))
    return f"[[ {' '.join(words)} ]]"


def _holds(operands: Sequence[str]) -> bool | None:
    if "(" in operands:
        return None
    for signs, combine in ((("||", "-o"), _either), (("&&", "-a"), _both)):
        for at in range(1, len(operands)):
            if operands[at] in signs:
                return combine(_holds(operands[:at]), _holds(operands[at + 1 :]))
    if not is_known(*operands):
        return None
    match operands:
        case []:
            return False
        case ["!", *rest] if rest:
            return _opposite(_holds(rest))
        case [text] | ["-n", text]:
            return bool(text)
        case ["-z", text]:
            return not text
        case [text, "=" | "==", pattern]:
            return _matches(text, pattern)
        case [text, "!=", pattern]:
            return _opposite(_matches(text, pattern))
        case [left, sign, right] if sign in _NUMERIC and f"{left}{right}".isdecimal():
            return bool(_NUMERIC[sign](int(left[:18] or 0), int(right[:18] or 0)))
    return None


def _is_found(regex: str, text: str) -> bool | None:
    """Only for the simplest of regular expressions, which mean the same to bash and to Python."""
    if not re.fullmatch(r"\^?(?:\.\*)?[\w.-]+(?:\.\*)?\$?", regex, re.ASCII) or "\n" in text:
        return None
    return re.search(regex, text) is not None


def _matches(text: str, pattern: str) -> bool | None:
    try:
        return patterns.matches(text, pattern)
    except patterns.Undecided:
        return None


def _either(left: bool | None, right: bool | None) -> bool | None:
    if left or right:
        return True
    if left is None or right is None:
        return None
    return False


def _both(left: bool | None, right: bool | None) -> bool | None:
    if left is False or right is False:
        return False
    if left is None or right is None:
        return None
    return True


def _opposite(outcome: bool | None) -> bool | None:
    return None if outcome is None else not outcome
