"""A recipe: its own files, with the user's on top."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, get_args

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin
from pkggen.plan.output import Machine
from pkggen.plan.settings import Setting
from pkggen.plan.targets import TARGETS
from pkggen.recipe.amending import amended
from pkggen.recipe.document import Document, ParsedLayer
from pkggen.recipe.keys.top import Axis, Output

MAX_VARIANTS = 256


@dataclass(frozen=True)
class Recipe:
    name: str
    documents: tuple[Document, ...]  # in the order that they apply

    def last(self, key: str) -> Any:
        """A top-level value, from the last file that has it."""
        values = (getattr(document.keys, key) for document in reversed(self.documents))
        return next((value for value in values if value is not None), None)

    def joined(self, key: str) -> tuple[str, ...]:
        """A top-level list, from every file."""
        items = (item for document in self.documents for item in getattr(document.keys, key))
        return tuple(dict.fromkeys(items))

    def _merged(self, key: str) -> dict[str, Any]:
        """A recipe's own files state such a table whole."""
        tables: dict[str, Any] = {}
        for document in self.documents:
            for name, table in getattr(document.keys, key).items():
                if document.amends and name in tables and key != "setting":
                    written = document.place.of(key, name).inside
                    tables[name] = amended(tables[name], table, written)
                else:
                    tables[name] = table
        return tables

    @cached_property
    def outputs(self) -> dict[str, Output]:
        return self._merged("output")

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return self._merged("setting")

    @cached_property
    def axes(self) -> dict[str, Axis]:
        return self._merged("axis")

    @cached_property
    def variants(self) -> dict[str, dict[str, str]]:
        """Each variant's value on each axis, by its name."""
        count = math.prod(len(axis.values) for axis in self.axes.values())
        if not 0 < count <= MAX_VARIANTS:
            raise PkggenError(
                f"{self.where('axis')}: the axes give {count} variants",
                f"give each axis a value, and all of them at most {MAX_VARIANTS} combinations",
            )
        variants: dict[str, dict[str, str]] = {}
        for values in product(*(axis.values for axis in self.axes.values())):
            chosen = dict(zip(self.axes, values, strict=True))
            named = [value for axis, value in chosen.items() if value != self.axes[axis].unnamed]
            name = "-".join(named) or "default"
            if variants.setdefault(name, chosen) != chosen:
                raise PkggenError(
                    f'{self.where("axis")}: two variants would be called "{name}"',
                    "rename a value of one axis",
                )
        return variants

    @property
    def layers(self) -> Iterator[ParsedLayer]:
        return (layer for document in self.documents for layer in document.layers)

    def layers_after(self, layer: ParsedLayer, key: str) -> list[ParsedLayer] | None:
        """Those that give or remove something under that key. None if it is no layer of these."""
        if (start := self._order.get(layer.origin)) is None:
            return None
        later = (each for each in self._by_key.get(key, ()) if self._order[each.origin] > start)
        return list(later)

    @cached_property
    def _order(self) -> dict[Origin, int]:
        return {layer.origin: number for number, layer in enumerate(self.layers)}

    @cached_property
    def _by_key(self) -> dict[str, list[ParsedLayer]]:
        found: dict[str, list[ParsedLayer]] = {}
        for layer in self.layers:
            for key in {*layer.values, *layer.values.get("remove", ())}:
                found.setdefault(key, []).append(layer)
        return found

    @cached_property
    def words(self) -> frozenset[str]:
        """What a `when` may name. "key=" stands for any value of that setting."""
        words = {
            "prebuilt",
            "prerelease",
            *(f"with={split}" for split in self.joined("splits")),
            *TARGETS,
            *get_args(Machine),
            *self.outputs,
            *self.variants,
        }
        words |= {*self.joined("splits"), *self.joined("runs")}
        words |= {value for axis in self.axes.values() for value in axis.values}
        for key, setting in self.settings.items():
            choices = ("true", "false") if setting.type == "bool" else setting.choices or ("",)
            words |= {key, *(f"{key}={choice}" for choice in choices)}
        return frozenset(words)

    def where(self, key: str, *below: str) -> str:
        """The last line that has this top-level key, or what lies below it."""
        for document in reversed(self.documents):
            value = getattr(document.keys, key)
            if value and (not below or below[0] in value):
                return document.where(key, *below)
        return self.documents[0].label
