"""A PKGBUILD's `source` as sources of the kinds that recipes have."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from pkggen.bash.calls import Call
from pkggen.bash.values import SRCDIR, STARTDIR, shown
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.srcinfo import PATCH_ENDINGS, Listed
from pkggen.pkgbuild.trees import top_of
from pkggen.plan.source import Archive, GitCommit, GitTag, PatchFile, PlainFile, Repository, Source
from pkggen.sources.checksums import file_pin
from pkggen.sources.endings import archive_ending
from pkggen.trace import arguments

Locate = Callable[[str], Path | None]  # gives the file of a local source, by its name

_GIT = re.compile(r"(?:git\+|(?=git:))([^#]+)#(?:tag=(.+)|commit=([0-9a-f]{40}))")


def files_in(folder: Path) -> Locate:
    return {path.name: path for path in folder.iterdir() if path.is_file()}.get


def sources_of(pkgbuild: Pkgbuild, locate: Locate) -> dict[str, Source]:
    """By their names, and in their order."""
    listed = pkgbuild.info.sources(pkgbuild.machine)
    return {each.name: _source(pkgbuild, each, locate) for each in listed}


def source_at(path: str, sources: Mapping[str, Source]) -> Source | None:
    folder, name = posixpath.split(path)
    return sources.get(name) if folder in (SRCDIR, STARTDIR) else None


def bazel_download(pkgbuild: Pkgbuild, sources: Mapping[str, Source]) -> tuple[Call, Source] | None:
    """The command that puts a download in a folder of $srcdir under the name bazel."""
    for call in pkgbuild.calls:
        copy = arguments.transfer(call)
        if not copy or call.conditions or len(copy.sources) > 1:
            continue
        destination = call.path(copy.destination)
        source = source_at(call.path(copy.sources[0]), sources)
        if source and source.url and top_of(destination) and destination.endswith("/bazel"):
            return call, source
    return None


def _source(pkgbuild: Pkgbuild, listed: Listed, locate: Locate) -> Source:
    name, url = listed.name, listed.url
    origin = str(pkgbuild.origin_of(listed.key, entry=shown(name)))
    if listed.is_repository:
        return _repository(listed, origin)
    path = None if url else locate(name)
    pin = file_pin(path) if path else listed.pin
    if archive_ending(name):
        return Archive(name, url, path=path, pin=pin, origin=origin)
    if name.endswith(PATCH_ENDINGS):
        return PatchFile(name, url, path=path, pin=pin, origin=origin)
    return PlainFile(name, url, path=path, pin=pin, origin=origin)


def _repository(listed: Listed, origin: str) -> Source:
    name, pin = listed.name, listed.pin
    git = _GIT.fullmatch((listed.url or "").replace("?signed", ""))
    if not git:
        return Repository(name, listed.url, origin=origin)
    url, tag, commit = git.groups()
    if tag:
        return GitTag(name, url, tag=tag, pin=pin, origin=origin)
    return GitCommit(name, url, commit=commit, pin=replace(pin, commit=commit), origin=origin)
