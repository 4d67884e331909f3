"""The files that installed files name.

Each module reads one kind of file, and its `read(root, layout)` yields a Reference for each name.
"""

import stat
from collections.abc import Sequence
from dataclasses import replace

from pkggen.verify.layout import Layout
from pkggen.verify.package import PackageFile, names_in, with_dependencies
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


def references_in(root: Root, layout: Layout, packages: Sequence[PackageFile]) -> list[Reference]:
    """Those that lead to nothing in their package, or in the given ones that it depends on."""
    families = {package.name: _family(package, packages) for package in packages}
    found = []
    for each in dict.fromkeys(one for reader in _READERS for one in reader.read(root, layout)):
        holders = _holders(each, root)
        if not holders & {"", *families[root.entries[each.file].package]}:
            found.append(replace(each, sibling=min(holders, default="")))
    return found


def _family(package: PackageFile, packages: Sequence[PackageFile]) -> set[str]:
    optional = [each for each in packages if names_in(package.optdepends) & set(each.names)]
    return {each.name for each in (*with_dependencies(package, packages), *optional)}


def _holders(reference: Reference, root: Root) -> set[str]:
    """The packages that have it. A folder may be in several, and so counts as in "", or any."""
    paths = [alias for place in reference.places for alias in aliases(place)]
    # A link that leads nowhere is named as such, and not again by each file that names it.
    ends = [p if reference.kind != "link" and p in root.links else root.resolve(p) for p in paths]
    entries = [root.entries[end] for end in ends if end and end in root.entries]
    return {"" if stat.S_ISDIR(entry.mode) else entry.package for entry in entries}
