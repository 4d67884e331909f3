"""A Plan whose main source is something on this machine."""

import tarfile
from dataclasses import replace
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.recipe.locate import archive_ending
from pkggen.recipe.plan import Plan
from pkggen.sources.digests import file_pin
from pkggen.sources.source import Source


def with_source(plan: Plan, path: Path, work: Path) -> Plan:
    """`path` is an archive laid out like the pinned one, or a tree."""
    if path.is_dir():
        return with_archive(plan, _packed(path, work / "source.tar"), strip=1)
    if not archive_ending(path.name):
        raise PkggenError(f"--source: {path} is neither a folder nor a tar or zip archive")
    return with_archive(plan, path, plan.source.strip)


def with_archive(plan: Plan, archive: Path, strip: int) -> Plan:
    name = f"{plan.recipe}-{plan.version}{archive_ending(archive.name)}"
    pin = file_pin(archive)
    return replace(plan, source=Source(name, "archive", path=archive, pin=pin, strip=strip))


def _packed(tree: Path, archive: Path) -> Path:
    def wanted(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        name = member.name.removeprefix("source/")
        # Neither history nor the links that Bazel leaves at the top are source.
        if name == ".git" or (member.issym() and name.startswith("bazel-") and "/" not in name):
            return None
        # A folder's time changes with what was left out, and would look like a new source.
        member.mtime = 0 if member.isdir() else member.mtime
        return member

    with tarfile.open(archive, "w") as tar:
        tar.add(tree, "source", filter=wanted)
    return archive
