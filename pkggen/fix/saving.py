"""`patch save`: from an open tree back to a patch that the recipe declares."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from pkggen.checks.patches import text_of
from pkggen.errors import PkggenError
from pkggen.fix.changes import Changes, Entry, from_now
from pkggen.fix.draft import Draft
from pkggen.fix.opening import find_patch, made_from, series_up_to
from pkggen.fix.patches import PatchWriter
from pkggen.fix.rebase import header_of
from pkggen.fix.worktree import State, Worktree
from pkggen.maintain.toml_text import literal
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.sources.fetch import fetch
from pkggen.sources.network import Network
from pkggen.version import Version


@dataclass(frozen=True)
class Saved:
    plan: Plan
    state: State  # for the tree to keep, once the draft is written
    notes: list[str]


def save_patch(draft: Draft, worktree: Worktree, state: State, why: str, network: Network) -> Saved:
    """`why` is for a patch that is new."""

    def resolved(output: str) -> Plan:
        at = Version.parse(state.version)
        return resolve(draft.workspace, output, at=at, settings=state.settings)

    snapshot = worktree.snapshot()
    if not (changed := worktree.changed(snapshot)):
        raise PkggenError(
            f"{worktree.path} differs in nothing from the tree before {state.label}",
            "edit its files first; `pkggen check --fix` retires a patch that is not needed",
        )
    worktree.refuse_unfit(snapshot, state.conflicts)
    plan, notes = resolved(state.output), []
    changes = Changes(draft, "From `pkggen patch save`.")
    patch, name = find_patch(plan, state.label), state.label
    old = _text_of(patch, network) if patch else draft.read(name) or b""
    if patch is None:
        header = header_of(old) or (f"{why}\n\n".encode() if why else b"")
        text = header + worktree.diff(snapshot, Placement())
        if old and not state.applied:  # What did not apply would be lost with the file.
            name = draft.add(Path(), f"{Path(name).stem}-{plan.version}", ".patch", text)
        else:
            draft.write(name, text)
        entry = {"file": literal(name), "why": why} if why else {"file": literal(name)}
        changes.add(Entry(plan.output, from_now(plan), "patches", [entry]))
    elif state.applied and snapshot == state.saved and old:
        notes.append(f"{name} is as it was")
    elif state.applied and (own := _own_file(draft, patch, changed)):
        draft.write(own, header_of(old) + worktree.diff(snapshot, patch.placement))
    else:
        text = header_of(old) + worktree.diff(snapshot, Placement())
        name = Path(PatchWriter(changes, resolved).replace(plan, patch, text)).name
        notes.append(f"{name} takes the place of {patch.label} from {plan.version} on")
    if ignored := worktree.ignored():
        listed = ", ".join(ignored[:5]) + (" and more" if ignored[5:] else "")
        notes.append(f"the tree's .gitignore leaves out {listed}; `git add -f` brings one in")
    plan = resolved(state.output)
    source = made_from(plan, series_up_to(plan, now)) if (now := find_patch(plan, name)) else ""
    after = msgspec.structs.replace(
        state, label=name, made_from=source, saved=snapshot, applied=True
    )
    return Saved(plan, after, notes)


def _text_of(patch: Patch, network: Network) -> bytes:
    source = patch.source
    if source.is_missing:
        return b""
    return text_of(patch, source.path or fetch(source, network).path)


def _own_file(draft: Draft, patch: Patch, changed: list[str]) -> str | None:
    """The patch's path, if it is the user's plain text and its `dir` holds all that changed."""
    if patch.compressor:
        return None
    path = draft.mirror / patch.label if patch.source.is_missing else patch.source.path
    folder = f"{patch.placement.dir.strip('/')}/" if patch.placement.dir else ""
    if path and path.is_relative_to(draft.mirror) and all(p.startswith(folder) for p in changed):
        return str(path.relative_to(draft.mirror))
    return None
