"""Merging layers: lists append, tables merge, scalars replace."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from pkggen.recipe.document import Origin, ParsedLayer
from pkggen.recipe.keys.layer import Layer

# A later entry that shares one of these values with an earlier one amends it.
_AMENDABLE = {"patches", "known_fixes", "sources", "components"}
_PLACES = ("file", "url", "git", "checkout")
_IDENTITY = ("name", "recipe", *_PLACES)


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


class _List:
    def __init__(self) -> None:
        self.entries: dict[object, Entry] = {}
        self.slots: dict[tuple[str, object], object] = {}  # an amendable entry's, by identity


_Flat = dict[str, Entry | _List]


def merge(layers: Iterable[ParsedLayer], placeholders: Mapping[str, str]) -> Scope:
    flat: _Flat = {}
    idle = set()
    for layer in layers:
        origin = layer.origin
        removals, values = layer.filled(placeholders)
        for key, names in removals:
            for name in names:
                # A known fix becomes a patch once the recipe has an address for it.
                also = key == "known_fixes" and _remove_fix(flat, name)
                if not (_remove(flat, key, name) or also):
                    idle.add(f'{origin}: there is no "{name}" in {key} to remove')
        for key, value in values:
            if isinstance(value, list):
                held = flat.get(key) or flat.setdefault(key, _List())
                assert isinstance(held, _List)
                for item in value:
                    _append(held, key, Entry(item, origin))
            else:
                flat[key] = Entry(value, origin)
    entries = {
        k: tuple(v.entries.values()) if isinstance(v, _List) else (v,) for k, v in flat.items()
    }
    return Scope(msgspec.convert(_nested(flat), Layer), entries, frozenset(idle))


def _nested(flat: _Flat) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for key, held in flat.items():
        # Only the last part, a key of the user's own map, may hold a dot.
        *path, last = key.split(".", 2)
        table = root
        for part in path:
            table = table.setdefault(part, {})
        table[last] = (
            [e.value for e in held.entries.values()] if isinstance(held, _List) else held.value
        )
    return root


def _append(held: _List, key: str, new: Entry) -> None:
    if key.endswith("flags"):
        # Flags may repeat: --copt -O2 --copt -g.
        held.entries[object()] = new
    elif key in _AMENDABLE:
        _amend(held, new)
    else:
        held.entries.setdefault(repr(new.value), new)


def _amend(held: _List, new: Entry) -> None:
    identities = [(name, new.value[name]) for name in _IDENTITY if name in new.value]
    slots = (held.slots.get(identity) for identity in identities)
    slot = next((slot for slot in slots if slot in held.entries), object())
    old = held.entries[slot].value if slot in held.entries else {}
    # An entry that comes from another place keeps only its position.
    moved = any(old.get(name) != value for name, value in identities if name in _PLACES)
    held.entries[slot] = Entry(new.value if moved else old | new.value, new.origin)
    held.slots |= dict.fromkeys(identities, slot)


def _remove(flat: _Flat, key: str, name: str) -> bool:
    held = flat.get(key)
    if not isinstance(held, _List):
        return flat.pop(f"{key}.{name}", None) is not None
    slots = [slot for slot, entry in held.entries.items() if name in _names(entry.value)]
    for slot in slots:
        del held.entries[slot]
    return bool(slots)


def _remove_fix(flat: _Flat, name: str) -> bool:
    held = flat.get("patches")
    patches = [entry.value for entry in held.entries.values()] if isinstance(held, _List) else []
    is_fix = any(patch.get("file") == name and "url" in patch for patch in patches)
    return is_fix and _remove(flat, "patches", name)


def _names(value: object) -> list[object]:
    """What an entry can be removed by."""
    if isinstance(value, dict):
        return [value.get(key) for key in (*_IDENTITY, "find", "pattern")]
    return [value, relation_name(str(value))]


def relation_name(entry: str) -> str:
    """The package in "name>=1.2" or "name: what it adds"."""
    return re.split(r"[<>=]|: ", entry)[0]
