"""Which patch a name means, and what its successor is called."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.origin import Origin
from pkggen.plan.source import PatchFile
from pkggen.release.fix.patched import Patched
from pkggen.schema import FileName
from pkggen.sources.checksums import file_pin

_ENDING = re.compile(r"\.(?:patch|diff)(?:\.(?:gz|bz2|xz|zst))?$")
_RELEASE = re.compile(r"-\d+(?:\.\d+)+(?:-[a-z]+\d+)?(?:-\d+)?$")


def refuse_bad_name(name: str) -> None:
    with suppress(msgspec.ValidationError):
        if msgspec.convert(_with_ending(name), FileName).isprintable():
            return
    raise PkggenError(f"{name!r} cannot be a patch's name", "give one like fix-build.patch")


def without_ending(name: str) -> str:
    return _ENDING.sub("", name)


def is_called(label: str, name: str) -> bool:
    """The ending may be left out. No other difference is passed over."""
    return name in (label, without_ending(label))


def stem_of(patch: Patch) -> str:
    """What its successors' names start with. Only a successor's own ends in a release."""
    stem = without_ending(patch.label)
    return _RELEASE.sub("", stem) if patch.replaces else stem


def find_patch(package: Patched, name: str) -> Patch | None:
    """The patch of that name, or else the one that has taken its place."""
    for patch in package.patches:
        if name in (patch.label, patch.source.name):
            return patch
    for patch in package.patches:
        if is_called(patch.label, name):
            return patch
    return next((patch for patch in package.patches if _succeeds(patch, name)), None)


def undeclared(root: Path, name: str) -> Patch:
    """A new patch, which may be a file that the workspace has already."""
    label = _with_ending(name)
    source, path = PatchFile(label), root / label
    if path.is_symlink():
        raise PkggenError(f"{label} is a link", "remove it, or give the patch another name")
    if path.is_file():
        source = replace(source, path=path, pin=file_pin(path))
    return Patch(source, label, label, "", Placement(), Origin(label, 0))


def _succeeds(patch: Patch, name: str) -> bool:
    if not patch.replaces:
        return False
    if is_called(patch.replaces, name):
        return True
    # After a second rebase, only the first file, which stays beside it, shows its first name.
    path = patch.source.path
    is_beside = path is not None and path.with_name(_with_ending(name)).is_file()
    return is_beside and stem_of(patch) == without_ending(name)


def _with_ending(name: str) -> str:
    return name if name.endswith((".patch", ".diff")) else f"{name}.patch"
