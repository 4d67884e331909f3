"""No search path, pkg-config file or other text names a folder of the build."""

import re
from collections.abc import Iterator
from posixpath import dirname

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.loader import ORIGIN
from pkggen.verify.result import Verdict
from pkggen.verify.root import MAX_TEXT

_OF_THE_SYSTEM = re.compile(r"/(usr|opt|lib|lib64|bin|sbin|etc|run|var(?!/tmp))(/(?!src/)|$)")
_IS_A_RECORD = re.compile(r"\.(pyc|so|a|h|hpp|inc)$|\.so\.|^/usr/src/debug/|-info/")


def check(installed: Installed) -> Iterator[Verdict]:
    places = (*_in_search_paths(installed), *_in_pkgconfig(installed))
    findings = [
        Finding("error", path, f"{path} names {place or 'the current folder'}")
        for path, place in places
    ]
    named = {finding.subject for finding in findings}
    findings += [finding for finding in _in_texts(installed) if finding.subject not in named]
    yield Verdict("build-path", "no build path", findings)


def _in_search_paths(installed: Installed) -> Iterator[tuple[str, str]]:
    for path, elf in installed.root.elves.items():
        for place in (*elf.runpath, *elf.rpath):
            if not _is_searchable(installed, path, place):
                yield path, place


def _is_searchable(installed: Installed, path: str, place: str) -> bool:
    if not (origin := ORIGIN.match(place)):
        return bool(_OF_THE_SYSTEM.match(place))
    # A wheel's own files keep relative leftovers of its build; they stay inside it.
    folder = installed.root.resolve(dirname(path) + place[origin.end() :])
    return not installed.layout.is_public(path) or folder in installed.root.entries


def _in_pkgconfig(installed: Installed) -> Iterator[tuple[str, str]]:
    for path in (path for path in installed.root.files if path.endswith(".pc")):
        text = installed.root.at(path).read_text(errors="replace")
        text = re.sub(r"(?m)^(#|URL:|Description:).*", "", text)
        places = re.findall(r"(?:^|[\s=,]|-[IL])(/[^\s,]*)", text)
        yield from ((path, place) for place in places if not _OF_THE_SYSTEM.match(place))


def _in_texts(installed: Installed) -> Iterator[Finding]:
    """Compiled files are left out, since they name their sources only for messages."""
    root = installed.root
    for package in installed.release.packages:
        if not package.build_folder:
            continue
        folder = re.escape(package.build_folder.rstrip("/"))
        pattern = re.compile(
            rf"(?<![\w.-]){folder}/(?:{re.escape(package.base)}/)?(src|pkg)/[\w./+-]*"
        )
        for path in root.files:
            if root.entries[path].package != package.name or _IS_A_RECORD.search(path):
                continue
            content = root.head(path, min(root.entries[path].size, MAX_TEXT))
            if package.build_folder.encode() not in content or b"\0" in content:
                continue
            if found := pattern.search(content.decode(errors="replace")):
                fix = "give the build the real prefix, and $pkgdir only as DESTDIR"
                yield Finding(
                    "warning", path, f"{path} names {found[0]}", fix if found[1] == "pkg" else ""
                )
