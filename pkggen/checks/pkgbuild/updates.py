"""An update must reach the package's users, and keep their settings."""

import re
from collections.abc import Callable, Iterator

from pkggen.bash.calls import Call
from pkggen.bash.tracer import TooInvolved, Tracer
from pkggen.bash.values import is_literal, shown
from pkggen.checks.finding import Finding, Severity
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.pkgbuild.vercmp import vercmp
from pkggen.trace import usage

NAME = "update"
_A_HASH = r"(git( -C \S+)? (rev-parse|(log|show) .*(format|pretty)=\W*(format:)?\W*%[hH])|hg id)"
_STARTS_WITH_A_HASH = re.compile(
    rf"""((echo( -n)?|printf( \W*[a-z]?%s\S*)?) "?[a-z]?\$\()?{_A_HASH}"""
)
_DESCRIBES = re.compile(r"git( -C \S+)? describe\b(?!.*--(abbrev=0|exact-match))")

Where = Callable[[str], object]  # gives the origin of a key


def check(pkgbuild: Pkgbuild, committed: SrcInfo | None) -> Iterator[Finding]:
    computes_it = "pkgver" in pkgbuild.functions
    if computes_it:
        yield from _of_the_function(pkgbuild)
    if committed and pkgbuild.is_complete:
        yield from against(committed, pkgbuild.written, pkgbuild.origin_of, computes_it)


def against(
    old: SrcInfo, new: SrcInfo, where: Where, computes_pkgver: bool = False
) -> Iterator[Finding]:
    is_comparable = is_literal(old.version, new.version) and old.one("pkgver") and new.one("pkgver")
    if not is_comparable or old.one("pkgbase") != new.one("pkgbase"):
        return
    yield from _order(old, new, where, computes_pkgver)
    yield from _dropped_backups(old, new, where)
    if old.one("pkgver") != new.one("pkgver") and not computes_pkgver:
        yield from _source_left_behind(old, new, where)


def _order(old: SrcInfo, new: SrcInfo, where: Where, computes_pkgver: bool) -> Iterator[Finding]:
    if vercmp(new.version, old.version) >= 0:
        return
    severity: Severity = "error"
    if vercmp(new.one("epoch") or "0", old.one("epoch") or "0") < 0:
        key, fix = "epoch", f"set epoch to {old.one('epoch')} again; it can never be lowered"
    elif new.one("pkgver") == old.one("pkgver"):
        key, fix = "pkgrel", f"raise the release above {old.one('pkgrel')}"
    else:
        key, fix = "pkgver", "take a version that sorts later, or raise epoch"
        severity = "warning" if computes_pkgver else "error"
    message = (
        f"pacman sees {new.version} as older than the last commit's {old.version}, "
        "so its users would not get this update"
    )
    yield Finding(severity, key, message, fix, check=NAME, origin=str(where(key)))


def _dropped_backups(old: SrcInfo, new: SrcInfo, where: Where) -> Iterator[Finding]:
    kept = {path for package in ("", *new.packages) for path in new.all("backup", package)}
    if not is_literal(*kept):
        return
    for package in ("", *(name for name in old.packages if name in new.packages)):
        for path in old.all("backup", package):
            if is_literal(path) and path not in kept:
                message = f"backup no longer has {path}, so an update overwrites a user's edits"
                fix = "put it back, unless the package no longer has that file"
                yield Finding(
                    "warning", path, message, fix, check=NAME, origin=str(where("backup"))
                )


def _source_left_behind(old: SrcInfo, new: SrcInfo, where: Where) -> Iterator[Finding]:
    before, after = _downloads(old), _downloads(new)
    if after and before == after and is_literal(*after):
        message = f"the version has moved from {old.one('pkgver')}, and no source has moved with it"
        fix = "point the source at the new release"
        yield Finding("warning", "source", message, fix, check=NAME, origin=str(where("source")))


def _downloads(info: SrcInfo) -> set[str]:
    """Each address and each sum, since a file may change at its address."""
    listed = [each for machine in info.all("arch") for each in info.sources(machine) if each.url]
    return {text for each in listed for text in (each.url or "", *each.sums.values())}


def _of_the_function(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    pipe = _last_output(pkgbuild)
    if not pipe:
        return
    command, origin = shown(str(pipe[0])), str(pipe[0].origin)
    only_shortens = all(call.program in ("cut", "head") for call in pipe[1:])
    if only_shortens and _STARTS_WITH_A_HASH.match(command):
        message = "pkgver() starts with a commit's hash, so versions will not sort by age"
        fix = "start it with a count, as in r$(git rev-list --count HEAD).HASH"
        yield Finding("warning", "pkgver", message, fix, check=NAME, origin=origin)
    elif len(pipe) == 1 and _DESCRIBES.match(command):
        severity: Severity = "error" if "--long" in command else "warning"
        message = "pkgver() prints hyphens after a tag, and makepkg refuses those"
        fix = "pipe it through sed 's/-/.r/;s/-/./g'"
        yield Finding(severity, "pkgver", message, fix, check=NAME, origin=origin)


def _last_output(pkgbuild: Pkgbuild) -> tuple[Call, ...]:
    """The one command of pkgver() that prints, if there is just one and it always runs."""
    tracer = Tracer(pkgbuild.top.copy())
    tracer.functions = dict(pkgbuild.functions)
    try:
        tracer.enter("pkgver", "pkgver")
    except TooInvolved:
        return ()
    calls = [call for call in tracer.calls if not (call.depth or usage.changes_folder(call))]
    pipes = usage.pipes(calls)
    return pipes[0] if len(pipes) == 1 and not pipes[0][0].conditions else ()
