"""No search path or pkg-config file names a folder of the build."""

import re
from collections.abc import Iterator
from posixpath import dirname

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.loader import ORIGIN
from pkggen.verify.result import Verdict

_OF_THE_SYSTEM = re.compile(r"/(usr|opt|lib|lib64|bin|sbin|etc|run|var(?!/tmp))(/(?!src/)|$)")


def check(installed: Installed) -> Iterator[Verdict]:
    places = (*_in_search_paths(installed), *_in_pkgconfig(installed))
    findings = (
        Finding("error", path, f"{path} names {place or 'the current folder'}")
        for path, place in places
    )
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
