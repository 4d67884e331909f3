"""Reading a TOML file into typed tables, with errors that name the place and the fix."""

import codecs
import re
import stat
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from pkggen.errors import PkggenError
from pkggen.links import follow
from pkggen.tomlerrors import describe, describe_syntax
from pkggen.tomlplaces import Place

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 32
# tomllib's memory grows with the square of the parts that a dotted key has.
_KEY_PART = r"""(?:(?<![\w-])[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}")

T = TypeVar("T")


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A TOML table whose keys are all known."""


def matching(pattern: str, expected: str) -> msgspec.Meta:
    """Constrain a string; `expected` finishes the sentence "it must be ..."."""
    # Python's $ would let a final newline through, and JSON Schema has no \Z.
    return msgspec.Meta(pattern=rf"^(?:{pattern})(?![\s\S])", title=expected)


Sha512 = Annotated[str, matching("[0-9a-f]{128}", "128 hexadecimal digits, in lower case")]


def read_text(path: Path, label: str, *, or_latin_1: bool = False) -> str:
    """Read a text file as editors save it: with or without a BOM, and with any line ending.

    `or_latin_1` is for an old PKGBUILD or .SRCINFO, which may spell a person's name in Latin-1.
    """
    try:
        facts = follow(path).stat()
        if not stat.S_ISREG(facts.st_mode):
            raise PkggenError(f"{label}: is not a file", "move it out of the way")
        if facts.st_size > MAX_BYTES:
            raise PkggenError(f"{label}: is over the limit of {MAX_BYTES >> 20} MiB", "shorten it")
        return _decoded(path, or_latin_1)
    except OSError as error:
        raise PkggenError(f"{label}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PkggenError(f"{label}, line {line}: is not UTF-8", "save it as UTF-8") from error


def _decoded(path: Path, or_latin_1: bool) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        if error.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return path.read_text(encoding="utf-16")
        # Latin-1 would garble the rest of a file that is UTF-8 but for a byte or two.
        if or_latin_1 and error.object.decode(errors="ignore").isascii():
            return path.read_text(encoding="latin-1")
        raise


def refuse_conflict(text: str, label: str) -> None:
    if marker := re.search(r"^(<{7}|>{7})( |$)", text, re.MULTILINE):
        line = text.count("\n", 0, marker.start()) + 1
        raise PkggenError(
            f"{label}, line {line}: has git's merge conflict markers",
            "finish the merge: keep one side, and delete the marker lines",
        )


def parse_toml(text: str, label: str) -> dict[str, Any]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise PkggenError(
            f"{label}, line {line}: a key has more than the limit of {MAX_DEPTH} parts",
            "shorten it",
        )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        refuse_conflict(text, label)
        raise describe_syntax(text, error, label) from error


def parse_with_format(text: str, label: str, newest_format: int) -> dict[str, Any]:
    data = parse_toml(text, label)
    # This comes before the keys are checked, since a newer format may have new keys.
    if isinstance(found := data.get("format"), int) and found > newest_format:
        raise PkggenError(
            f"{label}: has format {found}, and this pkggen reads up to format {newest_format}",
            "upgrade pkggen",
        )
    return data


def decode(data: object, kind: type[T], label: str, place: Place | None = None) -> T:
    """With the data's `place` in the file of that label, an error names the line."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        fault = describe(data, kind, label, place or Place())
        raise fault or PkggenError(f"{label}: {error}") from error
