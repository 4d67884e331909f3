"""The files that installed files name.

Each module reads one kind of file, and its `read(root, layout)` yields a Reference for each name.
"""

from pkggen.verify.layout import Layout
from pkggen.verify.references import (
    cmake,
    commands,
    entry_points,
    headers,
    icons,
    interpreters,
    links,
    pkgconfig,
)
from pkggen.verify.references.reference import Reference, aliases
from pkggen.verify.root import Root

_READERS = (links, cmake, pkgconfig, headers, interpreters, commands, icons, entry_points)


def references_in(root: Root, layout: Layout) -> list[Reference]:
    """Those that lead to nothing in the packages."""
    every = (reference for reader in _READERS for reference in reader.read(root, layout))
    return [each for each in dict.fromkeys(every) if not _is_inside(each, root)]


def _is_inside(reference: Reference, root: Root) -> bool:
    paths = [alias for place in reference.places for alias in aliases(place)]
    # A link that leads nowhere is named as such, and not again by each file that names it.
    if reference.kind != "link" and any(path in root.links for path in paths):
        return True
    return any(root.resolve(path) in root.entries for path in paths)
