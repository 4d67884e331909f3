"""Writing down in a recipe what became of a patch: that it ends, or has a successor."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.editing.toml_text import literal
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch, Placement
from pkggen.plan.output import Plan
from pkggen.release.fix.changes import Changes, Entry, from_now, is_users, narrowed
from pkggen.release.fix.naming import stem_of
from pkggen.release.fix.patched import Patched, of_plan


@dataclass(frozen=True)
class RecipeWriter:
    changes: Changes
    plan: Plan  # as it was before the changes
    resolved: Callable[[str], Plan]  # an output at the new release, with the changes so far

    def patched(self) -> Patched:
        return of_plan(self.resolved(self.plan.output))

    def declare(self, name: str, why: str) -> None:
        entry = {"file": literal(name), "why": why} if why else {"file": literal(name)}
        self.changes.add(Entry(self.plan.output, from_now(self.plan), "patches", [entry]))

    def rewrite(self, patch: Patch, path: str, text: bytes) -> None:
        self.changes.draft.write(path, text)

    def placement_of_successor(self, patch: Patch) -> Placement:
        return Placement()

    def retire(self, patch: Patch) -> None:
        """By its own `when` if that has no other effect, and else by a layer that removes it."""
        plan = self.plan
        name, expected = patch.origin.file, _keys(self.resolved(plan.output)) - {patch.source.key}
        if is_users(patch.origin) and not self._serves_another_tree(plan, patch):
            text = self.changes.text_of(name)
            with suppress(PkggenError):
                self.changes.set_text(name, narrowed(text, patch, plan.version.numbers))
                # A patch that it had replaced would come back.
                if _keys(self.resolved(plan.output)) == expected:
                    return
                self.changes.set_text(name, text)
        self._remove(plan, patch)
        self._remove_what_came_back(plan, expected)

    def replace(self, patch: Patch, text: bytes) -> str:
        """The old file stays as it is, since earlier releases still use it."""
        plan, draft, own = self.plan, self.changes.draft, patch.source.path
        is_own = own is not None and own.is_relative_to(draft.mirror)
        folder = own.parent.relative_to(draft.mirror) if own and is_own else Path()
        taken = [each.label for each in plan.patches]
        name = draft.add(folder, f"{stem_of(patch)}-{plan.version}", ".patch", text, taken)
        keys = {"file": literal(name), "replaces": literal(patch.handle), "why": patch.why}
        keys["run"] = patch.placement.run or ""
        expected = _keys(self.resolved(plan.output)) - {patch.source.key} | {name}
        entry = {key: value for key, value in keys.items() if value}
        self.changes.add(Entry(plan.output, _terms(plan, patch), "patches", [entry]))
        self._remove_what_came_back(plan, expected)
        return str(folder / name)

    def _remove(self, plan: Plan, patch: Patch) -> None:
        terms = _terms(plan, patch)
        self.changes.add(Entry(plan.output, terms, "remove.patches", [literal(patch.handle)]))

    def _remove_what_came_back(self, plan: Plan, expected: set[str]) -> None:
        """The maintainer's copy of a fix hides the recipe's only while it is there."""
        patches = self.resolved(plan.output).patches
        for patch in dict.fromkeys(p for p in patches if p.source.key not in expected):
            self._remove(plan, patch)

    def _serves_another_tree(self, plan: Plan, patch: Patch) -> bool:
        """Another output may build a fork, which need not have merged it."""
        workspace = self.changes.draft.workspace
        for output in () if workspace.clone else workspace.outputs():
            with suppress(PkggenError):
                other = self.resolved(output)
                if other.source.key != plan.source.key and patch.source.key in _keys(other):
                    return True
        return False


def _terms(plan: Plan, patch: Patch) -> tuple[str, ...]:
    return from_now(plan, replace(patch.origin, when=f"{patch.origin.when} {patch.when}"))


def _keys(plan: Plan) -> set[str]:
    return {patch.source.key for each in plan.per_machine for patch in each.patches}
