"""Finding the value that msgspec refused, and saying so in TOML's words.

msgspec's own message has neither the keys of a map nor the keys that would have been right.
"""

import datetime
import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import inspect

from pkggen.errors import PkggenError, unknown

_SHAPES: dict[type[inspect.Type], tuple[type, str]] = {
    inspect.StrType: (str, "a string in quotes"),
    inspect.IntType: (int, "a whole number"),
    inspect.BoolType: (bool, "true or false"),
    inspect.DateType: (datetime.date, "a date like 2024-05-31"),
    inspect.VarTupleType: (list, "a list in [brackets]"),
    inspect.ListType: (list, "a list in [brackets]"),
    inspect.DictType: (dict, "a table"),
    inspect.StructType: (dict, "a table"),
}


def describe(data: object, kind: type, label: str) -> PkggenError | None:
    return next(_faults(data, inspect.type_info(kind), label, ""), None)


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
        if name in fields:
            continue
        error = unknown("key", name, fields, place)
        if "layer" in fields and name in _keys_of(fields["layer"].type):
            error.fix = "it is a key of a layer: put it below a [[layer]] line"
        yield error
    for name, field in fields.items():
        if field.required and name not in value:
            yield PkggenError(f'{place}: the key "{name}" is missing', "add it")


def _keys_of(kind: inspect.Type) -> list[str]:
    if isinstance(kind, inspect.Metadata):
        return _keys_of(kind.type)
    if isinstance(kind, inspect.VarTupleType):
        return _keys_of(kind.item_type)
    return [field.name for field in getattr(kind, "fields", ())]


def _shape(kind: inspect.Type) -> tuple[Any, str]:
    if isinstance(kind, inspect.Metadata):
        return _shape(kind.type)
    return _SHAPES.get(type(kind), (object, "something else"))


def _wrong(value: object, expected: str, place: str, key: str) -> PkggenError:
    shown = json.dumps(value, default=str, ensure_ascii=False)
    shown = re.sub(r"(?<=://)[^/\s]*@", "...@", shown)  # a password
    shown = shown if len(shown) <= 70 else f"{shown[:67]}..."
    return PkggenError(f"{place}: {key or 'this'} is {shown}", f"it must be {expected}")
