"""What makepkg or the AUR would refuse before anything is built."""

from collections.abc import Iterator
from pathlib import Path

from pkggen.bash.complaints import complaint_about
from pkggen.bash.values import is_known
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.errors import PkggenError
from pkggen.pkgbuild.script import Script
from pkggen.pkgbuild.srcinfo import SUMS, SrcInfo
from pkggen.pkgbuild.stale import stale


def check(script: Script, srcinfo: SrcInfo, path: Path) -> Iterator[Result]:
    yield from _syntax(script)
    if not script.is_complete:
        yield Unchecked("syntax", "what `source` or `eval` declares was not read")
    yield from _counts(script)
    yield from _files(script, path.parent)
    if srcinfo.base and (found := list(stale(script, srcinfo))):
        origin = str(script.at(script.line_of(found[0].key, found[0].package)))
        message = "\n".join([".SRCINFO is stale", *dict.fromkeys(map(str, found))])
        fix = "run `makepkg --printsrcinfo > .SRCINFO`"
        yield Finding("srcinfo", "error", ".SRCINFO", origin, message, fix)


def _syntax(script: Script) -> Iterator[Result]:
    try:
        complaint = complaint_about(script.text)
    except PkggenError as error:
        yield Unchecked("syntax", error.message)
        return
    if complaint:
        origin, message = str(script.at(complaint.line)), f"bash cannot read it: {complaint.text}"
        yield Finding("syntax", "error", "PKGBUILD", origin, message, "correct that line")


def _counts(script: Script) -> Iterator[Finding]:
    """Each list of sums goes with `source` entry by entry."""
    base = script.written.base
    for suffix in ("", f"_{script.machine}") if script.is_complete else ():
        sources = base.get(f"source{suffix}", ())
        lists = {key: base[key] for kind in SUMS if base.get(key := f"{kind}sums{suffix}")}
        if not is_known(*sources, *(entry for sums in lists.values() for entry in sums)):
            continue
        if sources and not lists:
            origin = str(script.at(script.line_of(f"source{suffix}")))
            message = f"source{suffix} has no sums"
            yield Finding("source", "error", f"source{suffix}", origin, message, "run `updpkgsums`")
        for key in (key for key, sums in lists.items() if len(sums) != len(sources)):
            message = f"source{suffix} has {len(sources)} entries, and {key} has {len(lists[key])}"
            origin = str(script.at(script.line_of(key)))
            yield Finding("source", "error", key, origin, message, "run `updpkgsums`")


def _files(script: Script, folder: Path) -> Iterator[Finding]:
    for key in ("install", "changelog"):
        for package in script.written.packages:
            for name in filter(is_known, script.written.all(key, package)):
                if name not in {path.name for path in folder.iterdir()} and "/" not in name:
                    origin = str(script.at(script.line_of(key, package)))
                    message, fix = f'there is no file "{name}"', "put it beside the PKGBUILD"
                    yield Finding("source", "error", name, origin, message, fix)
