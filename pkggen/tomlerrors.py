"""Finding what tomllib or msgspec refused, and saying so in TOML's words.

msgspec's own message has neither the keys of a map nor the keys that would have been right.
"""

import datetime
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import inspect

from pkggen.errors import PkggenError, suggest

_SHAPES: dict[type[inspect.Type], tuple[type, str]] = {
    inspect.StrType: (str, "a string in quotes"),
    inspect.IntType: (int, "a whole number"),
    inspect.BoolType: (bool, "true or false"),
    inspect.DateType: (datetime.date, "a date like 2024-05-31"),
    inspect.VarTupleType: (list, "a list in [brackets]"),
    inspect.ListType: (list, "a list in [brackets]"),
    inspect.DictType: (dict, "a table"),
}
# In TOML, a line that is added at the end of a file joins the last table.
MOVE_TO_TOP = "it is a key of the whole file: move it above the first [table] or [[layer]] line"
# A packager types these keys from habit.
_OF_A_PKGBUILD = {
    "pkgname": "a layer's key for that is `package`",
    "pkgdesc": "a layer's key for that is `description`",
    "url": "a layer's key for that is `homepage`, or `source.url`",
    "pkgver": "the lock holds it: run `pkggen bump VERSION`",
    "pkgrel": "the lock holds it: run `pkggen bump --rebuild`",
    "sha512sums": "the lock holds them: `pkggen bump` pins each download",
}


class _UnknownKey(PkggenError):
    def __init__(self, name: str, known: Iterable[str], place: str) -> None:
        super().__init__(f'{place}: unknown key "{name}"', suggest(name, known))
        self.name, self.place = name, place


def describe_syntax(text: str, error: Exception, label: str) -> PkggenError:
    reason = "tables nest too deeply" if isinstance(error, RecursionError) else str(error)
    fix = "correct the syntax there"
    if "\0" in text:
        fix = "save it as UTF-8: it holds NUL bytes, as UTF-16 and UTF-32 do"
    elif at := re.search(r"at line (\d+), column (\d+)", reason):
        line = text.split("\n")[int(at[1]) - 1]
        char = line[int(at[2]) - 1 :][:1]
        if not char.isascii():
            # Pasted from a web page, it looks like the space or quote that belongs there.
            fix = f"retype it: that is U+{ord(char):04X} {unicodedata.name(char, '')}".strip()
        elif not char and line.count("{") > line.count("}"):
            fix = "a { table } must stay on one line"
        elif line.startswith(("```", "=======")):
            fix = "delete that line"
    return PkggenError(f"{label}: is not TOML: {reason}", fix)


def describe(data: object, kind: type, label: str) -> PkggenError | None:
    top = inspect.type_info(kind)
    fault = next(_faults(data, top, label, ""), None)
    if isinstance(fault, _UnknownKey):
        fault.fix = _belongs(fault.name, top, at_top=fault.place == label) or fault.fix
    return fault


def _belongs(name: str, top: inspect.Type, *, at_top: bool) -> str:
    """Where a recipe's key goes, if it is only in the wrong place."""
    fields = _fields_of(top)
    if "layer" not in fields:
        return ""
    if at_top and name in _fields_of(fields["layer"]):
        return "it is a key of a layer: put it below a [[layer]] line"
    if name in fields and name != "name":
        return MOVE_TO_TOP
    return _OF_A_PKGBUILD.get(name, "")


def _faults(value: Any, kind: inspect.Type, place: str, key: str) -> Iterator[PkggenError]:
    """`place` is the file and the list entries on the way; `key` the dotted key since then."""
    expected = ""
    while isinstance(kind, inspect.Metadata):
        expected = (kind.extra_json_schema or {}).get("title", expected)
        kind = kind.type
    if isinstance(kind, inspect.UnionType):
        choices = [choice for choice in kind.types if not isinstance(choice, inspect.NoneType)]
        fitting = [choice for choice in choices if _shape(choice)[0] is type(value)]
        yield from _faults(value, (fitting or choices)[0], place, key)
    elif isinstance(kind, inspect.LiteralType):
        if value not in kind.values:
            yield _wrong(value, " or ".join(map(json.dumps, kind.values)), place, key)
    elif isinstance(kind, inspect.AnyType):
        return
    elif key == "layer" and isinstance(value, dict):
        yield PkggenError(f"{place}: [layer] is a single table", "write [[layer]]")
    elif type(value) is not _shape(kind)[0]:
        yield _wrong(value, _shape(kind)[1], place, key)
    elif isinstance(kind, inspect.StrType) and not re.search(kind.pattern or "", value):
        yield _wrong(value, expected, place, key)
    elif isinstance(kind, inspect.IntType) and kind.ge is not None and value < kind.ge:
        yield _wrong(value, f"{kind.ge} or more", place, key)
    else:
        yield from _inner_faults(value, kind, place, key)


def _inner_faults(value: Any, kind: inspect.Type, place: str, key: str) -> Iterator[PkggenError]:
    dot = f"{key}." if key else ""
    if isinstance(kind, inspect.StructType):
        yield from _key_faults(value, kind, f"{place}, {key}" if key else place)
        for field in kind.fields:
            if field.name in value:
                yield from _faults(value[field.name], field.type, place, dot + field.name)
    elif isinstance(kind, inspect.DictType):
        for name, item in value.items():
            yield from _faults(name, kind.key_type, place, f"a key of {key}")
            yield from _faults(item, kind.value_type, place, dot + name)
    elif isinstance(kind, inspect.VarTupleType | inspect.ListType):
        for number, item in enumerate(value, 1):
            if isinstance(item, dict):
                yield from _faults(item, kind.item_type, f"{place}, {key} {number}", "")
            else:
                yield from _faults(item, kind.item_type, place, f"entry {number} of {key}")


def _key_faults(value: Any, kind: inspect.StructType, place: str) -> Iterator[PkggenError]:
    fields = {field.name: field for field in kind.fields}
    for name in value:
        if name not in fields:
            yield _UnknownKey(name, fields, place)
    for name, field in fields.items():
        if field.required and name not in value:
            yield PkggenError(f'{place}: the key "{name}" is missing', "add it")


def _fields_of(kind: inspect.Type) -> dict[str, inspect.Type]:
    """The fields of a table, or of each table in a list."""
    if isinstance(kind, inspect.Metadata):
        return _fields_of(kind.type)
    if isinstance(kind, inspect.VarTupleType):
        return _fields_of(kind.item_type)
    return {field.name: field.type for field in getattr(kind, "fields", ())}


def _shape(kind: inspect.Type) -> tuple[Any, str]:
    if isinstance(kind, inspect.Metadata):
        return _shape(kind.type)
    if isinstance(kind, inspect.StructType):
        return dict, f"a table, like {{ {kind.fields[0].name} = ... }}"
    return _SHAPES.get(type(kind), (object, "something else"))


def _wrong(value: object, expected: str, place: str, key: str) -> PkggenError:
    shown = json.dumps(value, default=str, ensure_ascii=False)
    shown = re.sub(r"(?<=://)[^/\s]*@", "...@", shown)  # This hides a password.
    shown = shown if len(shown) <= 70 else f"{shown[:67]}..."
    return PkggenError(f"{place}: {key or 'this'} is {shown}", f"it must be {expected}")
