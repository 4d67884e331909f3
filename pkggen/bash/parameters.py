"""Parameter expansion: $name, ${name%pattern}, ${name:-default} and the rest."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pkggen.bash import patterns
from pkggen.bash.patterns import Undecided
from pkggen.bash.values import bounded, computed, in_braces, is_known, spelled

if TYPE_CHECKING:
    from pkggen.bash.words import Expander

_BRACED = re.compile(r"(#(?=.))?([A-Za-z_]\w*|\d+|[@*#])(?:\[([^]]*)\])?(.*)", re.ASCII | re.DOTALL)
_DEFAULT = re.compile(r"(:?[-=+?])(.*)", re.DOTALL)
_TRIM = re.compile(r"(##?|%%?)(.*)", re.DOTALL)
_REPLACE = re.compile(r"/([/#%]?)((?:[^/\\]|\\.)*)(?:/(.*))?", re.DOTALL)


class _Parameter(NamedTuple):
    name: str  # It is @ for a function's arguments.
    subscript: str
    operation: str  # all that follows the name and the index
    is_length: bool

    @property
    def is_array(self) -> bool:
        return self.subscript in ("@", "*")


def expand_parameter(text: str, expander: "Expander") -> Sequence[str]:
    """`text` is what stands between the braces. An array gives several values, or none."""
    if (keys := re.fullmatch(r"!(\w+)\[@\]", text)) and keys[1] in expander.shell.tables:
        expander.shell.get(keys[1])  # It counts as read.
        return list(expander.shell.tables[keys[1]])
    try:
        return _expand(_parse(text), expander)
    except Undecided:
        if not _is_inherited(text, expander):
            expander.give_up()
        needs_braces = not re.fullmatch(r"\w+|.", text)
        return [computed(f"${{{text}}}" if needs_braces else f"${text}")]


def _is_inherited(text: str, expander: "Expander") -> bool:
    """Whether its value comes from outside the script alone, so that its text tells it all."""
    if len(text) == 1 and not text.isalpha():  # like $? and $$
        return True
    name = re.match(r"[A-Za-z_]\w*", text)
    if not name or re.search(r"[$`\[]|:\W*[A-Za-z_]", text):
        return False
    return expander.shell.get(name[0]) is None


def _parse(text: str) -> _Parameter:
    match = _BRACED.fullmatch(text)
    if not match or match[2] == "0":
        raise Undecided
    hash_sign, name, index, operation = match.groups()
    if name == "#":
        return _Parameter("@", "@", operation, is_length=True)
    if name in ("@", "*"):
        name, index = "@", name
    elif name.isdigit():
        name, index = "@", str(int(name[:4]) - 1)
    return _Parameter(name, index or "0", operation, is_length=bool(hash_sign))


def _expand(parameter: _Parameter, expander: "Expander") -> Sequence[str]:
    items = _items(parameter, expander)
    if default := _DEFAULT.fullmatch(parameter.operation):
        if parameter.subscript != "0" or parameter.is_length:
            expander.give_up()
        items = _with_default(parameter.name, items, default[1], default[2], expander)
        if default[1].endswith("="):
            expander.shell.set(parameter.name, items)
        return items
    if items is None:
        raise Undecided
    if (parameter.is_length or parameter.operation) and not is_known(*items):
        raise Undecided
    if parameter.is_length:
        return [str(len(items) if parameter.is_array else len("".join(items)))]
    if not (items or parameter.is_array):
        items = [""]
    if parameter.operation.startswith(":"):
        items = _slice(parameter, items, expander)
    elif parameter.operation:
        items = [_changed(item, parameter.operation, expander) for item in items]
    if parameter.subscript != "*":
        return items
    if not is_known(expander.shell.separators):
        raise Undecided
    return [expander.shell.separators[:1].join(items)]


def _items(parameter: _Parameter, expander: "Expander") -> Sequence[str] | None:
    """None if the text does not tell what the variable holds."""
    items = expander.shell.get(parameter.name)
    if table := expander.shell.tables.get(parameter.name):
        return _of_a_table(table, parameter, expander)
    if items is None or parameter.is_array:
        return items
    number = expander.number(parameter.subscript)
    if number is None or (number != 0 and not is_known(*items)):
        return None  # What is computed may stand for any number of items.
    return items[number:][:1]


def _of_a_table(
    table: Mapping[str, str], parameter: _Parameter, expander: "Expander"
) -> Sequence[str] | None:
    if parameter.is_array:
        return list(table.values())
    key = expander.text(parameter.subscript)
    if not is_known(key):
        return None
    return [table[key]] if key in table else []


def _with_default(
    name: str, items: Sequence[str] | None, operator: str, word: str, expander: "Expander"
) -> Sequence[str]:
    """`operator` is one of -, =, + and ?. After a colon, an empty variable counts as unset."""
    if items is None or not is_known(*items):
        return _with_computed_default(name, items, operator, in_braces(expander.text(word)))
    is_set = any(items) if operator.startswith(":") else bool(items)
    if operator.endswith("?") and not is_set:
        raise Undecided  # bash stops here.
    if operator.endswith("+"):
        return [expander.text(word) if is_set else ""]
    return items if is_set else [expander.text(word)]


def _with_computed_default(
    name: str, items: Sequence[str] | None, operator: str, default: str
) -> Sequence[str]:
    as_written = [computed(f"${{{name}{operator}{default}}}")]
    if items is None or list(items) == as_written:
        return as_written
    if operator.endswith("?"):
        return items
    return [computed(f'$(v={spelled(" ".join(items))}; echo "${{v{operator}{default}}}")')]


def _slice(parameter: _Parameter, items: Sequence[str], expander: "Expander") -> Sequence[str]:
    """${name:offset} and ${name:offset:length}."""
    offset, has_length, length = parameter.operation[1:].partition(":")
    start, stop = expander.number(offset), expander.number(length)
    if start is None or stop is None:
        raise Undecided
    if not has_length:
        stop = None
    if parameter.name == "@" and start > 0:
        start -= 1  # Arguments are counted from one.
    if parameter.is_array:
        return items[start:][:stop]
    return [items[0][start:][:stop]]


def _changed(item: str, operation: str, expander: "Expander") -> str:
    if trim := _TRIM.fullmatch(operation):
        return patterns.trimmed(item, trim[1], expander.pattern(trim[2]))
    if replace := _REPLACE.fullmatch(operation):
        new = expander.text(replace[3] or "")
        if "&" not in new:
            return bounded(patterns.replaced(item, replace[1], expander.pattern(replace[2]), new))
        if new != replace[3] or replace[1]:
            raise Undecided  # What a quote or a variable does to the & is not followed.
        return _with_the_match(item, expander.pattern(replace[2]), new)
    match operation:
        case "^^":
            return item.upper()
        case ",,":
            return item.lower()
        case "^":
            return item[:1].upper() + item[1:]
        case ",":
            return item[:1].lower() + item[1:]
    raise Undecided


def _with_the_match(item: str, pattern: str, new: str) -> str:
    """From bash 5.2, an & in the replacement stands for what has matched."""
    before, found, after = patterns.replaced(item, "", pattern, "\0").partition("\0")
    match = item[len(before) : len(item) - len(after)]
    return bounded(before + new.replace("&", match) + after) if found else item
