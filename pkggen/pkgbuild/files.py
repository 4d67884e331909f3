"""The text of a PKGBUILD on disk, and the .SRCINFO beside it."""

import re
from pathlib import Path

from pkggen.bash.script import Script
from pkggen.errors import PkggenError
from pkggen.pkgbuild.srcinfo import SrcInfo, parse_srcinfo
from pkggen.tomlfile import read_text, refuse_conflict


def read_files(path: Path, label: str) -> tuple[Script, SrcInfo]:
    """One that is missing is taken as empty."""
    beside = path.with_name(".SRCINFO")
    srcinfo = parse_srcinfo(_text(beside, str(Path(label).with_name(beside.name))))
    text = _text(path, label)
    if text:
        _refuse_carriage_return(path, label)
    return Script(label, text), srcinfo


def _text(path: Path, label: str) -> str:
    if not path.is_file():
        return ""
    text = read_text(path, label, or_latin_1=True)
    refuse_conflict(text, label)
    return text


def _refuse_carriage_return(path: Path, label: str) -> None:
    """An editor shows a line break there and bash sees none, so it can hide a command."""
    content = path.read_bytes().replace(b"\0", b"")
    if found := re.search(rb"\r(?!\n)", content):
        line = content.count(b"\n", 0, found.start()) + 1
        raise PkggenError(
            f"{label}, line {line}: has a carriage return that ends no line",
            "take it out, or write it as $'\\r'",
        )
