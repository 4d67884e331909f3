"""Resolving patches, so that a fix is applied once whoever supplies its bytes."""

from collections.abc import Mapping
from typing import Any

import msgspec

from pkggen.recipe.document import Origin
from pkggen.recipe.keys.layer import PatchKeys, SourceKeys
from pkggen.recipe.locate import Locator, find_file
from pkggen.recipe.merge import Scope
from pkggen.recipe.plan import Patch

_ADDRESS = ("file", "url", "name", "sha512", "left_out")


def resolve_patches(scope: Scope, locator: Locator, version: str) -> list[Patch]:
    known = {fix.file: fix for fix in scope.keys.known_fixes if fix.file}
    patches: list[Patch] = []
    for values, origin in scope.entries.get("patches", ()):
        # A known fix already says how and why it is applied, so naming its file is enough.
        if fix := known.get(values.get("file") or values.get("name")):
            values = _placed_like(fix, values)
        patch = _patch(values, origin, locator, version)
        twin = next((earlier for earlier in patches if _replaces(patch, earlier)), None)
        if twin:
            placed = _placed_like(twin.keys, values)
            patches[patches.index(twin)] = _patch(placed, origin, locator, version)
        else:
            patches.append(patch)
    return patches


def _placed_like(other: PatchKeys, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, and whatever else `other` says of how and why it is applied."""
    stated = msgspec.to_builtins(other)
    return {key: value for key, value in stated.items() if key not in _ADDRESS} | dict(values)


def _replaces(patch: Patch, earlier: Patch) -> bool:
    """Whether a patch is a maintainer's own copy of one that the recipe below would download."""
    if not earlier.keys.url or earlier.origin.file == patch.origin.file:
        return False
    checksum = patch.source.pin.sha512
    same_bytes = checksum is not None and checksum == earlier.source.pin.sha512
    same_place = patch.keys.dir in (None, earlier.keys.dir)
    return patch.label == earlier.label or (same_bytes and same_place)


def _patch(values: Mapping[str, Any], origin: Origin, locator: Locator, version: str) -> Patch:
    keys = msgspec.convert(values, PatchKeys)
    if keys.url:
        remote = SourceKeys(url=keys.url, name=keys.name or keys.file, kind="patch")
        download = locator.source(remote, origin, version)
        wants_other_bytes = keys.sha512 not in (None, download.pin.sha512)
        if not (keys.file and (find_file(keys.file, origin) or wants_other_bytes)):
            return Patch(download, keys, origin)
        if origin.is_bundled:
            # No layer of the user's names this file, so they are told if it is another patch.
            keys = msgspec.structs.replace(keys, sha512=download.pin.sha512)
    local = SourceKeys(file=keys.file, kind="patch")
    return Patch(locator.source(local, origin, version, keys.sha512), keys, origin)
