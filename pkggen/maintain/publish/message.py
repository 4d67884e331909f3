"""A commit message that tells a package's users what changed."""

import textwrap
from collections.abc import Sequence

from pkggen.errors import PkggenError
from pkggen.maintain.git import Tree
from pkggen.maintain.publish.rules import info_of
from pkggen.maintain.readings import read_commit
from pkggen.pkgbuild.diff import Difference, differences
from pkggen.pkgbuild.diff.wording import COUNTED, changes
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
    verb = "Rebuild as" if before.one("pkgver") == after.one("pkgver") else "Update to"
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
    return "\n".join([f"{verb} {after.version}", "", *lines]).strip()
