"""Deciding a test of bash's where the text settles it. None means that it does not."""

import glob
import operator
from collections.abc import Sequence

from pkggen.bash import patterns
from pkggen.bash.values import is_known, spelled
from pkggen.bash.words import Expander

_NUMERIC = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")}
_EQUAL = ("=", "==", "!=")
_SYNTAX = (*_EQUAL, "=~", "!", "&&", "||", "(", ")", "<", ">", "[", "]", "[[", "]]")


def is_test(word: str) -> bool:
    return word in ("[", "[[", "test") or word.startswith("((")


def decide(words: Sequence[str], expander: Expander) -> bool | str:
    """Whether a test holds. If the text does not tell, the test with its variables filled in."""
    if words[0].startswith("(("):
        number = expander.number(words[0][2:-2])
        return words[0] if number is None else bool(number)
    inside = words[1:] if words[0] == "test" else words[1:-1]
    if words[0] == "[[":
        pairs = zip(words, inside, strict=False)
        operands = [(expander.pattern if b in _EQUAL else expander.text)(w) for b, w in pairs]
    else:
        values = expander.fields(inside)
        pairs = zip(["", *values], values, strict=False)
        operands = [glob.escape(value) if before in _EQUAL else value for before, value in pairs]
    outcome = _test(operands)
    if outcome is not None:
        return outcome
    if "=~" in words:
        return " ".join(words)
    pairs = zip(["", *operands], operands, strict=False)
    filled = (
        word if word in _SYNTAX or (before in _EQUAL and {*word} & {*"*?["}) else spelled(word)
        for before, word in pairs
    )
    text = " ".join({"-a": "&&", "-o": "||"}.get(word, word) for word in filled)
    return f"[[ {text} ]]"


def _test(operands: Sequence[str]) -> bool | None:
    if "(" in operands:
        return None
    for signs, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        for at in (at for at, word in enumerate(operands) if word in signs and at):
            sides = _test(operands[:at]), _test(operands[at + 1 :])
            return decisive if decisive in sides else None if None in sides else not decisive
    if not is_known(*operands):
        return None
    match operands:
        case []:
            return False
        case ["!", *rest] if rest:
            return None if (outcome := _test(rest)) is None else not outcome
        case [text] | ["-n", text]:
            return bool(text)
        case ["-z", text]:
            return not text
        case [text, "=" | "==" | "!=" as sign, pattern]:
            try:
                return patterns.matches(text, pattern) != (sign == "!=")
            except patterns.Undecided:
                return None
        case [left, sign, right] if sign in _NUMERIC and f"{left}{right}".isdecimal():
            return bool(_NUMERIC[sign](int(left[:18] or 0), int(right[:18] or 0)))
    return None
