"""What the AUR refuses, and what it lets through though it harms a package's users."""

import re
from collections.abc import Iterator
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.maintain.git import SUBMODULE, Tree
from pkggen.maintain.vercmp import vercmp
from pkggen.pkgbuild.srcinfo import SrcInfo, parse_srcinfo
from pkggen.plan.output import Plan
from pkggen.shell.tokens import tokens
from pkggen.sources import pacman
from pkggen.targets.arch.target import FOLDERS

MAX_FILE = 256_000
MAX_DESCRIPTION = 255


def info_of(tree: Tree) -> SrcInfo:
    return parse_srcinfo(_text(tree, ".SRCINFO"))


def tree_faults(tree: Tree, machine: str) -> Iterator[PkggenError]:
    for name in (name for name in ("PKGBUILD", ".SRCINFO") if name not in tree):
        yield PkggenError(f"there is no {name}", "run `pkggen render`")
    nested = (path for path, blob in tree.items() if "/" in path or blob.mode == SUBMODULE)
    for folder in dict.fromkeys(path.partition("/")[0] for path in nested):
        if folder not in FOLDERS:
            yield PkggenError(
                f"the AUR refuses subfolders, and there is {folder}/",
                f"take it out of `keep` in pkggen.toml, and run `git rm -r --cached {folder}`\n"
                "a step of yours goes beside the PKGBUILD, with a layer that names it",
            )
    for path, blob in tree.items():
        if len(blob.content) > MAX_FILE:
            yield PkggenError(
                f"{path} has {len(blob.content):,} bytes, and the AUR's limit is {MAX_FILE:,}",
                "host it elsewhere and give its url, or take it out of git",
            )
    for source in info_of(tree).sources(machine):
        if not source.url and source.name not in tree:
            yield PkggenError(
                f"the local source {source.name} is missing",
                "put it beside the PKGBUILD, or `remove` it in a layer",
            )


def name_faults(plan: Plan, official: frozenset[str]) -> Iterator[PkggenError]:
    names = dict.fromkeys([plan.name, *(package.name for package in plan.packages)])
    if taken := [name for name in names if name in official or name in plan.official]:
        yield PkggenError(
            f"the AUR refuses names from the official repositories: {', '.join(taken)}",
            "publish an output with other names, which can provide these",
        )
    for name in (name for name in names if not re.fullmatch("[a-z0-9][a-z0-9.+_-]*", name)):
        yield PkggenError(f'the AUR refuses the name "{name}"', "use lower case, digits and .+_-")
    if any(len(package.description) > MAX_DESCRIPTION for package in plan.packages):
        yield PkggenError(f"a description is over {MAX_DESCRIPTION} characters", "shorten it")


def official_names(dbpath: Path) -> frozenset[str] | None:
    """The packages of Arch's own repositories. None if pacman's databases cannot be read."""
    pattern = re.compile("(core|extra|multilib)(-testing)?")
    names = [name for name in pacman.repositories(dbpath) if pattern.fullmatch(name)]
    try:
        return frozenset(package.name for package in pacman.sync_packages(dbpath, names))
    except PkggenError:
        return None


def version_faults(old: Tree, new: Tree, where: str) -> Iterator[PkggenError]:
    """Users get a build only if its version is above the one that they have."""
    before, after = info_of(old), info_of(new)
    if not before.one("pkgver"):
        return
    order = vercmp(after.version, before.version)
    if order < 0:
        version, _, release = before.version.rpartition("-")
        yield PkggenError(
            f"pacman would see {after.version} as older than {before.version}, which {where} has",
            f"run `pkggen bump --rebuild --render` until the release is above {release}"
            if after.version.startswith(f"{version}-")
            else "bump to a later version, or raise `epoch` in a layer",
        )
    elif order == 0 and _build_of(old) != _build_of(new):
        yield PkggenError(
            f"what gets built has changed, but {where} has {before.version} already",
            "run `pkggen bump --rebuild --render`, or its users stay on the old build",
        )


def _build_of(tree: Tree) -> tuple[SrcInfo, list[str]]:
    """All but comments and empty lines. Local sources are in it through their sums."""
    code = [token.text for token in tokens(_text(tree, "PKGBUILD")) if token.kind != "comment"]
    pairs = zip(["\n", *code], code, strict=False)
    return info_of(tree), [text for previous, text in pairs if (previous, text) != ("\n", "\n")]


def _text(tree: Tree, name: str) -> str:
    return tree[name].content.decode(errors="replace") if name in tree else ""
