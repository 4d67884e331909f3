"""Reading a TOML file into typed tables, with errors that name the place and the fix."""

import codecs
import re
import stat
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from pkggen.errors import PkggenError

MAX_BYTES = 4 * 1024 * 1024

T = TypeVar("T")


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A TOML table whose keys are all known."""


def matching(pattern: str, expected: str) -> msgspec.Meta:
    """Constrain a string; `expected` finishes the sentence "it must be ..."."""
    # Python's $ would let a final newline through, and JSON Schema has no \Z.
    return msgspec.Meta(pattern=rf"^(?:{pattern})(?![\s\S])", title=expected)


Sha512 = Annotated[str, matching("[0-9a-f]{128}", "128 hexadecimal digits, in lower case")]


def read_text(path: Path, label: str, *, or_latin_1: bool = False) -> str:
    """A text file as editors save it: with or without a BOM, and with any line ending.

    `or_latin_1` is for old files, whose names in other encodings are no reason to stop.
    """
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise PkggenError(f"{label}: is not a file", "move it out of the way")
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise PkggenError(f"{label}: cannot be read: {error.strerror}") from error
    if len(data) > MAX_BYTES:
        raise PkggenError(f"{label}: is over the limit of {MAX_BYTES >> 20} MiB", "shorten it")
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        if not or_latin_1:
            line = data.count(b"\n", 0, error.start) + 1
            raise PkggenError(f"{label}, line {line}: is not UTF-8", "save it as UTF-8") from error
        text = data.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def refuse_conflict(text: str, label: str) -> None:
    if marker := re.search(r"^(<{7}|>{7})( |$)", text, re.MULTILINE):
        line = text.count("\n", 0, marker.start()) + 1
        raise PkggenError(
            f"{label}, line {line}: has git's merge conflict markers",
            "finish the merge: keep one side, and delete the marker lines",
        )


def read_toml(path: Path, label: str, newest_format: int) -> dict[str, Any]:
    text = read_text(path, label)
    try:
        data = _parsed(text)
    except (ValueError, RecursionError) as error:
        from pkggen.tomlerrors import describe_syntax

        refuse_conflict(text, label)
        raise describe_syntax(text, error, label) from error
    # Before the keys are checked, since a newer format may have keys that are unknown here.
    if isinstance(found := data.get("format"), int) and found > newest_format:
        raise PkggenError(
            f"{label}: has format {found}, and this pkggen reads up to format {newest_format}",
            "upgrade pkggen",
        )
    return data


@lru_cache(maxsize=8)
def _parsed(text: str) -> dict[str, Any]:
    """One command reads a lock several times, to see what other processes wrote meanwhile."""
    return tomllib.loads(text)


def decode(data: object, kind: type[T], label: str) -> T:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        from pkggen.tomlerrors import describe

        raise describe(data, kind, label) or PkggenError(f"{label}: {error}") from error
