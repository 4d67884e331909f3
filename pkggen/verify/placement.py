"""Which package brings a library from outside, and whether a dependency names that package."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename
from typing import Literal

from pkggen.sources.catalogue import Listed
from pkggen.verify.installed import Installed
from pkggen.verify.layout import RUNTIME
from pkggen.verify.package import PackageFile


@dataclass(frozen=True)
class Placement:
    # It is "nowhere" if the databases list every dependency's files, and else "unknown".
    kind: Literal["declared", "optional", "undeclared", "nowhere", "unknown"]
    owners: tuple[str, ...] = ()
    is_installed: bool = False  # whether this machine has one of the owners


def is_runtime(soname: str) -> bool:
    return any(fnmatchcase(soname, glob) for glob in RUNTIME)


def place(installed: Installed, package: PackageFile, soname: str) -> Placement:
    if is_runtime(soname):
        return Placement("declared", is_installed=installed.is_native)
    listed = _listed_owners(installed, soname)
    owners = [each.name for each in listed]
    if not owners and knows_every_file(installed, package):
        return Placement("nowhere")
    stated = installed.verification.owners.items()
    owners = owners or [
        name for name, globs in stated if any(fnmatchcase(soname, g) for g in globs)
    ]
    names = {*owners, *installed.layout.names_for(soname)}
    here = installed.is_native and any(each.is_installed for each in listed)
    if names & installed.brought(package):
        return Placement("declared", tuple(owners), here)
    if names & installed.brought(package, optional=True):
        return Placement("optional", tuple(owners), here)
    return Placement("undeclared" if owners else "unknown", tuple(owners), here)


def is_lacking(installed: Installed, soname: str) -> bool:
    """Whether a library comes from a declared package that this machine does not have."""
    if installed.loader.anywhere_in_packages(soname):
        return False
    placements = (place(installed, package, soname) for package in installed.release.packages)
    return any(p.kind in ("declared", "optional") and not p.is_installed for p in placements)


def _listed_owners(installed: Installed, soname: str) -> list[Listed]:
    if not (catalogue := installed.catalogue):
        return []
    files = catalogue.files_called(basename(soname))
    public = [each for path in files if installed.layout.is_public(path) for each in files[path]]
    offers = catalogue.named(soname.partition(".so")[0] + ".so")
    providers = [offer for offer in offers if soname in offer.sonames]
    # A copy elsewhere is some program's private one, unless it is the only one.
    return public or providers or [each for owners in files.values() for each in owners]


def knows_every_file(installed: Installed, package: PackageFile) -> bool:
    if not (catalogue := installed.catalogue):
        return False
    names = installed.declared(package, optional=True) - installed.release.names
    listed = catalogue.brought_by(names, installed.release.names)
    return all(map(catalogue.named, names)) and all(each.files is not None for each in listed)
