"""A Plan whose main source is something on this machine."""

import stat
import tarfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pkggen.build.request import Request
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive
from pkggen.sources.checksums import file_pin
from pkggen.sources.endings import archive_ending


def with_tree(plan: Plan, tree: Path, request: Request) -> Plan:
    own = (request.folder, request.work.parent, request.network.cache)
    return with_archive(plan, _packed(tree, request.work / "source.tar", own), strip=1)


def with_archive(plan: Plan, archive: Path, strip: int) -> Plan:
    if not (ending := archive_ending(archive.name)):
        raise PkggenError(
            f"--source: {archive} is not named like a tar or zip archive", "rename it"
        )
    name = f"{plan.recipe}-{plan.version}{ending}"
    pin = file_pin(archive)
    source = Archive(name, path=archive, pin=pin, strip=strip)
    return plan.on_each_machine(lambda each: replace(each, source=source))


def _packed(tree: Path, archive: Path, own: Iterable[Path]) -> Path:
    """`own` are the folders that a build writes to, which may lie in the tree."""
    left_out = {".git", *(str(path.relative_to(tree)) for path in own if tree in path.parents)}

    def wanted(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        name = member.name.removeprefix("source/")
        # Neither history nor the links that Bazel leaves at the top are source.
        if name in left_out or (member.issym() and name.startswith("bazel-") and "/" not in name):
            return None
        # A folder's time changes with what was left out, and would look like a new source.
        member.mtime = 0 if member.isdir() else member.mtime
        member.mode |= stat.S_IWUSR  # a tree that is kept read-only must still take patches
        return member

    with tarfile.open(archive, "w") as tar:
        tar.add(tree, "source", filter=wanted)
    return archive
