"""Resolving patches, so that a fix is applied once whoever supplies its bytes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from pkggen.plan.actions import Patch, Placement
from pkggen.plan.origin import Origin
from pkggen.plan.source import Pin, Source
from pkggen.plan.variant import KnownFix
from pkggen.recipe.keys.layer import PatchKeys, SourceKeys
from pkggen.recipe.merge import Scope
from pkggen.recipe.sources import Sources

_ADDRESS = ("file", "url", "name", "sha512", "left_out", "when", "replaces")


@dataclass(frozen=True)
class Declared:
    patch: Patch
    keys: PatchKeys

    @property
    def is_unexpected(self) -> bool:
        """Whether the user's file has other bytes than the recipe knows under that name."""
        return self.keys.sha512 not in (None, self.patch.source.pin.sha512)


def resolve_patches(scope: Scope, sources: Sources, version: str) -> list[Declared]:
    known = {fix.file: fix for fix in scope.keys.known_fixes if fix.file}
    found: list[Declared] = []
    for values, origin in scope.entries.get("patches", ()):
        # A known fix already says how and why it is applied, so naming its file is enough.
        if fix := known.get(values.get("file") or values.get("name")):
            values = _placed_like(fix, values)
        new = _declared(values, origin, sources, version)
        twin = next((earlier for earlier in found if _replaces(new.patch, earlier)), None)
        if twin:
            placed = _placed_like(twin.keys, values)
            found[found.index(twin)] = _declared(placed, origin, sources, version)
        else:
            found.append(new)
    return found


def known_fixes(scope: Scope) -> tuple[KnownFix, ...]:
    return tuple(
        KnownFix(fix.file or fix.url or "", _placement(fix), not fix.left_out, origin)
        for fix, origin in zip(scope.keys.known_fixes, scope.origins("known_fixes"), strict=True)
    )


def _placed_like(other: PatchKeys, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, and whatever else `other` says of how and why it is applied."""
    stated = msgspec.to_builtins(other)
    return {key: value for key, value in stated.items() if key not in _ADDRESS} | dict(values)


def _replaces(patch: Patch, earlier: Declared) -> bool:
    """Whether a patch is a maintainer's own copy of one that the recipe below would download."""
    other = earlier.patch
    if not earlier.keys.url or other.origin.file == patch.origin.file:
        return False
    checksum = patch.source.pin.sha512
    same_bytes = checksum is not None and checksum == other.source.pin.sha512
    same_place = patch.placement.dir in (None, other.placement.dir)
    return patch.label == other.label or (same_bytes and same_place)


def _declared(
    values: Mapping[str, Any], origin: Origin, sources: Sources, version: str
) -> Declared:
    keys = msgspec.convert(values, PatchKeys)
    download = local = None
    if keys.url:
        remote = SourceKeys(url=keys.url, name=keys.name or keys.file, kind="patch")
        download = sources.source(remote, origin, version)
    if keys.file:
        local = sources.source(SourceKeys(file=keys.file, kind="patch"), origin, version)
    if download and local and local.path and origin.is_bundled:
        # No layer of the user's names this file, so they are told if it is another patch.
        keys = msgspec.structs.replace(keys, sha512=download.pin.sha512)
    source = _chosen(download, local, keys.sha512)
    label = keys.file or keys.name or source.name
    handle = keys.file or keys.name or keys.url or ""
    patch = Patch(
        source,
        label,
        handle,
        keys.why,
        _placement(keys),
        origin,
        keys.file,
        keys.when,
        keys.replaces,
    )
    return Declared(patch, keys)


def _chosen(download: Source | None, local: Source | None, stated: str | None) -> Source:
    """The user's file if they have it, or else a download that has the bytes which they stated."""
    if local and local.path:
        return local
    if download and (local is None or stated in (None, download.pin.sha512)):
        return download
    assert local
    return replace(local, pin=Pin(sha512=stated))


def _placement(keys: PatchKeys) -> Placement:
    return Placement(keys.strip, keys.dir, keys.run, keys.stage, keys.split, keys.copy_to)
