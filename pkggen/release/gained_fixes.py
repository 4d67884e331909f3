"""Telling a maintainer which of the recipe's patches their package gains."""

from collections.abc import Iterator
from pathlib import Path

from pkggen.filenames import SETTINGS_FILE
from pkggen.plan.output import Plan
from pkggen.tomlfile import read_text


def gained_fixes(plan: Plan, folder: Path) -> Iterator[str]:
    """A note, if the folder's .SRCINFO lacks any. Call this before that file is rewritten."""
    path = folder / ".SRCINFO"
    if not path.is_file():
        return
    before = set(read_text(path, path.name, or_latin_1=True).split())
    gained = {
        patch.label: patch.why.partition("\n")[0]
        for patch in plan.patches
        if patch.origin.is_bundled and before.isdisjoint([patch.label, patch.source.pin.sha512])
    }
    if gained:
        yield "\n  ".join(
            [
                f"{plan.output} gains these fixes from the recipe:",
                *(f"{name}: {why}" for name, why in gained.items()),
                f'to leave one out, give {SETTINGS_FILE} a layer with remove.patches = ["NAME"]',
            ]
        )
