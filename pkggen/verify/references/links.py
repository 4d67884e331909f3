"""Symbolic links, and the name by which programs will ask for a library."""

from collections.abc import Iterator
from posixpath import dirname

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root


def read(root: Root, layout: Layout) -> Iterator[Reference]:
    for path, target in root.links.items():
        if (end := root.resolve(path)) != "/dev/null":
            yield Reference(path, f"points to {target}", (end,) if end else (), "link")
    for path, elf in root.elves.items():
        # ldconfig makes such a link, but no package then owns it.
        if elf.soname and "/" not in elf.soname and layout.is_public(path):
            says, place = f"is loaded as {elf.soname}", f"{dirname(path)}/{elf.soname}"
            yield Reference(path, says, (place,), is_own=True, is_vital=False)
