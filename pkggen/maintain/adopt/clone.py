"""What a clone says of itself, in its .SRCINFO and the text of its PKGBUILD."""

import datetime
import re
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.maintain.shell.trace import Trace, trace
from pkggen.maintain.shell.words import UNKNOWN
from pkggen.maintain.srcinfo import Listed, SrcInfo, parse_srcinfo
from pkggen.sources.lock import Release
from pkggen.sources.source import Pin
from pkggen.targets.stamp import is_stamped
from pkggen.tomlfile import MAX_BYTES
from pkggen.version import Version

_REFRESH = "run `makepkg --printsrcinfo > .SRCINFO`, so that both say what you mean"


@dataclass(frozen=True)
class Clone:
    root: Path
    info: SrcInfo
    text: str
    trace: Trace
    sources: tuple[Listed, ...]

    @property
    def stamped(self) -> bool:
        """Whether pkggen rendered it."""
        return is_stamped(self.text.encode())

    def people(self, role: str) -> list[str]:
        lines = re.findall(rf"^#+ *(?:{role})s? *:(.*)", self.text, re.MULTILINE | re.IGNORECASE)
        return list(dict.fromkeys(filter(None, map(one_line, lines))))

    def release(self, today: datetime.date) -> Release:
        number = self.info.one("pkgrel")
        if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", number):
            raise PkggenError(f'.SRCINFO: pkgrel is "{number}"', "it must be like 2 or 2.1")
        version = Version.parse(self.info.one("pkgver"), ".SRCINFO, pkgver")
        plain = re.fullmatch("[1-9][0-9]*", number)
        return Release(str(version), int(number) if plain else number, today)

    @property
    def epoch(self) -> int:
        if not re.fullmatch("[0-9]{0,9}", text := self.info.one("epoch")):
            raise PkggenError(f'.SRCINFO: epoch is "{text}"', "it must be a whole number")
        return int(text or 0)


def read_clone(root: Path, machine: str) -> Clone | None:
    """None if the folder states no version, as a new package's clone does not."""
    info, text = parse_srcinfo(_read(root / ".SRCINFO")), _read(root / "PKGBUILD")
    sources = {source.name: source for source in info.sources(machine)}
    followed = trace(text, info.packages, sources)
    # A file that was added to the PKGBUILD after the .SRCINFO was last made.
    names = {path.name for path in root.iterdir()} & {*followed.variables.get("source", ())}
    if late := sorted(names - sources.keys()):
        sources |= {name: Listed(name, None, Pin()) for name in late}
        followed = trace(text, info.packages, sources)
    _check_in_step(info, followed)
    return Clone(root, info, text, followed, (*sources.values(),)) if info.one("pkgver") else None


def one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _check_in_step(info: SrcInfo, followed: Trace) -> None:
    """To choose between two versions would be to change one of them unasked."""
    for key in ("pkgver", "pkgrel", "epoch"):
        written = "".join(followed.variables.get(key, UNKNOWN))
        if UNKNOWN not in written and (written or "0") != (info.one(key) or "0"):
            stated = f"has {info.one(key)}" if info.one(key) else "does not"
            raise PkggenError(
                f"cannot adopt this clone: PKGBUILD has {key}={written}, and .SRCINFO {stated}",
                _REFRESH,
            )


def _read(path: Path) -> str:
    """Old files have names in other encodings, which are no reason to stop."""
    if not path.is_file():
        return ""
    if path.stat().st_size > MAX_BYTES:
        raise PkggenError(f"{path.name}: is over the limit of {MAX_BYTES >> 20} MiB", "shorten it")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        return path.read_text("latin-1")
