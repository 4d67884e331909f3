"""`patch save`: from an open tree back to a patch that the recipe declares."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from pkggen.checks.patches import text_of
from pkggen.editing.draft import Draft
from pkggen.editing.git import GitError
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.release.fix.changes import Changes
from pkggen.release.fix.naming import find_patch, stem_of, undeclared
from pkggen.release.fix.patched import Patched, Writer
from pkggen.release.fix.patches import RecipeWriter
from pkggen.release.patch.catching_up import merge_into, theirs_of
from pkggen.release.patch.opening import made_from, series_up_to, sum_of
from pkggen.release.patch.worktree import State, Worktree
from pkggen.sources.diffs import prose_of
from pkggen.sources.fetch import fetch
from pkggen.sources.network import Network
from pkggen.version import Version


@dataclass(frozen=True)
class Saved:
    state: State  # for the tree to keep, once the draft is written
    notes: list[str]


def save_patch(
    draft: Draft, writer: Writer, worktree: Worktree, why: str, network: Network
) -> Saved:
    """`why` is for a patch that is new."""
    return _Saver(draft, writer, worktree, worktree.snapshot(), network).save(why)


def recipe_writer(draft: Draft, state: State) -> RecipeWriter:
    def resolved(output: str) -> Plan:
        at = Version.parse(state.version)
        return resolve(draft.workspace, output, at=at, settings=state.settings)

    return RecipeWriter(
        Changes(draft, "From `pkggen patch save`."), resolved(state.output), resolved
    )


@dataclass
class _Saver:
    draft: Draft
    writer: Writer
    worktree: Worktree
    snapshot: str  # of the tree's files
    network: Network
    notes: list[str] = field(default_factory=list)

    @property
    def state(self) -> State:
        return self.worktree.state

    def save(self, why: str) -> Saved:
        self._refuse_unfit()
        package = self.writer.patched()
        patch = self._patch_in(package)
        old, series = self._text_of(patch), series_up_to(package, patch)
        is_current = self.state.made_from == made_from(package, series)
        has_same_base = is_current or self.state.base_from == made_from(package, series[:-1])
        # An older tree has no sum of the patch alone.
        is_unchanged = self.state.text_sum == sum_of(old) if self.state.text_sum else is_current
        if not is_unchanged:
            self._catch_up(patch, old)
        if patch in package.patches:
            name = self._update(package, patch, old)
            if why and why != patch.why:
                self.notes.append(f"--why is only for a new patch, so {name} keeps its own")
        else:
            name = self._declare(package, patch, old, why)
        if ignored := self.worktree.ignored():
            listed = ", ".join(ignored[:5]) + (" and more" if ignored[5:] else "")
            self.notes.append(
                f"the tree's .gitignore leaves out {listed}; `git add -f` brings one in"
            )
        return Saved(self._state_after(name, has_same_base), self.notes)

    def _refuse_unfit(self) -> None:
        if not self.worktree.changed(self.snapshot):
            raise PkggenError(
                f"{self.worktree.path} differs in nothing from the tree before {self.state.label}",
                "edit its files first; `pkggen check --fix` retires a patch that is merged",
            )
        self.worktree.refuse_unfit(self.snapshot, self.state.conflicts)

    def _patch_in(self, package: Patched) -> Patch:
        label = self.state.label
        if patch := find_patch(package, label):
            return patch
        # A run that was killed may have declared it under a new name.
        diff = self.worktree.diff(self.snapshot, Placement())
        for patch in package.patches:
            text = patch.source.path.read_bytes() if patch.source.path else b""
            if text == prose_of(text) + diff:
                return patch
        if self.state.is_declared:
            raise PkggenError(
                f"{package.output} {package.version} no longer has {label}, so nothing was saved",
                f"declare it again if you need it; your work stays in {self.worktree.path}",
            )
        return undeclared(self.draft.root, label)

    def _text_of(self, patch: Patch) -> bytes:
        source = patch.source
        if source.is_missing:
            return b""
        return text_of(patch, source.path or fetch(source, self.network).path)

    def _catch_up(self, patch: Patch, text: bytes) -> None:
        """The patch has changed since the tree last saw it, by a pull or by a killed save."""
        state, path = self.state, self.worktree.path
        changed = f"{patch.label} has changed since it was opened"
        anew = f"move {path} elsewhere, open the patch again, and bring your change over"
        theirs = theirs_of(self.worktree, text, patch.placement)
        if theirs is None and not (state.text_sum or state.applied):
            # An older tree cannot tell whether it was this patch that changed. Its file stays.
            self.notes.append(f"see whether {changed}: the new file has only the tree's changes")
            return
        if theirs is None or not (text or theirs.snapshot == state.saved):
            raise PkggenError(f"{changed}, and no longer fits its tree, so nothing was saved", anew)
        conflicts: list[str] = []
        if theirs.snapshot not in (state.saved, self.snapshot):
            try:
                conflicts = merge_into(self.worktree, self.snapshot, theirs.snapshot)
            except GitError as error:
                message = f"{changed}, and cannot be merged, so nothing was saved"
                raise PkggenError(message, f"{error.fix}\n{anew}") from None
            self.notes.append(f"{changed}; that change is merged with yours")
        self.worktree = self.worktree.keep(
            replace(
                state,
                saved=theirs.snapshot,
                applied=theirs.is_exact,
                conflicts=(*state.conflicts, *conflicts),
                text_sum=sum_of(text),
            )
        )
        if conflicts:
            raise PkggenError(
                f"{changed}, and conflicts with yours in {', '.join(conflicts)}",
                f"{path} now has both changes; settle them there, and save again",
            )
        self.snapshot = self.worktree.snapshot()
        self._refuse_unfit()

    @property
    def _is_as_it_was(self) -> bool:
        return self.state.applied and self.snapshot == self.state.saved

    def _update(self, package: Patched, patch: Patch, old: bytes) -> str:
        """Write a patch that the recipe has, and give its name."""
        if old and self._is_as_it_was:
            self.notes.append(f"{patch.label} is as it was")
            return patch.label
        changed = self.worktree.changed(self.snapshot)
        if self.state.applied and (own := _own_file(self.draft, patch, changed)):
            text = prose_of(old) + self.worktree.diff(self.snapshot, patch.placement)
            self.writer.rewrite(patch, own, text)
            return patch.label
        placement = self.writer.placement_of_successor(patch)
        if not _holds_all(placement, changed):
            raise PkggenError(
                f"{patch.label} is applied in {placement.dir}, and more than that has changed",
                "start another patch for the rest",
            )
        text = prose_of(old) + self.worktree.diff(self.snapshot, placement)
        name = Path(self.writer.replace(patch, text)).name
        if name != patch.label:
            self.notes.append(f"{name} takes the place of {patch.label} from {package.version} on")
        return name

    def _declare(self, package: Patched, patch: Patch, old: bytes, why: str) -> str:
        """Write a patch that the recipe lacks, and give its name."""
        name = patch.label
        header = prose_of(old) or (f"{why}\n\n".encode() if why else b"")
        text = header + self.worktree.diff(self.snapshot, Placement())
        if not old:
            self.draft.write(name, text)
        elif not self._is_as_it_was:
            # Another release or output may use that file.
            stem, taken = f"{stem_of(patch)}-{package.version}", [p.label for p in package.patches]
            name = self.draft.add(Path(), stem, ".patch", text, taken)
            self.notes.append(f"{patch.label} stays as it is, and your version is {name}")
        self.writer.declare(name, why)
        return name

    def _state_after(self, name: str, has_same_base: bool) -> State:
        package = self.writer.patched()
        patch = find_patch(package, name)
        if patch is None:
            raise PkggenError(
                f"another layer would remove {name} from {package.output}, so nothing was saved",
                "`pkggen explain` shows the layers",
            )
        after = replace(
            self.state,
            label=name,
            former_labels=tuple(sorted({*self.state.former_labels, self.state.label} - {name})),
            made_from="",
            saved=self.snapshot,
            applied=True,
            text_sum=sum_of(self._text_of(patch)),
            is_declared=True,
        )
        if not has_same_base:
            self.notes.append(f"what comes before {name} may have changed since it was opened")
            return after
        series = series_up_to(package, patch)
        return replace(
            after, made_from=made_from(package, series), base_from=made_from(package, series[:-1])
        )


def _own_file(draft: Draft, patch: Patch, changed: list[str]) -> str | None:
    """The patch's path, if it is the user's plain text and its `dir` holds all that changed."""
    if patch.compressor:
        return None
    path = draft.mirror / patch.label if patch.source.is_missing else patch.source.path
    if path and path.is_relative_to(draft.mirror) and _holds_all(patch.placement, changed):
        return str(path.relative_to(draft.mirror))
    return None


def _holds_all(placement: Placement, changed: list[str]) -> bool:
    folder = f"{placement.dir.strip('/')}/" if placement.dir else ""
    return all(path.startswith(folder) for path in changed)
