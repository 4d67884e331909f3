"""Finding the packages of the previous build."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.verify.package import PackageFile
from pkggen.verify.verifier import verifier_of
from pkggen.version import Version


def previous(packages: Sequence[PackageFile], folder: Path) -> Iterator[PackageFile]:
    """For each package, the last one in the folder with its name and no later version."""
    for package in packages:
        found = []
        for path in folder.glob(f"{glob.escape(package.name)}[-_]*"):
            # The folder also holds logs, signatures and whatever else the user keeps there.
            with suppress(PkggenError):
                old = verifier_of(path).read(path)
                is_same = (old.name, old.machine) == (package.name, package.machine)
                version = Version.parse(old.version)
                is_later = Version.parse(package.version) < version
                if is_same and not is_later and old.target == package.target:
                    found.append(((version, path.stat().st_mtime), old))
        if found:
            yield max(found, key=lambda pair: pair[0])[1]
