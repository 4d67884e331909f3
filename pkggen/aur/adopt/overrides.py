"""The keys that give a run the environment, the edits and the Bazel arguments that were read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pkggen.aur.adopt.selection import alike, shared_start
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild.reading import RunName
from pkggen.plan.actions import Bazel, Edit, Export, WheelScript

LISTS = ("bazel.configs", "bazel.flags", "bazel.targets", "wheel.flags")


class _Amendment(NamedTuple):
    """A layer can only remove entries from a list, and append others."""

    kept: list[str]
    added: list[str]


def _amendment(ours: Sequence[str], wanted: Sequence[str]) -> _Amendment:
    if list(ours) == list(wanted):
        return _Amendment(list(ours), [])
    kept, rest = [], list(ours)
    for entry in wanted:
        # A removal takes every like entry, so one that stands twice cannot be kept.
        if entry not in rest or ours.count(entry) > 1:
            break
        kept.append(entry)
        rest = rest[rest.index(entry) + 1 :]
    return _Amendment(kept, list(wanted[len(kept) :]))


def list_keys(
    key: str, lists: Mapping[RunName, tuple[Sequence[str], Sequence[str]]]
) -> Iterator[tuple[list[RunName], str, list[str]]]:
    """From each run's list to the one that is wanted: first what all share, and then the rest.

    Each has the runs that it is for, a key, and the entries for that.
    """
    amendments = {run: _amendment(ours, wanted) for run, (ours, wanted) in lists.items()}
    kept_by_any = {entry for each in amendments.values() for entry in each.kept}
    unwanted = [entry for ours, _ in lists.values() for entry in ours if entry not in kept_by_any]
    removed = {}
    for run, (ours, _) in lists.items():
        removed[run] = [e for e in ours if e in kept_by_any and e not in amendments[run].kept]
    # A later layer's removal would also take what an earlier one has added.
    shared = shared_start([each.added for each in amendments.values()])
    if any(set(shared).intersection(entries) for entries in removed.values()):
        shared = []
    yield list(lists), f"remove.{key}", _literals(list(dict.fromkeys(unwanted)))
    yield list(lists), key, _literals(shared)
    rests = {run: (removed[run], each.added[len(shared) :]) for run, each in amendments.items()}
    for (gone, added), runs in alike(rests):
        yield runs, f"remove.{key}", _literals(list(dict.fromkeys(gone)))
        yield runs, key, _literals(added)


def _literals(texts: Sequence[str]) -> list[str]:
    return [literal(text) for text in texts]


def argument_lists(bazel: Bazel, wheel: WheelScript | None) -> dict[str, list[str]]:
    """By the keys of LISTS."""
    lists = (bazel.configs, bazel.flags, bazel.targets, wheel.flags if wheel else ())
    return {key: [word.text for word in words] for key, words in zip(LISTS, lists, strict=True)}


def env_keys(
    ours: Sequence[Export], wanted: Mapping[str, str], kept: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Each key with its value, or with one entry to remove. Those in `kept` are left alone."""
    for export in ours:
        if export.name in kept:
            continue
        if export.name not in wanted:
            yield "remove.env", export.name
        if export.is_tunable:
            yield "remove.tunable", export.name
    env = {export.name: export.value for export in ours}
    for name, value in wanted.items():
        if env.get(name) != value:
            yield f"env.{name}", literal(value)


def edit_entries(edits: Sequence[Edit]) -> list[dict[str, str]]:
    entries = []
    for edit in edits:
        sought = "pattern" if edit.is_pattern else "find"
        texts = {"file": edit.file, sought: edit.find, "replace": edit.replace}
        entries.append({key: literal(text) for key, text in texts.items()})
    return entries
