"""A commit message that tells a package's users what changed."""

import textwrap

from pkggen.maintain.git import Tree
from pkggen.maintain.publish.rules import info_of
from pkggen.maintain.srcinfo import PATCH_ENDINGS, SrcInfo
from pkggen.plan.relation import Relation


def commit_message(old: Tree, new: Tree, machine: str) -> str:
    before, after = info_of(old), info_of(new)
    if not before.one("pkgver"):
        return f"Add {after.one('pkgbase')} {after.version}"
    if before.version == after.version:
        changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
        return f"Update {', '.join(changed) if len(changed) < 4 else 'the package files'}"
    verb = "Rebuild as" if before.one("pkgver") == after.one("pkgver") else "Update to"
    lines = []
    old_lists, new_lists = _lists(before, machine), _lists(after, machine)
    for what in new_lists:
        was, now = old_lists[what], new_lists[what]
        for change, names in (("Add", now - was), ("Drop", was - now)):
            if names:
                line = f"{change} {what}: {', '.join(sorted(names))}"
                lines += textwrap.wrap(
                    line, 72, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
                )
    return "\n".join([f"{verb} {after.version}", "", *lines]).strip()


def _lists(info: SrcInfo, machine: str) -> dict[str, set[str]]:
    depends = {entry for name in info.packages for entry in info.all("depends", name, machine)}
    return {
        "packages": set(info.packages),
        "patches": {s.name for s in info.sources(machine) if s.name.endswith(PATCH_ENDINGS)},
        "depends": {entry for entry in depends if Relation.parse(entry).name not in info.packages},
        "makedepends": set(info.all("makedepends", machine=machine)),
    }
