"""Merging layers: lists append, tables merge, scalars replace."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from pkggen.recipe.document import Origin, ParsedLayer
from pkggen.recipe.keys.layer import Layer
from pkggen.recipe.placeholders import fill
from pkggen.tomlfile import decode

_ABOUT_THE_LAYER = {"when", "why", "recipe", "remove"}
# A later entry that shares one of these values with an earlier one amends it.
_AMENDABLE = {"patches", "known_fixes", "sources", "components"}
_IDENTITY = ("name", "recipe", "file", "url", "git", "checkout")


class Entry(NamedTuple):
    value: Any
    origin: Origin


@dataclass(frozen=True)
class Scope:
    """The layers that hold for one variant, run or package, merged."""

    keys: Layer
    entries: Mapping[str, tuple[Entry, ...]]  # by dotted key; a scalar has one entry
    idle: frozenset[str]  # a warning for each `remove` entry that found nothing

    def origins(self, key: str) -> list[Origin]:
        """Where each entry of a list was set, in the list's order."""
        return [entry.origin for entry in self.entries.get(key, ())]

    def origin(self, key: str, value: object = None) -> Origin | None:
        """Where a dotted key was last set, or where `value` joined that list."""
        entries = reversed(self.entries.get(key, ()))
        return next((e.origin for e in entries if value is None or e.value == value), None)


def merge(layers: Iterable[ParsedLayer], placeholders: Mapping[str, str]) -> Scope:
    flat: dict[str, Entry | dict[object, Entry]] = {}
    idle = set()
    for layer in layers:
        values = layer.values
        if layer.has_placeholders:
            values = fill(values, placeholders, layer.origin)
            # What a placeholder brought in has to pass the same checks.
            decode(values, Layer, str(layer.origin))
        for key, names in flatten(values.get("remove", {})):
            for name in names:
                if not _remove(flat, key, name):
                    idle.add(f'{layer.origin}: there is no "{name}" in {key} to remove')
        settings = {key: value for key, value in values.items() if key not in _ABOUT_THE_LAYER}
        for key, value in flatten(settings):
            if isinstance(value, list):
                entries = flat.setdefault(key, {})
                assert isinstance(entries, dict)
                for item in value:
                    _append(entries, key, Entry(item, layer.origin))
            else:
                flat[key] = Entry(value, layer.origin)
    return Scope(
        msgspec.convert(_nested(flat), Layer),
        {k: tuple(v.values()) if isinstance(v, dict) else (v,) for k, v in flat.items()},
        frozenset(idle),
    )


def flatten(table: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    """Dotted keys. `source` stays whole, since a url and a git tag do not mix."""
    for key, value in table.items():
        if isinstance(value, dict) and prefix + key != "source" and prefix.count(".") < 2:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _nested(flat: Mapping[str, Entry | dict[object, Entry]]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for key, held in flat.items():
        # Only the last part, a key of the user's own map, may hold a dot.
        *path, last = key.split(".", 2)
        table = root
        for part in path:
            table = table.setdefault(part, {})
        table[last] = [e.value for e in held.values()] if isinstance(held, dict) else held.value
    return root


def _append(entries: dict[object, Entry], key: str, new: Entry) -> None:
    if key.endswith("flags"):
        # Flags may repeat: --copt -O2 --copt -g.
        entries[object()] = new
    elif key not in _AMENDABLE:
        entries.setdefault(repr(new.value), new)
    else:
        for slot, old in entries.items():
            same = {k: new.value[k] == old.value.get(k) for k in _IDENTITY if k in new.value}
            if any(same.values()):
                moved = not all(same.get(k, True) for k in ("file", "url", "git", "checkout"))
                kept = {} if moved else old.value
                entries[slot] = Entry(kept | new.value, new.origin)
                return
        entries[object()] = new


def _remove(flat: dict[str, Entry | dict[object, Entry]], key: str, name: str) -> bool:
    entries = flat.get(key)
    if not isinstance(entries, dict):
        return flat.pop(f"{key}.{name}", None) is not None
    slots = [slot for slot, entry in entries.items() if name in _names(entry.value)]
    for slot in slots:
        del entries[slot]
    return bool(slots)


def _names(value: object) -> list[object]:
    """What an entry can be removed by."""
    if isinstance(value, dict):
        return [value.get(key) for key in (*_IDENTITY, "find")]
    return [value, re.split(r"[<>=]|: ", str(value))[0]]
