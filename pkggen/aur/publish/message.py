"""A commit message that tells a package's users what changed."""

import textwrap
from collections.abc import Sequence

from pkggen.aur.publish.rules import info_of
from pkggen.aur.readings import read_commit
from pkggen.editing.git import Tree
from pkggen.errors import PkggenError
from pkggen.pkgbuild.diff import Difference, differences
from pkggen.pkgbuild.diff.wording import COUNTED, changes
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.recipe.workspace import Workspace

_NOUNS = {"environment": "variables", "bazel": "Bazel arguments", "install": "install commands"}


def differences_between(old: Tree, new: Tree, workspace: Workspace) -> list[Difference]:
    """There are none to tell if the last commit has no PKGBUILD that can be read."""
    try:
        return differences(*(read_commit(tree, "PKGBUILD", workspace) for tree in (old, new)))
    except PkggenError:
        return []


def commit_message(old: Tree, new: Tree, found: Sequence[Difference]) -> str:
    before, after = info_of(old), info_of(new)
    if not before.one("pkgver"):
        return f"Add {after.one('pkgbase')} {after.version}"
    if before.version == after.version:
        changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
        return f"Update {', '.join(changed) if len(changed) < 4 else 'the package files'}"
    lines = []
    for kind, by_verb in changes(found).items():
        for change, names in by_verb.items():
            noun = _NOUNS.get(kind, kind)
            line = f"{change} {noun}: {', '.join(sorted(names))}"
            if kind in COUNTED:
                line = f"{change} {len(names)} {noun if names[1:] else noun.removesuffix('s')}"
            lines += textwrap.wrap(
                line, 72, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
            )
    return "\n".join([_subject(before, after), "", *lines]).strip()


def _subject(before: SrcInfo, after: SrcInfo) -> str:
    if before.one("pkgver") != after.one("pkgver"):
        return f"Update to {after.version}"
    gone = [name for name in before.packages if name not in after.packages]
    added = [name for name in after.packages if name not in before.packages]
    if len(gone) == len(added) == 1:
        return f"Rename {gone[0]} to {added[0]} in {after.version}"
    if gone and added:
        return f"Change the packages' names in {after.version}"
    if names := gone or added:
        what = f"{len(names)} packages" if names[1:] else names[0]
        return f"{'Drop' if gone else 'Add'} {what} in {after.version}"
    return f"Rebuild as {after.version}"
