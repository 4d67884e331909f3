"""What a clone says of itself, in its .SRCINFO and the text of its PKGBUILD."""

import datetime
import re
from dataclasses import dataclass
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.maintain.shell.trace import Trace, trace
from pkggen.maintain.shell.words import UNKNOWN
from pkggen.maintain.srcinfo import PATCH_ENDINGS, Listed, SrcInfo, parse_srcinfo
from pkggen.sources.lock import Release
from pkggen.targets.stamp import is_stamped
from pkggen.tomlfile import read_text, refuse_conflict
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
    _check_in_step(info, followed)
    if not info.one("pkgver"):
        return None
    # A .SRCINFO is often older than its PKGBUILD, and then lacks what was added since.
    written = SrcInfo(followed.variables, {})
    late = [s for s in written.sources(machine) if s.name not in sources and _is_patch(s, root)]
    if late:
        sources |= {source.name: source for source in late}
        followed = trace(text, info.packages, sources)
    return Clone(root, _with_late_relations(info, written), text, followed, (*sources.values(),))


def _is_patch(source: Listed, root: Path) -> bool:
    """Whether it may be one. A later archive would be for a later version, which is refused."""
    if source.url:
        return UNKNOWN not in source.url + source.name and source.name.endswith(PATCH_ENDINGS)
    return source.name in {path.name for path in root.iterdir()}


def _with_late_relations(info: SrcInfo, written: SrcInfo) -> SrcInfo:
    base, packages = dict(info.base), {name: dict(own) for name, own in info.packages.items()}
    for key in ("depends", "makedepends", "checkdepends", "optdepends"):
        entries = map(one_line, written.all(key))
        late = [entry for entry in entries if UNKNOWN not in entry and entry not in info.all(key)]
        for fields in (base, *(own for own in packages.values() if key in own)):
            fields[key] = [*fields.get(key, ()), *late]
    return SrcInfo(base, packages)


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
    text = read_text(path, path.name, or_latin_1=True) if path.is_file() else ""
    refuse_conflict(text, path.name)
    return text
