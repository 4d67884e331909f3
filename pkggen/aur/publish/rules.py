"""What the AUR lets through, though it harms a package's users."""

from collections.abc import Iterator
from difflib import get_close_matches

from pkggen.bash.complaints import complaint_about
from pkggen.bash.tokens import tokens
from pkggen.editing.git import Tree
from pkggen.errors import PkggenError
from pkggen.pkgbuild.srcinfo import SrcInfo, parse_srcinfo
from pkggen.pkgbuild.vercmp import vercmp
from pkggen.plan.relation import Relation


def info_of(tree: Tree) -> SrcInfo:
    return parse_srcinfo(text_in(tree, ".SRCINFO"))


def syntax_faults(tree: Tree) -> Iterator[PkggenError]:
    """The AUR does not read these, so each user would be the first to."""
    for name in ("PKGBUILD", *sorted(info_of(tree).attachments(["install"]))):
        if complaint := complaint_about(text_in(tree, name), extglob=name != "PKGBUILD"):
            yield PkggenError(
                f"{name}, line {complaint.line}: bash cannot read it: {complaint.text}",
                "correct the step or script that it comes from; `pkggen check` names it",
            )


def rename_warnings(old: Tree, new: Tree) -> Iterator[str]:
    """pacman moves a package's users to its new name only if the new package says so."""
    before, after = info_of(old), info_of(new)
    added = [name for name in after.packages if name not in before.packages]
    for gone in (name for name in before.packages if name not in after.packages):
        keys = [key for key in ("replaces", "conflicts") if not _names(after, key, gone)]
        if added and keys:
            successor = get_close_matches(gone, added, 1, cutoff=0)[0]
            entries = " and ".join(f'{key} = ["{gone}"]' for key in keys)
            yield (
                f"{gone} is gone, and those who have it will get no upgrade\n"
                f"  if {successor} is its new name, add {entries} in a layer for that package"
            )


def _names(info: SrcInfo, key: str, name: str) -> bool:
    entries = (entry for package in info.packages for entry in info.all(key, package))
    return name in (Relation.parse(entry).name for entry in entries)


def licence_notes(tree: Tree) -> Iterator[str]:
    if not any(path.upper().startswith(("LICEN", "COPYING", "UNLICENSE")) for path in tree):
        yield (
            "this repository has no licence, and Arch asks for 0BSD\n  to adopt it, put "
            'packaging_license = "0BSD" at the top of pkggen.toml, and run `pkggen render`'
        )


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
            else "bump to a later version, or raise `epoch`",
        )
    elif order == 0 and _build_of(old) != _build_of(new):
        yield PkggenError(
            f"what gets built has changed, but {where} has {before.version} already",
            "run `pkggen bump --rebuild --render`, or its users stay on the old build",
        )


def _build_of(tree: Tree) -> tuple[SrcInfo, list[str], list[str]]:
    """All but comments and empty lines. Local sources are in it through their sums."""
    code = [token.text for token in tokens(text_in(tree, "PKGBUILD")) if token.kind != "comment"]
    pairs = zip(["\n", *code], code, strict=False)
    code = [text for previous, text in pairs if (previous, text) != ("\n", "\n")]
    info = info_of(tree)
    return info, code, [text_in(tree, name) for name in sorted(info.attachments())]


def text_in(tree: Tree, name: str) -> str:
    return tree[name].content.decode(errors="replace") if name in tree else ""
