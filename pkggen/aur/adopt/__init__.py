"""Taking over a hand-kept clone: its pkggen.toml, its steps and its lock, worked out in memory.

The PKGBUILD is read, the recipe is resolved, and their difference is written as layers.
"""

import datetime
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.aur.adopt import review
from pkggen.aur.adopt.advice import advice
from pkggen.aur.adopt.attributes import carry_attributes, carry_keys
from pkggen.aur.adopt.building import carry_build, carry_patches
from pkggen.aur.adopt.clone import epoch_of, read_clone, release_of
from pkggen.aur.adopt.draft import Draft, Group, is_valid
from pkggen.aur.adopt.relations import carry_relations
from pkggen.aur.adopt.selection import this_series
from pkggen.aur.adopt.sources import carry_bazel, carry_pins, carry_tree, unconfirmed
from pkggen.aur.readings import read_plan
from pkggen.bash.values import shown
from pkggen.editing.git import Git
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.files import File
from pkggen.pkgbuild.people import people
from pkggen.pkgbuild.reading import read
from pkggen.pkgbuild.script import Script, is_generated
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.srcinfo import Listed, SrcInfo
from pkggen.plan.output import Plan
from pkggen.recipe.document import parse_document
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import DRAFT_FILE, Workspace
from pkggen.sources.lock import Lock
from pkggen.targets.arch.target import package_files
from pkggen.targets.output import reader

_HEADING = """\
# What {} has beyond pkggen's recipe. Commit it, with its steps and pkggen.lock.
# After an edit, run `pkggen render`. `pkggen explain` shows where each value comes from.
# A layer with versions in its `when` ends with them, and the recipe then takes over."""


@dataclass(frozen=True)
class Adoption:
    workspace: Workspace  # as it will be once the files and the lock are written
    files: Mapping[Path, File]
    sources: Sequence[Listed]  # the clone's, with their sums
    title: str
    account: Mapping[str, list[str]]  # by heading; empty where there is nothing to tell


def adopt(workspace: Workspace, output: str) -> Adoption | None:
    """None if the clone states no version, and so has nothing to adopt."""
    path = workspace.root / SETTINGS_FILE
    if path.is_file() and path.read_bytes().startswith(_HEADING.format(output).encode()):
        # An adoption that was killed may have written it, and then goes on from there.
        again = _adopt(replace(workspace, reads_settings=False), output)
        if again and again.files.get(path) == File(path.read_bytes()):
            return again
    return _adopt(workspace, output)


def _adopt(workspace: Workspace, output: str) -> Adoption | None:
    name, keys = workspace.output(output)
    if not (clone := read_clone(workspace.root, keys.machines[0])):
        return None
    script, srcinfo = clone
    draft, sources = Draft(workspace.root, output), script.info.sources(script.machine)
    release = release_of(srcinfo, datetime.datetime.now(datetime.UTC).date())
    pins = carry_pins(sources, workspace.lock(name), draft)
    locked = replace(workspace, extra_lock=Lock(1).updated({output: release}, pins))
    try:
        plan, is_known = resolve(locked, output), True
    except PkggenError:
        # The recipe does not know this release. A bump to one that it knows must still work.
        plan, is_known = resolve(workspace, output), False
    carry_people(script, plan, draft)
    if (epoch := epoch_of(srcinfo)) > plan.epoch:
        draft.layer("", Group.EPOCH)["epoch"] = epoch
    plan = carry_variants(script, plan, draft)
    if is_known:
        adopted = _carry(script, srcinfo, plan, locked, draft)
        # The recipe's pins too, which a co-maintainer's pkggen may lack.
        pins |= {source.key: source.pin for source in adopted.sources if source.url and source.pin}
    else:
        adopted = plan
        draft.lost.append(
            "patches, dependencies and the build, as the recipe does not know this release"
        )
    _carry_files(script, package_files(adopted, reader(workspace.root)), draft)
    after, files = _settle(locked, script, draft)
    after = replace(after, extra_lock=Lock(1).updated({output: release}, pins))
    lists = {
        "differs": draft.differs,
        "not carried over": draft.lost,
        "advice": draft.advice,
        "kept": draft.kept,
    }
    account = {heading: list(dict.fromkeys(map(shown, lines))) for heading, lines in lists.items()}
    is_quiet = is_generated(script.text) and not files
    return Adoption(
        after, files, sources, f"{plan.name} {srcinfo.version}", {} if is_quiet else account
    )


def with_draft(workspace: Workspace, draft: Draft) -> Workspace:
    # With its heading, so that a message names the lines that the file will have.
    document = parse_document(draft.text(_HEADING.format(workspace.clone)), SETTINGS_FILE)
    return replace(workspace, extra=(document,), extra_steps=draft.steps)


def carry_people(script: Script, plan: Plan, draft: Draft) -> None:
    for key, names in zip(("maintainers", "contributors"), people(script.text), strict=True):
        if names and names != getattr(plan, key):
            draft.top[key] = list(names)
            draft.kept.append(f"{key}: {', '.join(name.partition(' <')[0] for name in names)}")


def carry_variants(script: Script, plan: Plan, draft: Draft) -> Plan:
    """The plan with only the variants that the clone builds."""
    built = [v for v in plan.variants if any(p.name in script.info.packages for p in v.packages)]
    if not 0 < len(built) < len(plan.variants):
        return plan
    names = {variant.name for variant in built}
    draft.top["without"] = [variant.name for variant in plan.variants if variant.name not in names]
    draft.kept.append(f"variants left out: {', '.join(draft.top['without'])}")
    return plan.only(names)


def _carry(
    script: Script, srcinfo: SrcInfo, recipes: Plan, workspace: Workspace, draft: Draft
) -> Plan:
    """Add the layers and the account, and give the plan that comes of them."""
    output, locate = recipes.output, files_in(workspace.root)
    recipe = workspace.recipe(recipes.recipe, workspace.output(output)[1].include)
    is_written = bool(script.text.strip()) and not is_generated(script.text)
    if is_written:
        _carry_trees(script, recipes, workspace, draft)
    plan = resolve(with_draft(workspace, draft), output)
    clone = read(script, locate, plan)
    carry_keys(script.info, plan, draft)
    carry_tree(clone, plan, draft)
    if clone.plan.bazel or (is_written and clone.plan.uses_bazel):
        carry_bazel(clone, plan, draft)
    is_own_compile = is_written and carry_build(clone, plan, recipe.variants, draft)
    if is_generated(script.text):
        carry_patches(clone, plan, recipe.variants, draft)
    before = read_plan(resolve(with_draft(workspace, draft), output)).script.info
    if not is_generated(script.text):
        carry_relations(script.info, before, plan, recipe, draft)
    carry_attributes(script.info, before, plan, recipe.variants, draft)
    adopted = resolve(with_draft(workspace, draft), output)
    ours = read_plan(adopted)
    if is_own_compile:
        draft.differs[:0] = review.in_the_compile(clone, ours)
        draft.advice += advice(recipes, adopted)
        steps = f", with the steps {', '.join(draft.steps)}" if draft.steps else ""
        draft.kept.insert(
            0, f"the compile: its patches, edits, environment and Bazel arguments{steps}"
        )
    elif not is_generated(script.text):
        cause = "the clone's compile could not be followed to Bazel"
        draft.differs.insert(0, f"{cause}, so it is now the recipe's; `pkggen diff` compares them")
    draft.differs += [*unconfirmed(script.info.sources(script.machine), adopted)]
    draft.differs += review.in_the_packages(clone, srcinfo, ours)
    draft.lost[:0] = review.losses(clone, ours)
    return adopted


def _carry_trees(script: Script, plan: Plan, workspace: Workspace, draft: Draft) -> None:
    """Whether each run has a tree of its own."""
    counts = [len(variant.runs) for variant in read(script, lambda _name: None, plan).plan.variants]
    is_separate = any(len(variant.runs) > 1 for variant in plan.variants)
    if is_separate != (max(counts) > 1):
        draft.layer(this_series(plan), Group.TOOLS)["separate_runs"] = not is_separate


def _carry_files(script: Script, known: list[str], draft: Draft) -> None:
    downloads = {source.name for source in script.info.sources(script.machine) if source.url}
    tracked = (name for name in Git(draft.root).tracked() if name not in downloads)
    others = (name for name in tracked if not any(map(Path(name).is_relative_to, known)))
    keep = [name for name in others if name.isprintable() and is_valid({"keep": [name]})]
    if keep and not is_generated(script.text):
        draft.top["keep"] = keep
        draft.kept.append(f"other tracked files: {', '.join(keep)}")


def _settle(
    workspace: Workspace, script: Script, draft: Draft
) -> tuple[Workspace, dict[Path, File]]:
    """The workspace with the draft in it, and the files that hold the draft."""
    path = workspace.root / SETTINGS_FILE
    settings = File(draft.text(_HEADING.format(workspace.clone)).encode())
    steps = {workspace.root / name: File(text.encode()) for name, text in draft.steps.items()}
    is_taken = workspace.reads_settings and os.path.lexists(path)
    if is_generated(script.text) and (draft.empty or is_taken):
        return workspace, {}
    if not is_taken:
        return with_draft(workspace, draft), {**steps, path: settings}
    if draft.empty:
        return workspace, {}
    fix = f"merge {DRAFT_FILE} into it, for all that is kept below"
    draft.lost.insert(0, f"{SETTINGS_FILE} is yours, and unchanged: {fix}")
    return workspace, {**steps, path.with_name(DRAFT_FILE): settings}
