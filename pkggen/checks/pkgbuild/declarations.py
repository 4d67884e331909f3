"""What makepkg or the AUR would refuse before anything is built."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from pkggen.bash.values import is_known, is_literal
from pkggen.checks.finding import Finding, Severity, unchecked
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.lint import refusals
from pkggen.pkgbuild.srcinfo import Listed, SrcInfo
from pkggen.pkgbuild.stale import stale
from pkggen.trace.arguments import may_make_any_file

# How many each kind of sum has, as a pattern says that.
_DIGITS = {"ck": "{1,10}", "md5": "{32}", "sha1": "{40}", "sha224": "{56}", "sha256": "{64}"}
_DIGITS |= {"sha384": "{96}", "sha512": "{128}", "b2": "{128}"}


def check(pkgbuild: Pkgbuild, srcinfo: SrcInfo, folder: Path) -> Iterator[Finding]:
    yield from _not_read(pkgbuild)
    yield from refused_by_makepkg(pkgbuild)
    if pkgbuild.is_complete:
        for suffix in ("", *(f"_{machine}" for machine in pkgbuild.written.all("arch"))):
            yield from _counts(pkgbuild, suffix)
            yield from _malformed_sums(pkgbuild, suffix)
        yield from _namesakes(pkgbuild)
    for key in ("install", "changelog"):
        yield from _files(pkgbuild, key, folder)
    if srcinfo.base:
        yield from _srcinfo(pkgbuild, srcinfo)


def refused_by_makepkg(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    for each in refusals(pkgbuild):
        severity: Severity = "error" if each.is_certain else "warning"
        origin = str(each.origin)
        yield Finding(severity, each.key, each.message, each.fix, check="makepkg", origin=origin)


def encoding(file: Path, label: str) -> Iterator[Finding]:
    """The rest of the file is judged as if it were saved well."""
    content = file.read_bytes()
    fix = "save it as UTF-8 with Unix line endings, as `dos2unix` does"
    severity: Severity = "error"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        message = "it is in UTF-16, which bash cannot read"
    elif b"\r" in content:
        message = "it has CRLF line endings, which makepkg refuses"
    elif content.startswith(codecs.BOM_UTF8):
        message = "it starts with a byte order mark, so bash takes its first line for a command"
        if content.removeprefix(codecs.BOM_UTF8).startswith((b"#", b"\n")):
            severity = "warning"
    else:
        return
    yield Finding(severity, "PKGBUILD", message, fix, check="makepkg", origin=f"{label}, line 1")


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
        if len(sums) != len(sources):
            message = f"{key} has {len(sources)} entries, and {name} has {len(sums)}"
            yield _about_sums(pkgbuild, name, message)


def _malformed_sums(pkgbuild: Pkgbuild, suffix: str) -> Iterator[Finding]:
    """These need no download, which for another machine's source may never be tried here."""
    for kind, digits in _DIGITS.items():
        key = f"{kind}sums{suffix}"
        for entry in filter(is_literal, pkgbuild.written.base.get(key, ())):
            is_a_sum = re.fullmatch(f"[0-9a-fA-F]{digits}", entry) and entry.strip("0")
            if entry not in ("", "SKIP") and not is_a_sum:
                message = f'{key} has "{entry}", which is no {kind}sum'
                origin, fix = str(pkgbuild.origin_of(key, entry=entry)), "run `updpkgsums`"
                yield Finding("error", key, message, fix, check="source", origin=origin)


def _namesakes(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    """makepkg does not download a file whose name is there already."""
    first: dict[str, Listed] = {}
    for each in pkgbuild.written.sources(pkgbuild.machine):
        other = first.setdefault(each.name, each)
        if each.url and other.url not in (None, each.url) and is_known(each.text, other.text):
            message = f"two sources are saved as {each.name}, so only the first is downloaded"
            origin, fix = str(pkgbuild.origin_of(each.key)), "give one a name: NAME::URL"
            yield Finding("error", each.name, message, fix, check="source", origin=origin)


def _about_sums(pkgbuild: Pkgbuild, key: str, message: str) -> Finding:
    origin = str(pkgbuild.origin_of(key))
    return Finding("error", key, message, "run `updpkgsums`", check="source", origin=origin)


def _files(pkgbuild: Pkgbuild, key: str, folder: Path) -> Iterator[Finding]:
    for package in ("", *pkgbuild.written.packages):
        for name in filter(is_literal, pkgbuild.written.all(key, package)):
            if os.path.isfile(folder / name):  # noqa: PTH113, since Path raises for a long name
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
