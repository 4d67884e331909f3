"""What packages were linked against, for the manifest."""

from collections.abc import Sequence
from posixpath import basename

from pkggen.build.manifest import Linked
from pkggen.verify.package import PackageFile
from pkggen.verify.root import SITE_PACKAGES
from pkggen.verify.run import scratch_folder
from pkggen.verify.unpack import unpack


def linked(packages: Sequence[PackageFile]) -> dict[str, Linked]:
    """By package. It leaves out the libraries that the build itself made."""
    needed, pythons, own = {}, {}, set()
    for package in packages:
        with scratch_folder() as scratch:
            root = unpack([package], scratch / "root")
            needed[package.name] = {name for elf in root.elves.values() for name in elf.needed}
            own |= {elf.soname or basename(path) for path, elf in root.elves.items()}
            sites = filter(None, map(SITE_PACKAGES.match, root.entries))
            pythons[package.name] = next((site["python"] for site in sites if site["python"]), None)
    return {name: Linked(tuple(sorted(needed[name] - own)), pythons[name]) for name in needed}
