"""A PKGBUILD's `source` as the sources of a Plan."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from pkggen.bash.calls import Call
from pkggen.bash.values import SRCDIR, STARTDIR
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.script import Script
from pkggen.pkgbuild.srcinfo import PATCH_ENDINGS, Listed
from pkggen.pkgbuild.trees import top_of
from pkggen.plan.source import Archive, GitCommit, GitTag, PatchFile, PlainFile, Repository, Source
from pkggen.sources.checksums import file_pin
from pkggen.sources.endings import archive_ending

Locate = Callable[[str], Path | None]  # gives the file of a local source, by its name


def files_in(folder: Path) -> Locate:
    return {path.name: path for path in folder.iterdir() if path.is_file()}.get


def sources_of(script: Script, locate: Locate) -> dict[str, Source]:
    """By their names, and in their order."""
    return {
        each.name: _source(script, each, locate) for each in script.info.sources(script.machine)
    }


def source_at(path: str, sources: Mapping[str, Source]) -> Source | None:
    folder, name = posixpath.split(path)
    return sources.get(name) if folder in (SRCDIR, STARTDIR) else None


def bazel_download(script: Script, sources: Mapping[str, Source]) -> tuple[Call, Source] | None:
    """The command that puts a download in a folder of $srcdir under the name bazel."""
    for call in script.calls:
        copy = usage.transfer(call)
        if copy and call.path(copy.destination).endswith("/bazel") and not call.conditions:
            source = source_at(call.path(copy.sources[0]), sources)
            if source and source.url and top_of(call.path(copy.destination)):
                return call, source
    return None


def _source(script: Script, listed: Listed, locate: Locate) -> Source:
    name, url = listed.name, listed.url
    path = None if url else locate(name)
    origin, pin = str(script.at(_line_of(name, script))), file_pin(path) if path else listed.pin
    if listed.is_repository:
        address = (url or "").replace("?signed", "")
        if tagged := re.fullmatch(r"(?:git\+|(?=git:))([^#]+)#tag=(.+)", address):
            return GitTag(name, tagged[1], tag=tagged[2], pin=pin, origin=origin)
        if fixed := re.fullmatch(r"(?:git\+|(?=git:))([^#]+)#commit=([0-9a-f]{40})", address):
            pin = replace(pin, commit=fixed[2])
            return GitCommit(name, fixed[1], commit=fixed[2], pin=pin, origin=origin)
        return Repository(name, url, origin=origin)
    if archive_ending(name):
        return Archive(name, url, path=path, pin=pin, origin=origin)
    kind = PatchFile if name.endswith(PATCH_ENDINGS) else PlainFile
    return kind(name, url, path=path, pin=pin, origin=origin)


def _line_of(name: str, script: Script) -> int:
    """The line of `source` that has the name; its first, if the name is made of variables."""
    first = script.line_of("source")
    array = "\n".join(script.text.split("\n")[first - 1 :]).partition(")")[0]
    return first + array.count("\n", 0, max(array.find(name), 0))
