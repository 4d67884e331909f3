"""`patch edit`: a tree with the earlier patches committed, and this one as far as it goes."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pkggen.bash.writing import quote
from pkggen.checks.inputs import Downloads
from pkggen.checks.patches import file_of, text_of, try_on
from pkggen.checks.readers.patch import Trial, merge_patch
from pkggen.checks.run import Checker
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError, nearest
from pkggen.plan.actions import Patch
from pkggen.release.fix.fate import fate_of
from pkggen.release.fix.naming import find_patch, is_called, undeclared
from pkggen.release.fix.patched import APPLIES, Patched
from pkggen.release.patch.unpacking import Unpacking, unpacking
from pkggen.release.patch.worktree import State, Worktree, free_path, open_trees
from pkggen.sources.diff_headers import has_unseen_changes


@dataclass(frozen=True)
class Opened:
    path: Path
    label: str
    notes: list[str]


def series_up_to(package: Patched, patch: Patch) -> list[Patch]:
    """The patches of the first run that has it, ending with it. A new one comes after them all."""
    series = next((each for each in package.series if patch in each), None)
    return list(series[: series.index(patch) + 1]) if series else [*package.series[0], patch]


def made_from(package: Patched, series: Sequence[Patch]) -> str:
    parts = [(p.source.pin.sha512 or p.source.key, p.placement) for p in series]
    return sum_of(ascii((package.source.key, parts)).encode())


def sum_of(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()


def open_patch(
    root: Path, package: Patched, name: str, settings: Mapping[str, str], checker: Checker
) -> Opened:
    patch, notes = _named(root, package, name)
    series = series_up_to(package, patch)
    trees = [tree for tree in open_trees(root) if _holds(tree, patch, package)]
    if current := _current(trees, made_from(package, series)):
        note = f"{patch.label} is open already, and stays as you left it"
        return Opened(current.path, current.state.label, [note])
    tree = checker.tree(package.source, checker.source)
    if isinstance(tree, PkggenError):
        raise tree
    downloads = checker.downloads(package.patches)
    text = _editable_text(patch, downloads)
    path = free_path(root, name)
    with unpacking(path) as staged:
        staged.start(tree, f"{package.project} {package.version}")
        tree, left_out = _commit_earlier(staged, tree, series[:-1], downloads, notes)
        trial, conflicts = _as_far_as_it_goes(tree, patch, package, downloads, left_out)
        staged.apply(tree, trial)
        state = State(
            output=package.output,
            version=str(package.version),
            settings=dict(settings),
            label=patch.label,
            made_from=made_from(package, series),
            saved="0" * 40,
            applied=trial.outcome == "applies",
            conflicts=conflicts,
            base_from=made_from(package, series[:-1]),
            text_sum=sum_of(text),
            is_declared=patch in package.patches,
            inode=(staged.path / ".git").stat().st_ino,
        )
        worktree = Worktree(staged.path, state)
        worktree.keep(msgspec.structs.replace(state, saved=worktree.snapshot()))
    notes += trial.details
    notes += (_conflict_note(file, trial) for file in conflicts)
    notes += (f"the older tree {old.path} stays as it is, until you delete it" for old in trees)
    return Opened(path, patch.label, notes)


def _named(root: Path, package: Patched, name: str) -> tuple[Patch, list[str]]:
    """The patch that the user means, and what they should know of that choice."""
    patch = find_patch(package, name)
    if patch is None:
        patch = undeclared(root, name)
        near = nearest(patch.label, (each.label for each in package.patches), cutoff=0.8)
        hint = f"; did you mean {near}?" if near else ""
        return patch, [f"{patch.label} is new to {package.output}{hint}"]
    if patch.placement.stage == "package" or patch.placement.copy_to:
        raise PkggenError(f"{patch.label} is not applied to the source tree", "edit it by hand")
    if is_called(patch.label, name) or name == patch.source.name:
        return patch, []
    return patch, [f"{patch.label} has taken the place of {name}"]


def _holds(worktree: Worktree, patch: Patch, package: Patched) -> bool:
    label = worktree.state.label
    return label == patch.label or find_patch(package, label) == patch


def _current(trees: Sequence[Worktree], wanted: str) -> Worktree | None:
    """The tree that is up to date. Work in another one has to be saved before a new one opens."""
    for tree in trees:
        if not tree.is_safe_to_enter:
            raise PkggenError(
                f"{tree.path} has git settings or hooks, which may have come with the clone",
                "delete that folder; if it is your own, `pkggen patch save` still takes it",
            )
    changed = [tree for tree in trees if tree.has_unsaved_changes]
    for tree in (*changed, *trees):
        if tree.state.made_from == wanted:
            return tree
        if tree in changed:
            raise PkggenError(
                f"{tree.path} has changes that are not saved, and its source or patches are old",
                f"run `pkggen patch save {quote(tree.state.label)}`, or move that folder elsewhere",
            )
    return None


def _editable_text(patch: Patch, downloads: Downloads) -> bytes:
    """It is empty for a patch that has no file yet."""
    if not (file := file_of(patch, downloads)):
        if isinstance(error := downloads.get(patch.source.key), PkggenError):
            raise error
        return b""
    text = text_of(patch, file)
    if has_unseen_changes(text):
        raise PkggenError(
            f"{patch.label} changes a link or takes a run bit away, which an open tree would lose",
            "edit it by hand, or start another patch after it",
        )
    return text


def _commit_earlier(
    staged: Unpacking, tree: Tree, patches: Sequence[Patch], downloads: Downloads, notes: list[str]
) -> tuple[Tree, list[str]]:
    """The tree after them, and the labels of those that are left out."""
    left_out = []
    for patch in patches:
        file = file_of(patch, downloads)
        trial = try_on(tree, patch, file) if file else Trial("not tried")
        if trial.outcome in APPLIES:
            tree = staged.apply(tree, trial)
            staged.commit(patch.label)
        elif trial.outcome != "already applied":
            left_out.append(patch.label)
            notes.append(f"the earlier {patch.label} is left out: {trial.outcome}")
    return tree, left_out


def _as_far_as_it_goes(
    tree: Tree,
    patch: Patch,
    package: Patched,
    downloads: Downloads,
    left_out: Sequence[str],
) -> tuple[Trial, tuple[str, ...]]:
    """Its changes, with details for the maintainer, and the files that conflict."""
    if not (file := file_of(patch, downloads)):
        return Trial("applies"), ()
    fate = fate_of(patch, file, tree, package, left_out)
    if fate.answer == "merged":
        return Trial(
            "already applied", (f"{package.version} has all of {patch.label} already",)
        ), ()
    if merge := fate.merge:
        details = [f"{patch.label} is rebased from {fate.base}"]
        details += (
            f"{package.version} has no {path}, so its part is left out" for path in merge.gone
        )
        if fate.reason and not (merge.gone or merge.conflicts):
            details.append(fate.reason)
        return merge.as_trial(details), merge.conflicts
    trial = try_on(tree, patch, file)
    if trial.outcome not in APPLIES:
        folder = tree.resolve(patch.placement.dir or "") or ""
        trial = merge_patch(tree, text_of(patch, file), patch.placement.strip, folder)
    return trial, tuple(path for path in trial.changes if _has_markers(path, trial))


def _has_markers(path: str, trial: Trial) -> bool:
    return b"\n<<<<<<<" in b"\n" + (trial.changes.get(path) or b"")


def _conflict_note(path: str, trial: Trial) -> str:
    if _has_markers(path, trial):
        return f"{path} has conflicts, between markers"
    return f"{path} has a conflict: one side deletes it, and the other moves or changes it"
