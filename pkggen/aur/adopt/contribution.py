"""An edit of a generated PKGBUILD, as the layers that would make it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pkggen.aur.adopt.attributes import copy_attributes, copy_keys, copy_people, copy_variants
from pkggen.aur.adopt.building import copy_build
from pkggen.aur.adopt.relations import as_entry
from pkggen.aur.adopt.selection import Axes, package_words, selecting
from pkggen.aur.adopt.settings import Section, Settings
from pkggen.aur.adopt.sources import copy_bazel, copy_tree
from pkggen.aur.readings import read_plan
from pkggen.editing.draft import drafting
from pkggen.editing.history import committed_workspaces
from pkggen.editing.toml_text import literal
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.pkgbuild.diff import differences
from pkggen.pkgbuild.diff.wording import sentence
from pkggen.pkgbuild.fields import BUILD_RELATIONS, RELATIONS
from pkggen.pkgbuild.files import read_files
from pkggen.pkgbuild.following import Pkgbuild, follow, is_generated
from pkggen.pkgbuild.reading import Reading, read, version_of
from pkggen.pkgbuild.sources import files_in
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import Lock

_TEXTS = {"pkgdesc": "description", "url": "homepage", "license": "license"}


def as_layers(workspace: Workspace, plan: Plan, file: Path) -> str:
    """Empty unless this version's template gave the file, and the edit changes what is built."""
    found = []
    with suppress(PkggenError):
        script, srcinfo = read_files(file, file.name)
        if not is_generated(script.text):
            return ""
        pkgbuild = follow(script, srcinfo, "x86_64" if plan.machine == "any" else plan.machine)
        # The workspace may have moved on since the file was generated.
        for each in chain([workspace], committed_workspaces(workspace.root, [file])):
            lock = each.extra_lock or Lock(1)
            with suppress(PkggenError, ValueError), drafting(each.root, lock) as draft:
                found.append(_against(Settings(draft), plan.output, pkgbuild, file.parent))
    return min(found, key=len, default="")


def _against(settings: Settings, output: str, pkgbuild: Pkgbuild, folder: Path) -> str:
    at, workspace = version_of(pkgbuild.info), settings.draft.workspace
    plan = resolve(workspace, output, at=at)
    axes = workspace.recipe(plan.recipe).variants
    copy_people(pkgbuild, plan, settings)
    plan = copy_variants(pkgbuild, plan, settings)
    edited, original = read(pkgbuild, files_in(folder), plan), read_plan(plan)
    copy_keys(pkgbuild.info, plan, settings)
    copy_tree(edited, plan, settings)
    copy_bazel(edited, plan, settings)
    copy_build(edited, plan, axes, settings, original)
    _copy_declarations(edited, original, plan, axes, settings)
    copy_attributes(pkgbuild.info, original.pkgbuild.info, plan, axes, settings)
    made = replace(read_plan(settings.resolve(output, at)), others={})
    left = [sentence(each) for each in differences(made, edited)]
    return "\n".join(_lines(settings, left))


def _lines(settings: Settings, left: list[str]) -> Iterator[str]:
    if not settings.is_empty:
        yield f"to keep the edit of the PKGBUILD, add this to {SETTINGS_FILE}:"
        yield from _indented(n for n in settings.text("").splitlines() if not n.startswith("#"))
    for name, text in settings.steps.items():
        yield f"and save this as {name}:"
        yield from _indented(text.splitlines())
    if left:
        yield "no layer makes this part of the edit (`pkggen bump` changes the version):"
        yield from _indented("\n".join(left).splitlines())


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}".rstrip() for line in lines]


def _copy_declarations(
    edited: Reading, original: Reading, plan: Plan, axes: Axes, settings: Settings
) -> None:
    words, machine = package_words(plan, axes), edited.pkgbuild.machine
    changes: dict[tuple[str, str], list[str]] = {}
    for name in words:
        if name not in edited.packages:
            continue
        for key in (*RELATIONS, *BUILD_RELATIONS, "options", *_TEXTS):
            old = original.pkgbuild.info.all(key, name, machine)
            new = edited.pkgbuild.info.all(key, name, machine)
            for change in _changes(key, old, new):
                changes.setdefault(change, []).append(name)
    for (key, entry), names in changes.items():
        for when in selecting(words, names):
            if key in _TEXTS.values():
                settings.layer(when, Section.METADATA)[key] = literal(entry)
            else:
                value = as_entry(key, entry, edited.pkgbuild.info.one("pkgver"))
                settings.layer(when, Section.RELATIONS).setdefault(key, []).append(value)


def _changes(key: str, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each with the key of a layer."""
    if key in _TEXTS:
        if new and new != old:
            # The recipe's features follow a description.
            yield _TEXTS[key], " AND ".join(new).partition(" (with ")[0]
        return
    for entry in old:
        if entry not in new:
            yield f"remove.{key}", Relation.parse(entry).name
    for entry in new:
        if entry not in old:
            yield key, entry
