"""A clone's PKGBUILD and .SRCINFO, once it is sure that they agree on what is built."""

import datetime
import re
from dataclasses import replace
from pathlib import Path

from pkggen.bash.values import is_known
from pkggen.errors import PkggenError
from pkggen.pkgbuild.files import read_files
from pkggen.pkgbuild.following import Pkgbuild, follow
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.sources.lock import Release
from pkggen.version import Version

_REFRESH = "run `makepkg --printsrcinfo > .SRCINFO`, so that both say what you mean"


def read_clone(root: Path, machine: str) -> tuple[Pkgbuild, SrcInfo] | None:
    """None if the folder states no version, as a new package's clone does not."""
    script, srcinfo = read_files(root / "PKGBUILD", "PKGBUILD")
    pkgbuild = follow(script, srcinfo, machine)
    _check_in_step(pkgbuild, srcinfo)
    if not srcinfo.one("pkgver"):
        return None
    # A local file that only .SRCINFO lists is still the package's, should a command use it.
    listed = {source.name for source in pkgbuild.info.sources(machine)}
    local = [s.name for s in srcinfo.sources(machine) if not (s.url or s.name in listed)]
    base = {**pkgbuild.info.base, "source": [*pkgbuild.info.base.get("source", ()), *local]}
    return replace(pkgbuild, info=SrcInfo(base, pkgbuild.info.packages)), srcinfo


def release_of(info: SrcInfo, today: datetime.date) -> Release:
    number = info.one("pkgrel")
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", number):
        raise PkggenError(f'.SRCINFO: pkgrel is "{number}"', "it must be like 2 or 2.1")
    version = Version.parse(info.one("pkgver"), ".SRCINFO, pkgver")
    plain = re.fullmatch("[1-9][0-9]*", number)
    return Release(str(version), int(number) if plain else number, today)


def epoch_of(info: SrcInfo) -> int:
    if not re.fullmatch("[0-9]{0,9}", text := info.one("epoch")):
        raise PkggenError(f'.SRCINFO: epoch is "{text}"', "it must be a whole number")
    return int(text or 0)


def _check_in_step(pkgbuild: Pkgbuild, srcinfo: SrcInfo) -> None:
    """To choose between two versions, or two sums, would be to change one of them unasked."""
    for key in ("pkgver", "pkgrel", "epoch"):
        written = pkgbuild.written.one(key)
        if written and is_known(written) and written != (srcinfo.one(key) or "0"):
            stated = f"has {srcinfo.one(key)}" if srcinfo.one(key) else "does not"
            raise _refusal(f"{key}={written}, and .SRCINFO {stated}")
    stated_sums = {source.name: source.sums for source in srcinfo.sources(pkgbuild.machine)}
    for source in pkgbuild.written.sources(pkgbuild.machine):
        for kind, checksum in source.sums.items():
            other = stated_sums.get(source.name, {}).get(kind, checksum)
            if is_known(checksum) and other != checksum:
                sums = f"{checksum[:12]}... for {source.name}, and .SRCINFO has {other[:12]}..."
                raise _refusal(f"the {kind}sum {sums}")


def _refusal(difference: str) -> PkggenError:
    return PkggenError(f"cannot adopt this clone: PKGBUILD has {difference}", _REFRESH)
