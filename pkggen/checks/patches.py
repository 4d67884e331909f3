"""Trying one of a Plan's patches on a tree, for `--fix` and `patch`."""

from pathlib import Path

from pkggen.checks.inputs import Downloads
from pkggen.checks.readers.patch import Trial, read_patch, try_patch
from pkggen.checks.tree import Tree
from pkggen.plan.actions import Patch
from pkggen.sources.diff_headers import files_of
from pkggen.sources.fetch import Fetched


def file_of(patch: Patch, downloads: Downloads) -> Path | None:
    got = downloads.get(patch.source.key)
    return got.path if isinstance(got, Fetched) else patch.source.path


def text_of(patch: Patch, file: Path) -> bytes:
    return read_patch(file, patch.compressor)


def files_touched(patch: Patch, file: Path) -> set[str]:
    return files_of(text_of(patch, file), patch.placement.strip, patch.placement.dir or "")


def try_on(tree: Tree, patch: Patch, file: Path) -> Trial:
    placement = patch.placement
    if placement.copy_to:
        return Trial("applies", changes={placement.copy_to: file.read_bytes()})
    return try_patch(tree, text_of(patch, file), placement.strip, placement.dir or "")
