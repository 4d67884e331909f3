"""What the AUR's update hook refuses. The rules are those of aurweb's update_legacy.py."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from pkggen.aur.publish.package import Package
from pkggen.aur.publish.rules import info_of
from pkggen.editing.git import SUBMODULE, Tree
from pkggen.errors import PkggenError
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.sources import pacman
from pkggen.targets.arch.target import FOLDERS

MAX_FILE = 500_000  # aurweb ships with 256,000, and the AUR is set to this.
MAX_NAME = 255
MAX_SOURCE = 8000
_MAX_LENGTHS = {"pkgdesc": 255, "url": 8000}
_NAME = re.compile(r"[a-z0-9][a-z0-9.+_-]*")
# The hook reads these, from Arch's package `licenses`.
SPDX_LISTS = tuple(
    Path(f"/usr/share/licenses/known_spdx_license_{kind}.txt")
    for kind in ("identifiers", "exceptions")
)


def commit_faults(tree: Tree) -> Iterator[PkggenError]:
    """The rules for every commit of a push."""
    if "PKGBUILD" not in tree:
        yield PkggenError("there is no PKGBUILD", "run `pkggen render`")
    for folder in dict.fromkeys(path.partition("/")[0] for path in tree if "/" in path):
        if folder not in FOLDERS:
            yield PkggenError(
                f"the AUR refuses subfolders, and there is {folder}/",
                f"take it out of `keep` in pkggen.toml, and run `git rm -r --cached {folder}`\n"
                "a step of yours goes beside the PKGBUILD, with a layer that names it",
            )
    for path, blob in tree.items():
        if wanted := _misplaced(path, is_file=blob.mode != SUBMODULE):
            yield PkggenError(
                f"the AUR takes only {wanted}, and there is {path}",
                f"rename it or move it away, and run `git rm --cached --ignore-unmatch {path}`",
            )
        if len(blob.content) > MAX_FILE and not path.startswith("LICENSES/"):
            yield PkggenError(
                f"{path} has {len(blob.content):,} bytes, and the AUR's limit is {MAX_FILE:,}",
                "host it elsewhere and give its url, or take it out of git",
            )


def _misplaced(path: str, *, is_file: bool) -> str | None:
    """What the AUR would take in this file's folder, if it does not take the file."""
    top = path.partition("/")[0]
    if top == "keys" and not (is_file and re.fullmatch(r"keys/pgp/[^/]*\.asc", path)):
        return "keys/pgp/NAME.asc"
    licence = re.fullmatch(r"LICENSES/([^/]+)\.(?:txt|md)", path)
    if top == "LICENSES" and not (is_file and licence and _is_licence(licence[1])):
        return "LICENSES/NAME.txt or .md, where NAME is an SPDX identifier or LicenseRef-ANY"
    return None


def _is_licence(name: str) -> bool:
    if name.startswith("LicenseRef-"):
        return True
    if all(path.is_file() for path in SPDX_LISTS):
        return any(name in path.read_text().splitlines() for path in SPDX_LISTS)
    # This list also has the deprecated names, which Arch leaves out.
    is_one_word = re.fullmatch(r"[\w.-]+", name) is not None
    return is_one_word and (_is_canonical(name) or _is_canonical(f"MIT WITH {name}"))


def _is_canonical(expression: str) -> bool:
    try:
        return canonicalize_license_expression(expression) == expression
    except InvalidLicenseExpression:
        return False


def tip_faults(tree: Tree) -> Iterator[PkggenError]:
    """The further rules for the last commit, which is the only one whose .SRCINFO it reads."""
    if ".SRCINFO" not in tree:
        yield PkggenError("there is no .SRCINFO", "run `pkggen render`")
    info = info_of(tree)
    for key, limit in _MAX_LENGTHS.items():
        if any(len(value) > limit for name in info.packages for value in info.all(key, name)):
            yield PkggenError(f"the AUR refuses a {key} of over {limit} characters", "shorten it")
    for name in sorted(info.attachments()):
        if name not in tree:
            yield PkggenError(f"the file {name} is missing", "run `pkggen render`")
    for entry in _source_entries(info):
        is_remote = "://" in entry or "lp:" in entry
        if len(entry) > MAX_SOURCE:
            yield PkggenError(f"a source's address is over {MAX_SOURCE} characters", "shorten it")
        elif not is_remote and entry not in tree:
            yield PkggenError(
                f"the local source {entry} is missing",
                "put it beside the PKGBUILD, or `remove` it in a layer",
            )


def _source_entries(info: SrcInfo) -> list[str]:
    """Those of every machine."""
    entries = []
    for package in info.packages:
        for machine in info.all("arch", package):
            entries += info.all("source", package, machine)
    return list(dict.fromkeys(entries))


def name_faults(package: Package, official: frozenset[str]) -> Iterator[PkggenError]:
    names = package.pkgnames
    if taken := [name for name in names if name in official or name in package.official]:
        yield PkggenError(
            f"the AUR refuses names from the official repositories: {', '.join(taken)}",
            "publish an output with other names, which can provide these",
        )
    for name in dict.fromkeys([package.name, *names]):
        if not _NAME.fullmatch(name) or len(name) > MAX_NAME:
            fix = f"use at most {MAX_NAME} of lower case, digits and .+_-"
            yield PkggenError(f'the AUR refuses the name "{name}"', fix)


def owner_faults(package: Package, bases: Mapping[str, str]) -> Iterator[PkggenError]:
    """`bases` has the pkgbase of each of its packages that the AUR has."""
    for name, base in bases.items():
        if base != package.name:
            yield PkggenError(
                f"the AUR has {name} already, as a package of {base}",
                f"give yours another name, or ask the AUR to merge {base} into {package.name}",
            )


def official_names(dbpath: Path) -> frozenset[str] | None:
    """The packages of Arch's own repositories. None if pacman's databases cannot be read."""
    pattern = re.compile("(core|extra|multilib)(-testing)?")
    names = [name for name in pacman.repositories(dbpath) if pattern.fullmatch(name)]
    try:
        return frozenset(package.name for package in pacman.sync_packages(dbpath, names))
    except PkggenError:
        return None
