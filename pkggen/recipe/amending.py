"""What the top of a pkggen.toml adds to one recipe: axes, splits, runs and outputs."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from msgspec import structs

from pkggen.recipe.document import Document
from pkggen.recipe.keys.top import Axis, Output

T = TypeVar("T", Axis, Output)

_ALL_IF_LEFT_OUT = ("variants", "splits", "runs")


def has_additions(document: Document) -> bool:
    keys = document.keys
    return document.amends and bool(keys.axis or keys.splits or keys.runs or keys.output)


def with_additions(document: Document, outputs: Collection[str], *, others: bool) -> Document:
    """The file with only these of its outputs. `others` are its axes, splits and runs."""
    kept = {name: output for name, output in document.keys.output.items() if name in outputs}
    keys = structs.replace(document.keys, output=kept)
    return replace(
        document, keys=keys if others else structs.replace(keys, axis={}, splits=(), runs=())
    )


def amended(old: T, new: T, written: Collection[object]) -> T:
    """Lists and tables add to the old ones, and a single value replaces. So do machines."""
    changes: dict[str, object] = {}
    for key in (key for key in new.__struct_fields__ if key in written):
        before: Any = getattr(old, key)
        given: Any = getattr(new, key)
        if isinstance(given, Mapping):
            changes[key] = {**before, **given}
        elif key == "machine" or not isinstance(given, tuple):
            changes[key] = given
        elif before or key not in _ALL_IF_LEFT_OUT:
            changes[key] = tuple(dict.fromkeys([*before, *given]))
    return structs.replace(old, **changes)


def idle_additions(
    document: Document, output: str, had: Mapping[str, Collection[str]]
) -> Iterator[str]:
    """Whoever lists only what the output has means to narrow it. `had` is that, by key."""
    for key, entries in had.items():
        given = getattr(document.keys.output[output], key)
        if given and set(given) < set(entries):
            fix = {"variants": "name it in `without`", "splits": "give it skip = true in a layer"}
            yield (
                f"{document.where('output', output, key)}: output.{output}.{key} changes nothing, "
                "since a list adds to the recipe's\n"
                f"  to leave one out, {fix.get(key, 'write an output of your own')}"
            )
