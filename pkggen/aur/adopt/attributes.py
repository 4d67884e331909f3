"""Carrying over a clone's install scripts, changelogs, backup files, groups and signing keys."""

from pkggen.aur.adopt.draft import Draft, Group, is_valid
from pkggen.aur.adopt.selection import Axes, package_words, selecting
from pkggen.bash.values import is_literal, shown
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.output import Plan
from pkggen.targets.arch.lint import is_entry

_FILES = ("install", "changelog")


def carry_attributes(clone: SrcInfo, ours: SrcInfo, plan: Plan, axes: Axes, draft: Draft) -> None:
    """`ours` is what the recipe gives at the clone's version."""
    for key in (*_FILES, "backup", "groups"):
        extra: dict[str, list[str]] = {}
        for package in (name for name in ours.packages if name in clone.packages):
            for entry in clone.all(key, package):
                if entry not in ours.all(key, package):
                    extra.setdefault(entry, []).append(package)
        for entry, packages in extra.items():
            if fault := _fault(key, entry, draft):
                draft.lost.append(f'{key} has "{shown(entry)}", {fault}')
                continue
            for when in selecting(package_words(plan, axes), packages):
                layer = draft.layer(when, Group.METADATA)
                layer[key] = (
                    literal(entry) if key in _FILES else [*layer.get(key, ()), literal(entry)]
                )
            draft.kept.append(f"{key}: {entry}")


def carry_keys(clone: SrcInfo, plan: Plan, draft: Draft) -> None:
    known = {key.fingerprint for key in plan.keys}
    for fingerprint in (each for each in clone.all("validpgpkeys") if each not in known):
        if is_valid({"layer": [{"validpgpkeys": [fingerprint]}]}):
            draft.layer("", Group.SOURCE).setdefault("validpgpkeys", []).append(fingerprint)
            draft.kept.append(f"validpgpkeys: {fingerprint}")
        else:
            draft.lost.append(f'validpgpkeys has "{shown(fingerprint)}", which is no fingerprint')


def _fault(key: str, entry: str, draft: Draft) -> str:
    layer = {key: entry if key in _FILES else [entry]}
    if not (is_literal(entry) and is_valid({"layer": [layer]}) and is_entry(key, entry)):
        return "which pkggen would refuse"
    if key in _FILES and not (draft.root / entry).is_file():
        return "and there is no such file"
    return ""
