"""`patch edit`: a tree with the earlier patches committed, and this one as far as it goes."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.checks.patches import Downloads, file_of, text_of, try_on
from pkggen.checks.readers.patch import Trial, merge_patch
from pkggen.checks.run import Checker
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError, nearest
from pkggen.fix.earlier import APPLIES, Earlier
from pkggen.fix.patches import stem_of
from pkggen.fix.rebase import rebase
from pkggen.fix.worktree import FOLDER, State, Worktree
from pkggen.maintain.git import PROGRAM
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.origin import Origin
from pkggen.plan.output import Plan
from pkggen.plan.source import PatchFile
from pkggen.recipe.workspace import Workspace
from pkggen.sources.checksums import file_pin


@dataclass(frozen=True)
class Opened:
    path: Path
    notes: list[str]


def worktree_for(root: Path, name: str) -> Worktree:
    """A patch keeps its folder when it is rebased, and so gets a release's number in its name."""
    if not stem_of(name) or "/" in name or name.startswith((".", "-")) or not name.isprintable():
        raise PkggenError(f"{name!r} cannot be a patch's name", "give one like fix-build.patch")
    return Worktree(root / FOLDER / stem_of(name))


def find_patch(plan: Plan, name: str) -> Patch | None:
    """By its name, with or without the ending; or else its successor."""
    exact = (patch for patch in plan.patches if name in (patch.label, patch.source.name))
    alike = (patch for patch in plan.patches if stem_of(patch.label) == stem_of(name))
    return next(exact, None) or next(alike, None)


def series_up_to(plan: Plan, patch: Patch) -> list[Patch]:
    """The patches of the first run that has it, ending with it. A new one comes after them all."""
    series = next((run.patches for run in plan.runs if patch in run.patches), None)
    return list(series[: series.index(patch) + 1]) if series else [*plan.runs[0].patches, patch]


def made_from(plan: Plan, series: Sequence[Patch]) -> str:
    parts = [(p.source.pin.sha512 or p.source.key, p.placement) for p in series]
    return hashlib.sha256(ascii((plan.source.key, parts)).encode()).hexdigest()


def open_patch(
    workspace: Workspace, plan: Plan, name: str, settings: Mapping[str, str], checker: Checker
) -> Opened:
    worktree, notes = worktree_for(workspace.root, name), []
    if not (patch := find_patch(plan, name)):
        patch = _undeclared(workspace.root, name)
        near = nearest(name, (each.label for each in plan.patches), cutoff=0.8)
        hint = f"; did you mean {near}?" if near else ""
        notes.append(f"{patch.label} is new to {plan.output}{hint}")
    if patch.placement.stage == "package" or patch.placement.copy_to:
        raise PkggenError(f"{patch.label} is not applied to the source tree", "edit it by hand")
    series = series_up_to(plan, patch)
    if _is_open(worktree, made_from(plan, series)):
        return Opened(worktree.path, [f"{patch.label} is open already, and stays as you left it"])
    tree = checker.tree(plan, checker.source)
    if isinstance(tree, PkggenError):
        raise tree
    # It gets its name only when it is whole, so a kill leaves nothing that looks like work.
    staged = Worktree(worktree.path.with_name(f".{worktree.path.name}.part"))
    shutil.rmtree(staged.path, ignore_errors=True)
    staged.start(tree, f"{plan.recipe} {plan.version}")
    (staged.path.parent / ".gitignore").write_text("*\n")
    downloads = checker.downloads([plan])
    tree = _commit_earlier(staged, tree, series[:-1], downloads, notes)
    earlier = Earlier(workspace, settings, replace(checker, source=None))
    trial, conflicts = _as_far_as_it_goes(tree, patch, plan, downloads, earlier)
    staged.track(staged.change(tree.changed(trial.changes), trial.changes, trial.executables))
    staged.keep(
        State(
            output=plan.output,
            version=str(plan.version),
            settings=dict(settings),
            label=patch.label,
            made_from=made_from(plan, series),
            saved=staged.snapshot(),
            applied=trial.outcome == "applies",
            conflicts=conflicts,
        )
    )
    shutil.rmtree(worktree.path, ignore_errors=True)
    staged.path.rename(worktree.path)
    notes += [*trial.details, *(f"{path} has conflicts, between markers" for path in conflicts)]
    return Opened(worktree.path, notes)


def _undeclared(root: Path, name: str) -> Patch:
    """A new patch, which may be a file that the workspace has already."""
    label = name if name.endswith((".patch", ".diff")) else f"{name}.patch"
    source = PatchFile(label)
    if (root / label).is_file():
        source = replace(source, path=root / label, pin=file_pin(root / label))
    return Patch(source, label, label, "", Placement(), Origin(label, 0))


def _is_open(worktree: Worktree, wanted: str) -> bool:
    """False if there is no such tree, or only an old one that has nothing to lose."""
    if not worktree.path.exists():
        return False
    state = worktree.state
    if state and state.made_from == wanted:
        return True
    if state and state.saved == worktree.snapshot():
        return False
    raise PkggenError(
        f"{worktree.path} has changes that are not saved, and its source or patches are outdated",
        "run `pkggen patch save`, or delete that folder",
    )


def _commit_earlier(
    worktree: Worktree, tree: Tree, patches: Sequence[Patch], downloads: Downloads, notes: list[str]
) -> Tree:
    for patch in patches:
        file = file_of(patch, downloads)
        trial = try_on(tree, patch, file) if file else Trial("not tried")
        if trial.outcome in APPLIES:
            tree = tree.changed(trial.changes)
            worktree.commit(worktree.change(tree, trial.changes, trial.executables), patch.label)
        elif trial.outcome != "already applied":
            notes.append(f"the earlier {patch.label} is left out: {trial.outcome}")
    return tree


def _as_far_as_it_goes(
    tree: Tree, patch: Patch, plan: Plan, downloads: Downloads, earlier: Earlier
) -> tuple[Trial, tuple[str, ...]]:
    """Its changes, with details for the maintainer, and the files that have conflict markers."""
    if not (file := file_of(patch, downloads)):
        if isinstance(error := downloads.get(patch.source.key), PkggenError):
            raise error
        return Trial("applies"), ()
    trial, text = try_on(tree, patch, file), text_of(patch, file)
    if trial.outcome == "applies":
        return trial, ()
    if trial.outcome == "already applied":
        return replace(trial, details=(f"{plan.version} has all of {patch.label} already",)), ()
    with suppress(PkggenError):
        base = earlier.base_of(patch, plan)
        merge = rebase(text, base.tree, base.trial, tree, (str(plan.version), patch.label))
        changes = {path: blob.content if blob else None for path, blob in merge.changes.items()}
        programs = (path for path, blob in merge.changes.items() if blob and blob.mode == PROGRAM)
        gone = (f"{plan.version} has no {path}, so its part is left out" for path in merge.gone)
        details = (f"{patch.label} is merged from {base.version}", *gone)
        return Trial("fails", details, changes, executables=frozenset(programs)), merge.conflicts
    if trial.outcome == "fails":
        folder = tree.resolve(patch.placement.dir or "") or ""
        trial = merge_patch(tree, text, patch.placement.strip, folder)
    marked = (
        path for path, content in trial.changes.items() if b"\n<<<<<<<" in b"\n" + (content or b"")
    )
    return trial, tuple(marked)
