"""Merging layers, each key by its own rule."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from pkggen.errors import unknown
from pkggen.plan.origin import Origin, Origins
from pkggen.plan.relation import Relation
from pkggen.recipe.document import ParsedLayer
from pkggen.recipe.keys.layer import Layer
from pkggen.recipe.keys.rules import rule_of
from pkggen.schema import Level, Merge

Key = tuple[str, ...]  # like ("bazel", "flags")

# A later entry that shares one of these values with an earlier one amends it.
_PLACES = ("file", "url", "git", "checkout")
_IDENTITY = ("name", "recipe", *_PLACES)
_ABOUT_THE_LAYER = ("when", "why", "recipe", "remove")


class Entry(NamedTuple):
    value: Any
    origin: Origin


@dataclass(frozen=True)
class Holding:
    """A layer that holds for some of the splits and runs that are being merged."""

    layer: ParsedLayer  # with its placeholders filled
    cases: frozenset[tuple[str, str]]  # each a split and a run


class Loss(NamedTuple):
    """A value that a later layer replaced or removed."""

    key: Key
    entry: Entry
    to: Origin
    is_removed: bool


class Rivalry(NamedTuple):
    """Two layers that give a key different values, each for a case that the other is not for."""

    level: Level | None
    key: str
    loser: Origin
    winner: Origin


@dataclass(frozen=True)
class Scope:
    """The layers that hold for one variant, run or package, merged."""

    keys: Layer
    entries: Mapping[str, tuple[Entry, ...]]  # by dotted key; a single value has one entry
    levels: Mapping[str, Level | None]  # of the same keys
    idle: frozenset[str]  # a warning for each `remove` entry that found nothing
    rivalries: tuple[Rivalry, ...]
    losses: tuple[Loss, ...]  # in the order that they came about
    layers: frozenset[Origin]  # where each of them is written

    def origins(self, key: str) -> list[Origin]:
        """Where each entry of a list was set, in the list's order."""
        return [entry.origin for entry in self.entries.get(key, ())]

    def origin(self, key: str, value: object = None) -> Origin | None:
        """Where a dotted key was last set, or where `value` joined that list."""
        entries = reversed(self.entries.get(key, ()))
        return next((e.origin for e in entries if value is None or e.value == value), None)

    def origins_at(self, level: Level) -> Origins:
        held = {key: self.entries[key] for key in self.entries if self.levels[key] is level}
        return Origins(
            {key: entries[-1].origin for key, entries in held.items() if entries},
            {(key, e.value): e.origin for key in held for e in held[key] if type(e.value) is str},
        )


@dataclass
class _List:
    entries: dict[object, Entry] = field(default_factory=dict)
    slots: dict[tuple[str, object], object] = field(default_factory=dict)  # by an identity


_Merged = dict[Key, Entry | _List]


def merge(layers: Iterable[Holding]) -> Scope:
    merged: _Merged = {}
    cases: dict[Key, frozenset[tuple[str, str]]] = {}  # of the layer that last gave each value
    losses: list[Loss] = []
    idle, rivalries, origins = set(), [], set()
    for holding in layers:
        layer = holding.layer
        origins.add(layer.origin)
        for key, name in removals(layer.values.get("remove", {})):
            origin, gone = layer.origin_of("remove", *key), _remove(merged, key, name)
            losses += (Loss(*each, origin, is_removed=True) for each in gone or ())
            if gone is None:
                idle.add(f'{origin}: there is no "{name}" in {".".join(key)} to remove')
        for key, value in leaves(layer.values):
            rule, old = rule_of(key), merged.get(key)
            if rule.merge is not Merge.REPLACE:
                held = merged[key] = old if isinstance(old, _List) else _List()
                for index, item in enumerate(value):
                    _add(held, rule.merge, Entry(item, layer.origin_of(*key, index)), key)
                continue
            new = merged[key] = Entry(value, layer.origin_of(*key))
            if isinstance(old, Entry) and old.value != value:
                losses.append(Loss(key, old, new.origin, is_removed=False))
                if cases[key] - holding.cases and holding.cases - cases[key]:
                    rivalries.append(Rivalry(rule.level, ".".join(key), old.origin, new.origin))
            cases[key] = holding.cases
    return Scope(
        msgspec.convert(_nested(merged), Layer),
        {".".join(key): _entries(held) for key, held in merged.items()},
        {".".join(key): rule_of(key).level for key in merged},
        frozenset(idle),
        tuple(rivalries),
        tuple(losses),
        frozenset(origins),
    )


def leaves(table: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Each list and single value, however many tables down."""
    for name, value in table.items():
        key = (*above, name)
        if not above and name in _ABOUT_THE_LAYER:
            continue
        if rule_of(key).merge is Merge.BY_KEY:
            yield from leaves(value, key)
        else:
            yield key, value


def _entries(held: Entry | _List) -> tuple[Entry, ...]:
    return tuple(held.entries.values()) if isinstance(held, _List) else (held,)


def _nested(merged: _Merged) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for (*path, last), held in merged.items():
        table = root
        for name in path:
            table = table.setdefault(name, {})
        table[last] = [e.value for e in _entries(held)] if isinstance(held, _List) else held.value
    return root


def _add(held: _List, rule: Merge, new: Entry, key: Key) -> None:
    if rule is Merge.REPEAT:
        held.entries[object()] = new
    elif rule is Merge.AMEND:
        _amend(held, new, key)
    elif key[0] == "steps" and isinstance(new.value, dict):
        _insert_step(held, new, key)
    else:
        held.entries.setdefault(repr(new.value), new)


def _amend(held: _List, new: Entry, key: Key) -> None:
    identities = [(name, new.value[name]) for name in _IDENTITY if name in new.value]
    slots = [held.slots.get(identity) for identity in identities]
    if key == ("sources",) and "name" in new.value:
        # Steps reach a source by its name, so one repository may serve under two.
        name = new.value["name"]
        found = {slot: held.entries[slot].value for slot in slots if slot in held.entries}
        slots = [slot for slot, old in found.items() if old.get("name", name) == name]
    if replaced := new.value.get("replaces"):
        slots += (slot for slot, entry in held.entries.items() if replaced in names_of(entry.value))
    slot = next((slot for slot in slots if slot in held.entries), object())
    old = held.entries[slot].value if slot in held.entries else {}
    # An entry that comes from another place keeps only its position.
    moved = any(old.get(name) != value for name, value in identities if name in _PLACES)
    held.entries[slot] = Entry(new.value if moved else old | new.value, new.origin)
    if replaced:
        held.slots = {
            identity: other for identity, other in held.slots.items() if other is not slot
        }
    held.slots |= dict.fromkeys(identities, slot)


def _insert_step(held: _List, new: Entry, key: Key) -> None:
    file, before = new.value["file"], new.value["before"]
    steps = [entry for entry in held.entries.values() if entry.value != file]
    files = [step.value for step in steps]
    if before not in files:
        raise unknown("step", before, files, f"{new.origin}, {'.'.join(key)}, before")
    steps.insert(files.index(before), Entry(file, new.origin))
    held.entries = {repr(step.value): step for step in steps}


def removals(remove: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, str]]:
    for name, inside in remove.items():
        if isinstance(inside, dict):
            yield from removals(inside, (*above, name))
        else:
            yield from (((*above, name), entry) for entry in inside)


def _remove(merged: _Merged, key: Key, name: str) -> list[tuple[Key, Entry]] | None:
    """Drop an entry of a list, or a key of a table, and give what went. None if there was none."""
    held = merged.get(key)
    if isinstance(held, _List):
        slots = [slot for slot, entry in held.entries.items() if name in names_of(entry.value)]
        if slots:
            return [(key, held.entries.pop(slot)) for slot in slots]
    if key == ("known_fixes",):
        return _remove_applied_fix(merged, name)
    if below := [other for other in merged if other[: len(key) + 1] == (*key, name)]:
        return [(other, entry) for other in below for entry in _entries(merged.pop(other))]
    return None


def _remove_applied_fix(merged: _Merged, name: str) -> list[tuple[Key, Entry]] | None:
    """A known fix becomes a patch once the recipe has an address for it, and is still declined."""
    patches = [entry.value for entry in _entries(merged.get(("patches",), _List()))]
    is_fix = any(patch.get("file") == name and "url" in patch for patch in patches)
    return _remove(merged, ("patches",), name) if is_fix else None


def names_of(value: object) -> list[object]:
    """What an entry can be removed by."""
    if isinstance(value, dict):
        return [value.get(key) for key in (*_IDENTITY, "find", "pattern")]
    return [value, Relation.parse(str(value)).name]
