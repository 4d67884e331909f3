"""What makepkg or the AUR would refuse before anything is built."""

from collections.abc import Iterator
from pathlib import Path

from pkggen.bash.values import is_known
from pkggen.checks.finding import Finding, unchecked
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.pkgbuild.stale import stale
from pkggen.trace.arguments import may_make_any_file


def check(pkgbuild: Pkgbuild, srcinfo: SrcInfo, folder: Path) -> Iterator[Finding]:
    yield from _not_read(pkgbuild)
    if pkgbuild.is_complete:
        for suffix in ("", f"_{pkgbuild.machine}"):
            yield from _counts(pkgbuild, suffix)
    for key in ("install", "changelog"):
        yield from _files(pkgbuild, key, folder)
    if srcinfo.base:
        yield from _srcinfo(pkgbuild, srcinfo)


def _not_read(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    if not pkgbuild.is_complete:
        yield unchecked("what `source` or `eval` declares was not read", "syntax")
    if computed := [key for key, values in pkgbuild.info.base.items() if not is_known(*values)]:
        yield unchecked(f"only running the file would tell its {', '.join(computed)}", "syntax")


def _counts(pkgbuild: Pkgbuild, suffix: str) -> Iterator[Finding]:
    """Each list of sums goes with `source` entry by entry."""
    base, key = pkgbuild.written.base, f"source{suffix}"
    sources = base.get(key, ())
    lists = {name: base[name] for kind in SUMS if base.get(name := f"{kind}sums{suffix}")}
    if not is_known(*sources, *(entry for sums in lists.values() for entry in sums)):
        return
    if sources and not lists:
        yield _about_sums(pkgbuild, key, f"{key} has no sums")
    for name, sums in lists.items():
        if sources and len(sums) != len(sources):
            message = f"{key} has {len(sources)} entries, and {name} has {len(sums)}"
            yield _about_sums(pkgbuild, name, message)


def _about_sums(pkgbuild: Pkgbuild, key: str, message: str) -> Finding:
    origin = str(pkgbuild.origin_of(key))
    return Finding("error", key, message, "run `updpkgsums`", check="source", origin=origin)


def _files(pkgbuild: Pkgbuild, key: str, folder: Path) -> Iterator[Finding]:
    present = {path.name for path in folder.iterdir()}
    for package in pkgbuild.written.packages:
        for name in filter(is_known, pkgbuild.written.all(key, package)):
            if name in present or "/" in name:
                continue
            message, origin = f'there is no file "{name}"', str(pkgbuild.origin_of(key, package))
            if maker := _may_make(pkgbuild, name):
                yield unchecked(f"{message}, but {maker} may make it", "source")
            else:
                fix = "put it beside the PKGBUILD"
                yield Finding("error", name, message, fix, check="source", origin=origin)


def _may_make(pkgbuild: Pkgbuild, name: str) -> str:
    """Where a command stands that may write the file."""
    for call in pkgbuild.calls:
        is_named = any(word.endswith(name) for word in call.words)
        if is_named or (not call.phase and may_make_any_file(call)):
            return str(call.origin)
    return ""


def _srcinfo(pkgbuild: Pkgbuild, srcinfo: SrcInfo) -> Iterator[Finding]:
    if found := stale(pkgbuild, srcinfo):
        origin = str(pkgbuild.origin_of(found[0].key, found[0].package))
        message = "\n".join([".SRCINFO is stale", *dict.fromkeys(map(str, found))])
        fix = "run `pkggen render --pkgbuild .`, or `makepkg --printsrcinfo > .SRCINFO`"
        yield Finding("error", ".SRCINFO", message, fix, check="srcinfo", origin=origin)
