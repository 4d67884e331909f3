"""Taking over a hand-kept clone: its pkggen.toml and its lock, worked out in memory."""

import datetime
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.filenames import SETTINGS_FILE
from pkggen.files import File
from pkggen.maintain.adopt import review
from pkggen.maintain.adopt.clone import Clone, read_clone
from pkggen.maintain.adopt.draft import Draft, is_valid
from pkggen.maintain.adopt.patches import Patches
from pkggen.maintain.adopt.relations import carry_relations
from pkggen.maintain.adopt.sources import carry_bazel, carry_pins, carry_tree
from pkggen.maintain.adopt.uses import find_uses, shown
from pkggen.maintain.git import Git
from pkggen.maintain.srcinfo import SrcInfo, parse_srcinfo
from pkggen.plan.output import Plan
from pkggen.plan.source import PatchFile
from pkggen.recipe.document import parse_document
from pkggen.recipe.recipe import Recipe
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import DRAFT_FILE, Workspace
from pkggen.sources.lock import Lock
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.arch.srcinfo import srcinfo
from pkggen.targets.arch.target import package_files

_HEADING = """\
# What {} has beyond pkggen's recipe. Commit this file and pkggen.lock.
# After an edit, run `pkggen render`. `pkggen explain` shows where each value comes from."""


@dataclass(frozen=True)
class Adoption:
    workspace: Workspace  # as it will be once the files and the lock are written
    files: Mapping[Path, File]
    title: str
    account: Mapping[str, list[str]]  # by heading; empty where there is nothing to tell


def adopt(workspace: Workspace, output: str) -> Adoption | None:
    """None if the clone states no version, and so has nothing to adopt."""
    name, keys = workspace.output(output)
    clone = read_clone(workspace.root, keys.machine)
    if clone is None:
        return None
    draft = Draft()
    release = clone.release(datetime.datetime.now(datetime.UTC).date())
    draft.kept.append(f"version {clone.info.version}")
    pins = carry_pins(clone.sources, workspace.lock(name), draft)
    in_lock = len(draft.kept)
    locked = replace(workspace, extra_lock=Lock(1).updated({output: release}, pins))
    try:
        plan, known = resolve(locked, output), True
    except PkggenError:
        # The recipe does not know this release. A bump to one that it knows must still work.
        plan, known = resolve(workspace, output), False
    recipe = workspace.recipe(name, keys.include)
    _carry_people(clone, plan, draft)
    plan = _carry_variants(clone, plan, draft)
    carried = _carry_sources(clone, plan, recipe, draft) if known else []
    if known and not clone.is_rendered:
        carry_relations(clone.info, _described(plan), plan, recipe, draft)
    if not known:
        draft.lost.append("patches and dependencies, as the recipe does not know this release")
    _carry_files(clone, [*package_files(plan), *carried], draft)
    after, files = _settle(locked, clone, draft, in_lock)
    if known:
        plan = resolve(after, output)
        _review(clone, plan, draft)
        # The recipe's pins too, which a co-maintainer's pkggen may lack.
        pins |= {source.key: source.pin for source in plan.sources if source.url and source.pin}
        after = replace(after, extra_lock=Lock(1).updated({output: release}, pins))
    account = {"kept": draft.kept, "differs": draft.differs, "not carried over": draft.lost}
    quiet = clone.is_rendered and not files
    return Adoption(after, files, f"{plan.name} {clone.info.version}", {} if quiet else account)


def _carry_people(clone: Clone, plan: Plan, draft: Draft) -> None:
    roles = {"maintainers": "(?:co-?)?maintainer", "contributors": r"contributor|\w+ maintainer"}
    for key, role in roles.items():
        if (people := clone.people(role)) and people != list(getattr(plan, key)):
            draft.top[key] = people
            draft.kept.append(f"{key}: {', '.join(people)}")
    if clone.epoch > plan.epoch:
        draft.layer("", "Never lower it: pacman would see a downgrade.")["epoch"] = clone.epoch
        draft.kept.append(f"epoch {clone.epoch}")


def _carry_variants(clone: Clone, plan: Plan, draft: Draft) -> Plan:
    """The plan with only the variants that the clone builds."""
    built = [v for v in plan.variants if any(p.name in clone.info.packages for p in v.packages)]
    if not 0 < len(built) < len(plan.variants):
        return plan
    names = {variant.name for variant in built}
    draft.top["without"] = [variant.name for variant in plan.variants if variant.name not in names]
    draft.kept.append(f"variants left out: {', '.join(draft.top['without'])}")
    return plan.only(names)


def _carry_sources(clone: Clone, plan: Plan, recipe: Recipe, draft: Draft) -> list[str]:
    """Give the names of the sources that are taken care of."""
    taken = [carry_tree(clone.sources, plan, draft), carry_bazel(clone.sources, plan, draft)]
    extras = {extra.source.key for extra in plan.extras}
    taken += [source.name for source in clone.sources if (source.url or source.name) in extras]
    others = {source.name: source for source in clone.sources if source.name not in taken}
    if not clone.text.strip():
        theirs = {patch.handle for patch in plan.patches}
        unplaced = (name for name in others if name not in theirs)
        draft.lost += (f"{name}, as no PKGBUILD says how it is applied" for name in unplaced)
        return []
    # A file that is named like the recipe's own tree or Bazel is no patch.
    reserved = {source.name for source in plan.sources if not isinstance(source, PatchFile)}
    uses = find_uses(clone, plan, others.keys() - reserved)
    present = frozenset(path.name for path in clone.root.iterdir() if path.is_file())
    patches = Patches(plan, recipe.variants, others, present, draft)
    carried = patches.carry(uses.found, drop_others=not clone.is_rendered)
    for name in (name for name in others if all(use.name != name for use in uses.found)):
        draft.lost.append(f"{name} is in `source`, but no command applies it as a patch")
    for call in uses.unread:
        is_routine = any(name and name in " ".join(call.argv) for name in taken[1:])
        if not (clone.is_rendered or is_routine):
            draft.lost.append(f"PKGBUILD, {shown(call)}")
    return carried


def _carry_files(clone: Clone, known: list[str], draft: Draft) -> None:
    downloads = {source.name for source in clone.sources if source.url}
    others = (name for name in Git(clone.root).tracked() if name not in {*known, *downloads})
    keep = [name for name in others if name.isprintable() and is_valid({"keep": [name]})]
    if keep and not clone.is_rendered:
        draft.top["keep"] = keep
        draft.kept.append(f"other tracked files: {', '.join(keep)}")


def _settle(
    workspace: Workspace, clone: Clone, draft: Draft, in_lock: int
) -> tuple[Workspace, dict[Path, File]]:
    """The workspace with the draft in it, and the file that holds the draft.

    The first `in_lock` things that were kept need no such file.
    """
    path = workspace.root / SETTINGS_FILE
    text = draft.text(_HEADING.format(workspace.clone))
    if not (path.exists() or path.is_symlink()):
        if clone.is_rendered and draft.empty:
            return workspace, {}
        document = parse_document(tomllib.loads(text), SETTINGS_FILE)
        return replace(workspace, extra=(document,)), {path: File(text.encode())}
    if clone.is_rendered or draft.empty:
        return workspace, {}
    draft.lost[:0] = [
        f"{SETTINGS_FILE} is yours, and unchanged: merge {DRAFT_FILE} into it for",
        *(f"  {line}" for line in draft.kept[in_lock:]),
    ]
    del draft.kept[in_lock:]
    return workspace, {path.with_name(DRAFT_FILE): File(text.encode())}


def _review(clone: Clone, plan: Plan, draft: Draft) -> None:
    ours = _described(plan)
    draft.differs += review.differences(clone, ours, plan)
    draft.lost += review.losses(clone, ours, plan)
    if not clone.is_rendered:
        draft.differs.append("building and packaging follow the recipe; compare with `git diff`")


def _described(plan: Plan) -> SrcInfo:
    """The plan's .SRCINFO, less its sources, which may have no sum yet."""
    return parse_srcinfo(srcinfo(replace(metadata(plan), sources=())))
