"""The pkggen.toml and the steps that adoption writes, and its account of what it did."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any

from pkggen.editing.toml_text import assignments, layer_text, literal
from pkggen.errors import PkggenError
from pkggen.plan.source import GitSource, Source
from pkggen.recipe.document import check_document


class Group(Enum):
    """The parts of the file, in their order. Each value is the comment above one."""

    EPOCH = "Never lower it: pacman would see a downgrade."
    SOURCE = "Your source, in place of the recipe's, and who may sign it."
    RELATIONS = "Your dependencies and other relations, beyond the recipe. They follow every bump."
    DATED = "Relations that are tied to a version, or that the recipe has in other releases."
    PATCHES = "Patches. Your own follow every bump, until you narrow `when` or delete them."
    TOOLS = "Which Bazel builds, and in how many trees."
    ENV = "The environment of the compile."
    BAZEL = "Bazel's arguments. What is removed and added again has changed its place."
    STEPS = "Commands that no key expresses, in place of the recipe's own."
    CHECK = "Your tests. They follow every bump."
    INSTALL = "What you install beyond the recipe. It follows every bump."
    METADATA = "What the packages say of themselves."


_OF_THE_COMPILE = (Group.TOOLS, Group.ENV, Group.BAZEL, Group.STEPS)


@dataclass
class Layer:
    when: str
    group: Group
    values: dict[str, Any] = field(default_factory=dict)  # Its keys may be dotted.


@dataclass
class Draft:
    root: Path
    output: str = ""  # If it is given, what overrides the compile holds for that output alone.
    top: dict[str, list[str]] = field(default_factory=dict)
    layers: list[Layer] = field(default_factory=list)
    steps: dict[str, str] = field(default_factory=dict)  # their texts, by their names
    differs: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)

    def layer(self, when: str, group: Group, *, last: bool = False) -> dict[str, Any]:
        """The values of such a layer. With `last`, no earlier one will do, as order counts."""
        scope = self.output if self.output and group in _OF_THE_COMPILE else "arch"
        when = " ".join(dict.fromkeys([scope, *when.split()]))
        for layer in self.layers[-1:] if last else self.layers:
            if (layer.when, layer.group) == (when, group):
                return layer.values
        self.layers.append(Layer(when, group))
        return self.layers[-1].values

    def has(self, key: str) -> bool:
        return any(key in layer.values for layer in self.layers)

    def step(self, stem: str, text: str) -> str:
        """Give the step a name that no other file has."""

        def is_free(name: str) -> bool:
            path = self.root / name
            is_same = path.is_file() and path.read_bytes() == text.encode()
            return self.steps.get(name, text) == text and (is_same or not os.path.lexists(path))

        names = chain([f"{stem}.sh"], (f"{stem}-{number}.sh" for number in count(2)))
        name = next(filter(is_free, names))
        self.steps[name] = text
        return name

    def add_sources(self, layer: dict[str, Any], sources: Iterable[Source]) -> None:
        """For a step of that layer to use."""
        for source in sources:
            keys = {"name": source.name, **source_keys(source)}
            if not isinstance(source, GitSource):
                keys["kind"] = "file"
            entry = {key: literal(text) for key, text in keys.items()}
            if not is_valid({"layer": [{"sources": [entry]}]}):
                self.lost.append(f"the source {source.name}, whose address no recipe can hold")
            elif entry not in layer.setdefault("sources", []):
                layer["sources"].append(entry)

    def text(self, heading: str) -> str:
        paragraphs = [assignments({key: value for key, value in self.top.items() if value})]
        in_order = sorted(self.layers, key=lambda layer: list(Group).index(layer.group))
        for group, layers in groupby(in_order, lambda layer: layer.group):
            texts = (layer_text(layer.when, layer.values) for layer in layers)
            paragraphs.append(f"# {group.value}\n" + "\n\n".join(texts))
        return "\n\n".join(filter(None, [heading, *paragraphs])) + "\n"

    @property
    def empty(self) -> bool:
        return not (self.layers or any(self.top.values()))


def source_keys(source: Source) -> dict[str, str]:
    """Where it comes from, as a layer says that."""
    if isinstance(source, GitSource):
        kind, _, revision = source.fragment.partition("=")
        return {"git": source.url or "", kind: revision}
    return {"url" if source.url else "file": source.key}


def suggestion(what: str, why: str, how: str) -> str:
    """A line of advice."""
    reason = " ".join(why.split()).rstrip(".")
    return f"the recipe would {what}{f' ({reason})' if reason else ''}; for that, {how}"


def is_valid(data: Mapping[str, Any]) -> bool:
    """Whether a pkggen.toml can hold this."""
    try:
        check_document(data)
    except PkggenError:
        return False
    return True
