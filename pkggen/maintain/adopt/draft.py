"""The pkggen.toml that adoption writes, and its account of what it did."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, product
from typing import Any

import tomlkit
from tomlkit.items import Array, Item

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.recipe.document import parse_document

_WIDTH = 100


@dataclass
class Layer:
    when: str
    comment: str
    values: dict[str, Any] = field(default_factory=dict)  # Its keys may be dotted.


@dataclass
class Draft:
    top: dict[str, list[str]] = field(default_factory=dict)
    layers: list[Layer] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    differs: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)

    def layer(self, when: str, comment: str, *, last: bool = False) -> dict[str, Any]:
        """The values of such a layer. With `last`, no earlier one will do, as order counts."""
        when = " ".join(dict.fromkeys(["arch", *when.split()]))
        for layer in self.layers[-1:] if last else self.layers:
            if (layer.when, layer.comment) == (when, comment):
                return layer.values
        self.layers.append(Layer(when, comment))
        return self.layers[-1].values

    def text(self, heading: str) -> str:
        paragraphs = [_assignments({key: value for key, value in self.top.items() if value})]
        for comment, layers in groupby(self.layers, lambda layer: layer.comment):
            paragraphs.append(f"# {comment}\n" + "\n\n".join(map(_layer_text, layers)))
        return "\n\n".join(filter(None, [heading, *paragraphs])) + "\n"

    @property
    def empty(self) -> bool:
        return not (self.layers or any(self.top.values()))


def is_valid(data: Mapping[str, Any]) -> bool:
    """Whether a pkggen.toml can hold this."""
    try:
        parse_document(data, "")
    except PkggenError:
        return False
    return True


def literal(text: str) -> str:
    """The text as a layer must spell it, for its braces not to be placeholders."""
    return re.sub(r"(?<!\$)\{[a-z][a-z0-9_]*\}", r"{\g<0>}", text)


def this_series(plan: Plan) -> str:
    """A `when` for the plan's release and its bug-fix releases."""
    major, minor, *_ = (*plan.version.release.release, 0)
    return f">={major}.{minor} <{major}.{minor + 1}"


def selecting(
    plan: Plan, axes: Mapping[str, Mapping[str, str]], wanted: Collection[str]
) -> Iterator[str]:
    """The fewest and shortest `when`s that hold for just these packages."""
    words = {
        package.name: [*axes[variant.name].values(), package.split]
        for variant in plan.variants
        for package in variant.packages
    }
    left = set(wanted)
    for name in (name for name in words if name in wanted):
        choices = (set(choice) - {""} for choice in product(*(("", word) for word in words[name])))
        for terms in sorted(choices, key=len) if name in left else ():
            holds = {other for other in words if terms <= set(words[other])}
            if holds <= set(wanted):
                left -= holds
                yield " ".join(word for word in words[name] if word in terms)
                break


def _layer_text(layer: Layer) -> str:
    return "[[layer]]\n" + _assignments({"when": layer.when, **layer.values})


def _assignments(values: Mapping[str, object]) -> str:
    """Tables stay inline. A list of tables, or one too long for a line, gets a line an entry."""
    document = tomlkit.document()
    for key, value in values.items():
        item = _inline(value)
        if isinstance(item, Array):
            too_long = len(f"{key} = {item.as_string()}") > _WIDTH
            item.multiline(too_long or any(isinstance(entry, dict) for entry in item))
        document.add(tomlkit.key(key.split(".")), item)
    return document.as_string().strip()


def _inline(value: Any) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(entry) for key, entry in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    item: Item = tomlkit.item(value)
    return item
