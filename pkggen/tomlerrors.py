"""Finding what tomllib or msgspec refused, and saying so in TOML's words.

msgspec's own message has neither the keys of a map nor the keys that would have been right.
"""

import datetime
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from msgspec import inspect

from pkggen.errors import PkggenError, suggest
from pkggen.tomlplaces import Place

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
    "pkgname": "in a layer, the key for that is `package`",
    "pkgdesc": "in a layer, the key for that is `description`",
    "url": "in a layer, the key for that is `homepage`, or `source.url`",
    "pkgver": "the lock holds it: run `pkggen bump VERSION`",
    "pkgrel": "the lock holds it: run `pkggen bump --rebuild`",
    "sha512sums": "the lock holds them: `pkggen bump` pins each download",
}


@dataclass(frozen=True)
class _Spot:
    """A value's place, as a message names it."""

    label: str
    place: Place
    entries: tuple[str, ...] = ()  # those of lists on the way, like "patches 2"
    key: str = ""  # the dotted key since the last of them

    def __str__(self) -> str:
        return ", ".join([self.place.in_file(self.label), *self.entries])

    def below(self, name: str) -> "_Spot":
        key = f"{self.key}.{name}" if self.key else name
        return replace(self, place=self.place.of(name), key=key)

    def entry(self, index: int, *, is_table: bool) -> "_Spot":
        place = self.place.of(index)
        if not is_table:
            return replace(self, place=place, key=f"entry {index + 1} of {self.key}")
        # A layer has no name, and its line says more than its number.
        named = () if self.key == "layer" else (f"{self.key} {index + 1}",)
        return _Spot(self.label, place, (*self.entries, *named))

    @property
    def as_a_table(self) -> str:
        return f"{self}, {self.key}" if self.key else str(self)


class _UnknownKey(PkggenError):
    def __init__(self, name: str, known: Iterable[str], table: _Spot) -> None:
        where = replace(table, place=table.place.of(name)).as_a_table
        super().__init__(f'{where}: unknown key "{name}"', suggest(name, known))
        self.name, self.table = name, table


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


def describe(data: object, kind: type, label: str, place: Place) -> PkggenError | None:
    top, start = inspect.type_info(kind), _Spot(label, place)
    fault = next(_faults(data, top, start), None)
    if isinstance(fault, _UnknownKey):
        fault.fix = _belongs(fault.name, top, at_top=fault.table is start) or fault.fix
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


def _faults(value: Any, kind: inspect.Type, spot: _Spot) -> Iterator[PkggenError]:
    expected = ""
    while isinstance(kind, inspect.Metadata):
        expected = (kind.extra_json_schema or {}).get("title", expected)
        kind = kind.type
    if isinstance(kind, inspect.UnionType):
        choices = [choice for choice in kind.types if not isinstance(choice, inspect.NoneType)]
        fitting = [choice for choice in choices if _shape(choice)[0] is type(value)]
        yield from _faults(value, (fitting or choices)[0], spot)
    elif isinstance(kind, inspect.LiteralType):
        if value not in kind.values:
            yield _wrong(value, " or ".join(map(json.dumps, kind.values)), spot)
    elif isinstance(kind, inspect.AnyType):
        return
    elif spot.key == "layer" and isinstance(value, dict):
        yield PkggenError(f"{spot}: [layer] is a single table", "write [[layer]]")
    elif type(value) is not _shape(kind)[0]:
        yield _wrong(value, _shape(kind)[1], spot)
    elif isinstance(kind, inspect.StrType) and not re.search(kind.pattern or "", value):
        yield _wrong(value, expected, spot)
    elif isinstance(kind, inspect.IntType) and kind.ge is not None and value < kind.ge:
        yield _wrong(value, f"{kind.ge} or more", spot)
    else:
        yield from _inner_faults(value, kind, spot)


def _inner_faults(value: Any, kind: inspect.Type, spot: _Spot) -> Iterator[PkggenError]:
    if isinstance(kind, inspect.StructType):
        yield from _key_faults(value, kind, spot)
        for field in kind.fields:
            if field.name in value:
                yield from _faults(value[field.name], field.type, spot.below(field.name))
    elif isinstance(kind, inspect.DictType):
        for name, item in value.items():
            below = spot.below(name)
            yield from _faults(name, kind.key_type, replace(below, key=f"a key of {spot.key}"))
            yield from _faults(item, kind.value_type, below)
    elif isinstance(kind, inspect.VarTupleType | inspect.ListType):
        for index, item in enumerate(value):
            entry = spot.entry(index, is_table=isinstance(item, dict))
            yield from _faults(item, kind.item_type, entry)


def _key_faults(value: Any, kind: inspect.StructType, spot: _Spot) -> Iterator[PkggenError]:
    fields = {field.name: field for field in kind.fields}
    for name in value:
        if name not in fields:
            yield _UnknownKey(name, fields, spot)
    for name, field in fields.items():
        if field.required and name not in value:
            yield PkggenError(f'{spot.as_a_table}: the key "{name}" is missing', "add it")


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
    if isinstance(kind, inspect.LiteralType):
        return type(kind.values[0]), "one of its words"
    return _SHAPES.get(type(kind), (object, "something else"))


def _wrong(value: object, expected: str, spot: _Spot) -> PkggenError:
    shown = json.dumps(value, default=str, ensure_ascii=False)
    shown = re.sub(r"(?<=://)[^/\s]*@", "...@", shown)  # This hides a password.
    shown = shown if len(shown) <= 70 else f"{shown[:67]}..."
    return PkggenError(f"{spot}: {spot.key or 'this'} is {shown}", f"it must be {expected}")
