"""Layers as text, laid out as a person would write them."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array, Item

from pkggen.bash.writing import rows

_WIDTH = 100


def literal(text: str) -> str:
    """The text as a layer must spell it, for its braces not to be placeholders."""
    return re.sub(r"(?<!\$)\{[a-z][a-z0-9_]*\}", r"{\g<0>}", text)


def layer_text(when: str, given: Mapping[str, Any]) -> str:
    """Keys may be dotted. Removals come first, as they do when the layer is merged."""
    keys = sorted(given, key=lambda key: not key.startswith("remove."))
    env = {key: value for key, value in given.items() if key.startswith("env.")}
    env = env if len(env) > 3 else {}
    values = {key: given[key] for key in keys if key not in env}
    text = "[[layer]]\n" + assignments({"when": when, **values})
    table = assignments({key.removeprefix("env."): value for key, value in env.items()})
    return f"{text}\n\n[layer.env]\n{table}" if env else text


def assignments(values: Mapping[str, object]) -> str:
    """Tables stay inline. A list of tables, or one too long for a line, gets several lines."""
    document = tomlkit.document()
    for key, value in values.items():
        item = _inline(value)
        if isinstance(item, Array):
            if any(isinstance(entry, dict) for entry in item):
                item.multiline(True)
            elif len(f"{key} = {item.as_string()}") > _WIDTH:
                item = _filled(item)
        document.add(tomlkit.key(key.split(".")), item)
    return document.as_string().strip()


def _filled(array: Array) -> Item:
    """Words share a line. Entries with spaces, like people's names, get one each."""
    entries = [f"{tomlkit.item(entry).as_string()}," for entry in array]
    if any(" " in entry for entry in entries):
        return array.multiline(True)
    lines = "".join(f"    {row}\n" for row in rows(entries, _WIDTH - 4))
    return tomlkit.value(f"[\n{lines}]")


def _inline(value: Any) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(entry) for key, entry in value.items()})
        # The bundled recipes have a space inside each brace.
        return tomlkit.value(f"{{ {table.as_string()[1:-1].strip()} }}")
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    item: Item = tomlkit.item(value)
    return item
