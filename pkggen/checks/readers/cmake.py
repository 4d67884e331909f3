"""The commands that CMake would come to on Linux, found without running it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

# "likely" is behind conditions that hold, as far as this file and its variables tell.
Reach = Literal["always", "likely", "maybe"]
Variables = dict[str, str]  # One that is not in it, or has a $, is not known.
Truth = bool | None

ON_LINUX: Variables = {
    **dict.fromkeys(("UNIX", "LINUX"), "1"),
    **dict.fromkeys(("WIN32", "MSVC", "MINGW", "CYGWIN", "APPLE", "ANDROID", "EMSCRIPTEN"), ""),
    "CMAKE_SYSTEM_NAME": "Linux",
}
_TOKEN = re.compile(
    r"""(?P<comment> \#\[(?P<depth>=*)\[.*?\](?P=depth)\] | \#[^\n]* )
      | \[(?P<width>=*)\[ (?P<bracketed>.*?) \](?P=width)\]
      | "(?P<quoted>(?:[^"\\]|\\.)*+)"
      | (?P<plain> [()] | (?:[^\s()"\#\\]|\\.)++ )""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\$\{([\w.+/-]+)\}")
_IS_FALSE = re.compile(r"(?i)|0|off|no|false|n|ignore|(.*-)?notfound")
_IS_TRUE = re.compile(r"(?i)[1-9]\d*|on|yes|true|y")
_LOOPS, _DEFINITIONS = ("foreach", "while"), ("function", "macro")
_MAX_CONDITION = 100  # words
_MAX_VALUE = 4000  # characters, so that a variable that doubles itself cannot fill the memory


@dataclass(frozen=True)
class Command:
    name: str  # in lower case
    written: tuple[str, ...]
    words: tuple[str, ...]  # with the variables that are known filled in
    reach: Reach


@dataclass
class _Block:
    runs: Truth  # of the present branch
    has_run: Truth = False  # whether an earlier branch has


def commands(text: str, variables: Variables) -> Iterator[Command]:
    """Those in functions and macros are left out. `variables` follows what they set."""
    blocks: list[_Block] = []
    may_have_returned = False
    for name, written in _statements(text):
        words = tuple(_expanded(word, variables) for word in written)
        if _enters_or_leaves(blocks, name, words, variables):
            continue
        runs = _all([block.runs for block in blocks])
        if runs is False:
            continue
        if name == "return" and runs:
            return
        may_have_returned |= name == "return"
        is_plain = not (blocks or may_have_returned)
        yield Command(name, written, words, "always" if is_plain else "likely" if runs else "maybe")
        _assign(name, words, variables, is_sure=bool(runs))


def _statements(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    name, depth = "", 0
    words: list[str] = []
    for token in _TOKEN.finditer(text):
        if token["comment"]:
            continue
        word = token["plain"] or token["quoted"] or token["bracketed"] or ""
        depth += token["plain"] == "("
        if depth == 0:
            name, words = word.lower(), []
            continue
        words.append(word)
        depth -= token["plain"] == ")"
        if depth == 0:
            yield name, tuple(words[1:-1])


def _expanded(word: str, variables: Variables) -> str:
    return _VARIABLE.sub(lambda found: variables.get(found[1], found[0]), word)


def _enters_or_leaves(
    blocks: list[_Block], name: str, words: Sequence[str], variables: Variables
) -> bool:
    if name == "if":
        blocks.append(_Block(_holds(words, variables)))
    elif name in (*_LOOPS, *_DEFINITIONS):
        blocks.append(_Block(None if name in _LOOPS else False))
    elif name in ("elseif", "else") and blocks:
        block = blocks[-1]
        block.has_run = _any([block.has_run, block.runs])
        block.runs = _all([_not(block.has_run), name == "else" or _holds(words, variables)])
    elif name.startswith("end") and name.removeprefix("end") in ("if", *_LOOPS, *_DEFINITIONS):
        del blocks[-1:]
    else:
        return False
    return True


def _holds(words: Sequence[str], variables: Variables) -> Truth:
    if "(" in words or len(words) > _MAX_CONDITION:
        return None
    for operator, join in (("OR", _any), ("AND", _all)):
        if operator in words:
            at = words.index(operator)
            return join([_holds(words[:at], variables), _holds(words[at + 1 :], variables)])
    match words:
        case ["NOT", *rest]:
            return _not(_holds(rest, variables))
        case ["TARGET", _]:  # It guards against being read twice.
            return False
        case [left, "STREQUAL", right] if "$" not in variables.get(left, "$") + right:
            return variables[left] == variables.get(right, right)
        case [word] if "$" not in variables.get(word, "$"):
            return not _IS_FALSE.fullmatch(variables[word])
        case [word] if _IS_TRUE.fullmatch(word) or _IS_FALSE.fullmatch(word):
            return not _IS_FALSE.fullmatch(word)
    return None


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _all(truths: Sequence[Truth]) -> Truth:
    return False if False in truths else None if None in truths else True


def _any(truths: Sequence[Truth]) -> Truth:
    return _not(_all([_not(truth) for truth in truths]))


def _assign(name: str, words: Sequence[str], variables: Variables, *, is_sure: bool) -> None:
    value = None
    match [name, *words]:
        case ["option", variable, _, *default]:
            value = variables.get(variable, default[0] if default else "OFF")
        case ["set", variable, *values] if "CACHE" in values:
            value = variables.get(variable, ";".join(values[: values.index("CACHE")]))
        case ["set", variable, *values]:
            value = ";".join(values)
        case ["get_filename_component", variable, path, "PATH" | "DIRECTORY"]:
            value = posixpath.dirname(path)
        case ["get_filename_component", variable, path, "ABSOLUTE" | "REALPATH"]:
            value = posixpath.normpath(path)
    # Any other command may set each variable that it names.
    for word in words if value is None else words[:1]:
        variables.pop(word, None)
    if is_sure and value is not None and "$" not in value and len(value) < _MAX_VALUE:
        variables[words[0]] = value
