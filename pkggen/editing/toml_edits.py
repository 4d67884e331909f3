"""Changing a recipe's text in place. All else in it stays, byte for byte."""

import codecs
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit

from pkggen.errors import PkggenError

_MARK = "\ue000"  # a character for private use, which no recipe holds

Keys = Sequence[str | int]  # the way to a value, like ["layer", 0, "when"]


def with_value(text: str, keys: Keys, value: str) -> str:
    start, end = _span(text, keys)
    return text[:start] + _string(value) + text[end:]


def with_key(text: str, after: Keys, key: str, value: str) -> str:
    """Add a key to the table that holds `after`."""
    _, end = _span(text, after)
    assignment = f"{key} = {_string(value)}"
    if isinstance(_item(tomlkit.parse(text), after[:-1]), tomlkit.items.InlineTable):
        return f"{text[:end]}, {assignment}{text[end:]}"
    line = text[text.rfind("\n", 0, end) + 1 :]
    indent = line[: len(line) - len(line.lstrip())]
    rest, newline, tail = text[end:].partition("\n")
    return f"{text[:end]}{rest}\n{indent}{assignment}{newline}{tail}"


def with_layers(text: str, layers: str, label: str) -> str:
    if not layers:
        return text
    joined = "\n\n".join(filter(None, [text.removesuffix("\n"), layers])) + "\n"
    try:
        tomllib.loads(joined)
    except tomllib.TOMLDecodeError:
        raise PkggenError(
            f"{label}: no layer can be added after `layer = [...]`", "write each as a [[layer]]"
        ) from None
    return joined


def saved_like(old: bytes, text: str) -> bytes:
    """The text with the line endings and the byte order mark that the file had."""
    encoding = "utf-8"
    for mark, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if old.startswith(mark):
            encoding = name
    if old.startswith("\ufeff".encode(encoding)):
        text = f"\ufeff{text}"
    return (text.replace("\n", "\r\n") if "\r\n".encode(encoding) in old else text).encode(encoding)


def _span(text: str, keys: Keys) -> tuple[int, int]:
    """Where a string stands. tomlkit has no positions, but it writes all else back as it was."""
    document = tomlkit.parse(text)
    _item(document, keys[:-1])[keys[-1]] = _MARK
    before, _, after = document.as_string().partition(_MARK)
    before, after = before.rstrip("'\""), after.lstrip("'\"")
    if not (text.startswith(before) and text.endswith(after)):
        raise PkggenError("pkggen cannot change this file without losing its layout")
    return len(before), len(text) - len(after)


def _item(item: Any, keys: Keys) -> Any:
    for key in keys:
        item = item[key]
    return item


def _string(value: str) -> str:
    return tomlkit.string(value).as_string()
