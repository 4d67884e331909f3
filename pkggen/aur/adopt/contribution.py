"""An edit of a generated PKGBUILD, as the layers that would make it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pkggen.aur.adopt import carry_people, carry_variants, with_draft
from pkggen.aur.adopt.attributes import carry_attributes, carry_keys
from pkggen.aur.adopt.building import carry_build
from pkggen.aur.adopt.draft import Draft, Group
from pkggen.aur.adopt.relations import as_entry
from pkggen.aur.adopt.selection import Axes, package_words, selecting
from pkggen.aur.adopt.sources import carry_bazel, carry_tree
from pkggen.aur.readings import read_plan
from pkggen.editing.history import committed_workspaces
from pkggen.editing.toml_text import literal
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.pkgbuild.diff import differences
from pkggen.pkgbuild.diff.wording import sentence
from pkggen.pkgbuild.reading import Reading, read, script_of, version_of
from pkggen.pkgbuild.script import Script, is_generated
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.srcinfo import BUILD_RELATIONS, RELATIONS
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace

_TEXTS = {"pkgdesc": "description", "url": "homepage", "license": "license"}


def as_layers(workspace: Workspace, output: str, file: Path) -> str:
    """Empty unless this version's template gave the file, and the edit changes what is built."""
    found = []
    with suppress(PkggenError):
        script, _ = script_of(file, file.name)
        if not is_generated(script.text):
            return ""
        # The workspace may have moved on since the file was generated.
        for each in chain([workspace], committed_workspaces(workspace.root, [file])):
            with suppress(PkggenError, ValueError):
                found.append(_against(each, output, script, file.parent))
    return min(found, key=len, default="")


def _against(workspace: Workspace, output: str, script: Script, folder: Path) -> str:
    at = version_of(script.info)
    recipes = resolve(workspace, output, at=at)
    axes = workspace.recipe(recipes.recipe).variants
    draft = Draft(workspace.root)
    carry_people(script, recipes, draft)
    plan = carry_variants(script, recipes, draft)
    edited, original = read(script, files_in(folder), plan), read_plan(plan)
    carry_keys(script.info, plan, draft)
    carry_tree(edited, plan, draft)
    carry_bazel(edited, plan, draft)
    carry_build(edited, plan, axes, draft, original)
    _carry_declarations(edited, original, plan, axes, draft)
    carry_attributes(script.info, original.script.info, plan, axes, draft)
    made = read_plan(resolve(with_draft(workspace, draft), output, at=at))
    left = [f"  {sentence(each)}" for each in differences(made, edited)]
    return "\n".join(_text(draft, left))


def _text(draft: Draft, left: list[str]) -> Iterator[str]:
    if not draft.empty:
        yield f"to keep the edit of the PKGBUILD, add this to {SETTINGS_FILE}:"
        lines = (line for line in draft.text("").splitlines() if not line.startswith("#"))
        yield from (f"  {line}".rstrip() for line in lines)
    for name, text in draft.steps.items():
        yield f"and save this as {name}:"
        yield from (f"  {line}".rstrip() for line in text.splitlines()[2:])
    if left:
        yield "no layer makes this part of the edit (`pkggen bump` changes the version):"
        yield from left


def _carry_declarations(
    edited: Reading, original: Reading, plan: Plan, axes: Axes, draft: Draft
) -> None:
    words = package_words(plan, axes)
    changes: dict[tuple[str, str], list[str]] = {}
    for name in (name for name in words if name in edited.packages):
        for key in (*RELATIONS, *BUILD_RELATIONS, "options", *_TEXTS):
            old, new = (r.script.info.all(key, name, plan.machine) for r in (original, edited))
            for change in _changes(key, old, new):
                changes.setdefault(change, []).append(name)
    for (key, entry), names in changes.items():
        for when in selecting(words, names):
            if key in _TEXTS.values():
                draft.layer(when, Group.METADATA)[key] = literal(entry)
            else:
                value = as_entry(key, entry, edited.script.info.one("pkgver"))
                draft.layer(when, Group.RELATIONS).setdefault(key, []).append(value)


def _changes(key: str, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each with the key of a layer."""
    if key in _TEXTS:
        if new and new != old:
            # The recipe's features follow a description.
            yield _TEXTS[key], " AND ".join(new).partition(" (with ")[0]
        return
    yield from ((f"remove.{key}", Relation.parse(entry).name) for entry in old if entry not in new)
    yield from ((key, entry) for entry in new if entry not in old)
