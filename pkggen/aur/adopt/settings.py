"""The pkggen.toml that adoption writes."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import groupby
from pathlib import Path
from typing import Any

import tomlkit

from pkggen.aur.adopt.report import Report
from pkggen.editing.draft import Draft
from pkggen.editing.toml_text import assignments, layer_text, literal
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.plan.output import Plan
from pkggen.plan.source import GitSource, Source
from pkggen.recipe.document import check_document
from pkggen.recipe.resolve import resolve
from pkggen.tomlfile import parse_toml, read_text
from pkggen.version import Version

HEADING = """\
# What {} has beyond pkggen's recipe. After an edit, run `pkggen render`.
# A layer with versions in its `when` ends with them, and the recipe then takes over."""


class Section(Enum):
    """The parts of the file, in their order. Each value is the comment above one."""

    EPOCH = "Never lower it: pacman would see a downgrade."
    SOURCE = "Your source, in place of the recipe's, and who may sign it."
    RELATIONS = "Your dependencies and other relations, beyond the recipe. They follow every bump."
    DATED = "Relations that are tied to a version, or that the recipe has in other releases."
    PATCHES = "Patches. Your own follow every bump, until you narrow `when` or delete them."
    COMPILE = "Your compile, where it is not the recipe's. Delete a line to take the recipe's way."
    CHECK = "Your tests. They follow every bump."
    INSTALL = "What you install beyond the recipe. It follows every bump."
    METADATA = "What the packages say of themselves."


@dataclass
class _Layer:
    when: str
    section: Section
    values: dict[str, Any] = field(default_factory=dict)  # Its keys may be dotted.


@dataclass
class Settings:
    """New layers and steps, over whatever the draft's pkggen.toml has."""

    draft: Draft
    output: str = ""  # If it is given, what overrides the compile holds for that output alone.
    top: dict[str, list[str]] = field(default_factory=dict)
    steps: dict[str, str] = field(default_factory=dict)  # their texts, by their names
    report: Report = field(default_factory=Report)
    _layers: list[_Layer] = field(default_factory=list)
    _before: str | None = None  # the text that the draft started with

    def layer(self, when: str, section: Section, *, last: bool = False) -> dict[str, Any]:
        """The values of such a layer. With `last`, no earlier one will do, as order counts."""
        scope = self.output if self.output and section is Section.COMPILE else "arch"
        when = " ".join(dict.fromkeys([scope, *when.split()]))
        candidates = [layer for layer in self._layers if layer.section is section]
        for layer in candidates[-1:] if last else candidates:
            if layer.when == when:
                return layer.values
        self._layers.append(_Layer(when, section))
        return self._layers[-1].values

    def has(self, key: str) -> bool:
        return any(key in layer.values for layer in self._layers)

    def add_step(self, stem: str, text: str) -> str:
        """Give the name that it gets."""
        name = self.draft.add(Path(), stem, ".sh", text.encode())
        self.steps[name] = text
        return name

    def add_sources(self, layer: dict[str, Any], sources: Iterable[Source]) -> None:
        """For a step of that layer to use."""
        for source in sources:
            keys = {"name": source.name, **source_keys(source)}
            if not isinstance(source, GitSource):
                keys["kind"] = "file"
            entry = {key: literal(text) for key, text in keys.items()}
            if not is_valid_layer({"sources": [entry]}):
                self.report.to_decide.append(f"no recipe can hold the address of {source.name}")
            elif entry not in layer.setdefault("sources", []):
                layer["sources"].append(entry)

    @property
    def is_empty(self) -> bool:
        return not (self._layers or any(self.top.values()))

    def text(self, heading: str) -> str:
        paragraphs = [
            heading,
            assignments({key: value for key, value in self.top.items() if value}),
        ]
        in_order = sorted(self._layers, key=_place)
        for section, layers in groupby(in_order, lambda layer: layer.section):
            texts = [layer_text(layer.when, layer.values) for layer in layers]
            paragraphs.append(f"# {section.value}\n" + "\n\n".join(texts))
        return "\n\n".join(filter(None, paragraphs)) + "\n"

    def resolve(self, output: str, at: Version | None = None) -> Plan:
        """What the recipe gives with these settings."""
        if self._before is None:
            path = self.draft.mirror / SETTINGS_FILE
            self._before = read_text(path, SETTINGS_FILE) if path.exists() else ""
        # With its heading, so that a message names the lines that the file will have.
        text = self.text(HEADING.format(output))
        if self._before:
            text = _joined(self._before, text)
        self.draft.write(SETTINGS_FILE, text.encode())
        return resolve(self.draft.workspace, output, at=at)


def _place(layer: _Layer) -> tuple[int, int]:
    """What all the runs of a compile share comes before what only some have."""
    words = len(layer.when.split()) if layer.section is Section.COMPILE else 0
    return list(Section).index(layer.section), words


def _joined(first: str, second: str) -> str:
    """Two files of settings as one. The second has only lists, which add to the first's."""
    data = parse_toml(first, SETTINGS_FILE)
    for key, entries in tomllib.loads(second).items():
        is_replaced = key in ("maintainers", "contributors")
        data[key] = entries if is_replaced else [*data.get(key, ()), *entries]
    return tomlkit.dumps(data)


def source_keys(source: Source) -> dict[str, str]:
    """Where it comes from, as a layer says that."""
    if isinstance(source, GitSource):
        kind, _, revision = source.fragment.partition("=")
        return {"git": source.url or "", kind: revision}
    return {"url" if source.url else "file": source.key}


def is_valid(data: Mapping[str, Any]) -> bool:
    """Whether a pkggen.toml can hold this."""
    try:
        check_document(data)
    except PkggenError:
        return False
    return True


def is_valid_layer(keys: Mapping[str, Any]) -> bool:
    return is_valid({"layer": [keys]})
