"""Taking over a hand-kept clone: its pkggen.toml, its steps and its lock, worked out in a draft.

The PKGBUILD is read, the recipe is resolved, and their difference is written as layers. What the
result then still does differently is in the report.
"""

import datetime
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkggen.aur.adopt import review
from pkggen.aur.adopt.advice import add_advice
from pkggen.aur.adopt.attributes import (
    copy_attributes,
    copy_keys,
    copy_other_files,
    copy_people,
    copy_variants,
)
from pkggen.aur.adopt.building import copy_build, copy_patches
from pkggen.aur.adopt.clone import epoch_of, read_clone, release_of
from pkggen.aur.adopt.relations import copy_relations
from pkggen.aur.adopt.selection import this_series
from pkggen.aur.adopt.settings import HEADING, Section, Settings
from pkggen.aur.adopt.sources import copy_bazel, copy_pins, copy_tree, unconfirmed
from pkggen.aur.readings import read_plan
from pkggen.editing.draft import Draft
from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.files import File
from pkggen.pkgbuild.following import Pkgbuild, is_generated
from pkggen.pkgbuild.reading import read
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.srcinfo import Listed, SrcInfo
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import DRAFT_FILE, Workspace
from pkggen.sources.lock import Lock
from pkggen.targets.arch.target import package_files
from pkggen.targets.output import reader


@dataclass(frozen=True)
class Adoption:
    workspace: Workspace  # as it will be once the files and the lock are written
    files: Mapping[Path, File]
    sources: Sequence[Listed]  # the clone's, with their sums
    title: str
    report: Mapping[str, list[str]]  # by heading; empty where there is nothing to tell


def adopt(draft: Draft, output: str) -> Adoption | None:
    """None if the clone states no version. Its workspace lasts as long as the draft."""
    path = draft.root / SETTINGS_FILE
    if path.is_file() and path.read_bytes().startswith(HEADING.format(output).encode()):
        # An adoption that was killed may have written it, and then goes on from there.
        draft.write(SETTINGS_FILE, b"")
        again = _adopt(draft, output, has_settings=False)
        if again and again.files.get(path) == File(path.read_bytes()):
            return again
        draft.undo()
    return _adopt(draft, output, has_settings=os.path.lexists(path))


def _adopt(draft: Draft, output: str, has_settings: bool) -> Adoption | None:
    draft.lock = Lock(1)
    unlocked = draft.workspace
    recipe, keys = unlocked.output(output)
    if not (clone := read_clone(draft.root, keys.machines[0])):
        return None
    pkgbuild, srcinfo = clone
    settings, sources = Settings(draft, output), pkgbuild.info.sources(pkgbuild.machine)
    release = release_of(srcinfo, datetime.datetime.now(datetime.UTC).date())
    pins = copy_pins(sources, unlocked.lock(recipe), settings.report)
    draft.lock = Lock(1).updated({output: release}, pins)
    try:
        plan, is_known = resolve(draft.workspace, output), True
    except PkggenError:
        # The recipe does not know this release. A bump to one that it knows must still work.
        plan, is_known = resolve(unlocked, output), False
    copy_people(pkgbuild, plan, settings)
    if (epoch := epoch_of(srcinfo)) > plan.epoch:
        settings.layer("", Section.EPOCH)["epoch"] = epoch
    adopted = plan = copy_variants(pkgbuild, plan, settings)
    if is_known:
        adopted = _copy(pkgbuild, srcinfo, plan, settings)
        # The recipe's pins too, which a co-maintainer's pkggen may lack.
        pins |= {source.key: source.pin for source in adopted.sources if source.url and source.pin}
    else:
        settings.report.to_decide.append(
            "the recipe does not know this release, so its patches, dependencies and build are lost"
        )
    is_ours = is_generated(pkgbuild.text)
    if not is_ours:
        copy_other_files(pkgbuild, package_files(adopted, reader(draft.root)), settings)
    files = _files(settings, is_ours, has_settings)
    draft.lock = Lock(1).updated({output: release}, pins)
    report = {} if is_ours and not files else settings.report.by_heading()
    return Adoption(draft.workspace, files, sources, f"{plan.name} {srcinfo.version}", report)


def _copy(pkgbuild: Pkgbuild, srcinfo: SrcInfo, unchanged: Plan, settings: Settings) -> Plan:
    """Add the layers and the report, and give the plan that comes of them."""
    output, report, workspace = unchanged.output, settings.report, settings.draft.workspace
    recipe = workspace.recipe(unchanged.recipe, workspace.output(output)[1].include)
    is_ours = is_generated(pkgbuild.text)
    is_written = bool(pkgbuild.text.strip()) and not is_ours
    if is_written:
        _copy_number_of_trees(pkgbuild, unchanged, settings)
    plan = settings.resolve(output)
    clone = read(pkgbuild, files_in(settings.draft.root), plan)
    copy_keys(pkgbuild.info, plan, settings)
    copy_tree(clone, plan, settings)
    if clone.trace.bazel or (is_written and clone.trace.uses_bazel):
        copy_bazel(clone, plan, settings)
    is_own_compile = is_written and copy_build(clone, plan, recipe.variants, settings)
    if is_ours:
        copy_patches(clone, plan, recipe.variants, settings)
    before = read_plan(settings.resolve(output)).pkgbuild.info
    if not is_ours:
        copy_relations(pkgbuild.info, before, plan, recipe, settings)
    copy_attributes(pkgbuild.info, before, plan, recipe.variants, settings)
    adopted = settings.resolve(output)
    ours = read_plan(adopted)
    report.to_decide[:0] = review.losses(clone, ours)
    if is_own_compile:
        review.of_the_compile(clone, ours, report)
        add_advice(unchanged, adopted, report)
        steps = f", with the steps {', '.join(settings.steps)}" if settings.steps else ""
        report.kept.insert(
            0, f"the compile: its patches, edits, environment and Bazel arguments{steps}"
        )
    elif not is_ours:
        cause = "the clone's compile could not be followed to Bazel"
        report.to_decide.insert(
            0, f"{cause}, so it is now the recipe's; `pkggen diff` compares them"
        )
    report.to_decide += unconfirmed(pkgbuild.info.sources(pkgbuild.machine), adopted)
    report.differs += review.of_the_packages(clone, srcinfo, ours)
    return adopted


def _copy_number_of_trees(pkgbuild: Pkgbuild, plan: Plan, settings: Settings) -> None:
    """Whether each run has a tree of its own."""
    theirs = any(build.run for build in read(pkgbuild, lambda _name: None, plan).trace.builds)
    ours = any(run.name for run in plan.runs)
    if theirs != ours:
        settings.layer(this_series(plan), Section.COMPILE)["separate_runs"] = theirs


def _files(settings: Settings, is_ours: bool, has_settings: bool) -> dict[Path, File]:
    """Those to write. The draft is left as the workspace will then be."""
    draft = settings.draft
    path = draft.root / SETTINGS_FILE
    text = File(settings.text(HEADING.format(settings.output)).encode())
    steps = {draft.root / name: File(step.encode()) for name, step in settings.steps.items()}
    if not has_settings and not (is_ours and settings.is_empty):
        draft.write(SETTINGS_FILE, text.content)
        return {**steps, path: text}
    draft.undo()
    if is_ours or settings.is_empty:
        return {}
    fix = f"merge {DRAFT_FILE} into it, for all that is kept below"
    settings.report.to_decide.insert(0, f"{SETTINGS_FILE} is yours, and unchanged: {fix}")
    return {**steps, path.with_name(DRAFT_FILE): text}
