"""The maintainer's files that layers name, whether or not those layers hold just now."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pkggen.recipe.recipe import Recipe
from pkggen.recipe.when import parse_when
from pkggen.version import Version


def spare_files(recipe: Recipe, version: Version, root: Path) -> tuple[str, ...]:
    """A co-maintainer needs them at the next bump. Those of past releases are not among them."""
    layers = (layer for layer in recipe.layers if not layer.origin.is_bundled)
    names = (
        name
        for layer in layers
        if not layer.when.is_past(version.release)
        for name in _named(layer.values, version)
    )
    # The AUR takes no subfolder, so a file in one is for another target.
    return tuple(
        name for name in dict.fromkeys(names) if "/" not in name and (root / name).is_file()
    )


def _named(values: Mapping[str, Any], version: Version) -> Iterator[str]:
    entries = [values.get(key) for key in ("install", "changelog", "source")]
    entries += (*values.get("patches", ()), *values.get("sources", ()))
    entries += (step for steps in values.get("steps", {}).values() for step in steps)
    entries += values.get("verify", {}).get("programs", ())
    for entry in entries:
        if isinstance(entry, str):
            yield entry
        elif entry and not parse_when(entry.get("when", ""), "").is_past(version.release):
            yield entry.get("file", "")
