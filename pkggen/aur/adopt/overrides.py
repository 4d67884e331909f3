"""The keys that give a run the environment, the edits and the Bazel arguments that were read."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from pkggen.aur.adopt.selection import Cell, alike, shared_start
from pkggen.editing.toml_text import literal
from pkggen.plan.actions import Bazel, Edit, WheelScript
from pkggen.plan.variant import Run

Keys = dict[str, Any]  # A key may be dotted.


def amendment(ours: Sequence[str], wanted: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to keep of a list, and what to append then. A removal takes every like entry."""
    if list(ours) == list(wanted):
        return list(ours), []
    left = iter(ours)
    kept = list(takewhile(lambda entry: entry in left and ours.count(entry) == 1, wanted))
    return kept, list(wanted[len(kept) :])


def list_keys(
    key: str, lists: Mapping[Cell, tuple[Sequence[str], Sequence[str]]]
) -> Iterator[tuple[Keys, list[Cell]]]:
    """From each run's list to the one that is wanted: first what all share, and then the rest."""
    changes = {cell: amendment(*pair) for cell, pair in lists.items()}
    kept = {entry for own, _ in changes.values() for entry in own}
    shared = shared_start([added for _, added in changes.values()])

    def keys(removed: Iterable[str], added: Iterable[str]) -> Keys:
        pairs = ((f"remove.{key}", dict.fromkeys(removed)), (key, added))
        return {name: list(map(literal, entries)) for name, entries in pairs if entries}

    unwanted = (entry for ours, _ in lists.values() for entry in ours if entry not in kept)
    for _, added in list(changes.values())[:1]:
        yield keys(unwanted, added[:shared]), list(lists)
    rests = {
        cell: keys([e for e in lists[cell][0] if e in kept and e not in own], added[shared:])
        for cell, (own, added) in changes.items()
    }
    yield from ((rests[first], cells) for first, cells in alike(rests))


def argument_lists(bazel: Bazel, wheel: WheelScript | None) -> dict[str, list[str]]:
    lists = {f"bazel.{name}": getattr(bazel, name) for name in ("configs", "flags", "targets")}
    lists["wheel.flags"] = wheel.flags if wheel else ()
    return {key: [word.text for word in words] for key, words in lists.items()}


def wheel_script(actions: Sequence[object]) -> WheelScript | None:
    return next((action for action in actions if isinstance(action, WheelScript)), None)


def env_keys(ours: Run, wanted: Mapping[str, str], kept: Collection[str]) -> list[tuple[str, Any]]:
    """Each key with its value, or with one entry to remove. Those in `kept` are left alone."""
    keys: list[tuple[str, Any]] = []
    for export in (export for export in ours.exports if export.name not in kept):
        if export.name not in wanted:
            keys.append(("remove.env", export.name))
        if export.is_tunable:
            keys.append(("remove.tunable", export.name))
    changed = {name: value for name, value in wanted.items() if ours.env.get(name) != value}
    return keys + [(f"env.{name}", literal(value)) for name, value in changed.items()]


def edit_keys(ours: Sequence[Edit], wanted: Sequence[Edit]) -> Keys:
    old, new = ([_entry(edit) for edit in edits] for edits in (ours, wanted))
    keys: Keys = {
        "remove.edits": [e.get("find") or e["pattern"] for e in old if e not in new],
        "edits": [entry for entry in new if entry not in old],
    }
    return {key: entries for key, entries in keys.items() if entries}


def _entry(edit: Edit) -> dict[str, str]:
    texts = {"file": edit.file, "pattern" if edit.is_pattern else "find": edit.find}
    return {key: literal(text) for key, text in (texts | {"replace": edit.replace}).items()}
