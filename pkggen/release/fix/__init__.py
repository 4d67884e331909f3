"""Making the fixes that need no judgement, in a draft of the workspace, and checking again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pkggen.checks.run import Checker
from pkggen.checks.tree import Tree
from pkggen.editing.draft import Draft
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.release.fix.changes import Changes
from pkggen.release.fix.earlier import Earlier
from pkggen.release.fix.outcome import ROUNDS, Fixed
from pkggen.release.fix.patches import RecipeWriter
from pkggen.release.fix.remedies import LayerFix, layer_fixes
from pkggen.release.fix.verdicts import verdicts
from pkggen.sources.fetch import fetch
from pkggen.version import Version


def fix_outputs(
    draft: Draft,
    before: Workspace,
    versions: Mapping[str, Version],
    settings: Mapping[str, str],
    checker: Checker,
) -> Fixed:
    """Fix each output at its version. `before` is the workspace as the command found it."""
    named = ", ".join(dict.fromkeys(map(str, versions.values())))
    changes = Changes(draft, f"What {named} needed, from `pkggen --fix`.")
    earlier = Earlier(before, settings, replace(checker, source=None))
    return _Fixer(changes, versions, settings, checker, earlier).run()


@dataclass
class _Fixer:
    changes: Changes
    versions: Mapping[str, Version]
    settings: Mapping[str, str]
    checker: Checker
    earlier: Earlier
    made: list[LayerFix] = field(default_factory=list)
    tried: list[LayerFix] = field(default_factory=list)

    def run(self) -> Fixed:
        plans = [self._resolved(output) for output in self.versions]
        report = self.checker.report(plans)
        fixed = Fixed(plans, report, report)
        for _ in range(ROUNDS):
            # The other checks see what the patches leave, so those are settled first.
            has_changed = [self._patches(fixed, output) for output in self.versions]
            if not (any(has_changed) or self._undo_unknown(fixed) or self._remedies(fixed)):
                break
            fixed.plans = [self._resolved(output) for output in self.versions]
            fixed.after = self.checker.report(fixed.plans)
        for fix in self.made:
            fixed.done.setdefault(fix.what, []).append(fix.entry.output)
        return fixed

    def _resolved(self, output: str, at: Version | None = None) -> Plan:
        workspace = self.changes.draft.workspace
        settings = self.settings if output in self.versions else {}
        return resolve(workspace, output, at=at or self.versions[output], settings=settings)

    def _patches(self, fixed: Fixed, output: str) -> bool:
        fixed.stuck[output] = []
        if not (faulty := fixed.faulty_patches(output)):
            return False
        plan = self._resolved(output)
        # What one tree shows of a patch says nothing of another machine's tree.
        if any(other.source.key != plan.source.key for other in plan.others):
            return False
        has_any = (each for each in plan.per_machine if faulty & {p.label for p in each.patches})
        plan = plan.on(next(has_any, plan).machine)
        tree = self.checker.tree(plan.source, self.checker.source)
        if not isinstance(tree, Tree):
            return False
        writer = RecipeWriter(self.changes, plan, lambda name: self._resolved(name, plan.version))
        package, downloads = self.earlier.patched(plan), self.checker.downloads(plan.patches)
        return fixed.carry_out(verdicts(package, tree, faulty, downloads), package, writer)

    def _remedies(self, fixed: Fixed) -> bool:
        count = len(self.made)
        for plan in fixed.plans:
            findings = [f for f in fixed.after.findings if f.output == plan.output]
            texts = [stuck.old.decode(errors="replace") for stuck in fixed.stuck[plan.output]]
            texts += (finding.message for finding in findings if finding.check == "edit")
            for fix in layer_fixes(plan, findings, "\n".join(texts), self.earlier):
                if fix not in self.tried:
                    self.tried.append(fix)
                    self._make(fixed, fix, plan)
        return len(self.made) > count

    def _make(self, fixed: Fixed, fix: LayerFix, plan: Plan) -> None:
        """A fix stands only if the recipe still resolves, and any new download can be pinned."""
        self.changes.add(fix.entry)
        try:
            known = {source.key for source in plan.sources}
            new = [s for s in self._resolved(plan.output).sources if s.url and s.key not in known]
            pins = {s.key: s.pin or fetch(s, self.checker.network).pin for s in new}
        except PkggenError as error:
            self.changes.undo(fix.entry)
            fixed.refused[fix.what] = error.message
            return
        self.made.append(fix)
        fixed.pins |= pins
        self.changes.draft.lock = self.changes.draft.lock.updated({}, pins)

    def _undo_unknown(self, fixed: Fixed) -> bool:
        """A package's name was only the usual one, if the repositories and the AUR lack it."""
        unknown: Sequence[list[str]] = [
            [finding.subject] for finding in fixed.after.errors if finding.check == "dependency"
        ]
        wrong = [fix for fix in self.made if fix.entry.value in unknown]
        for fix in wrong:
            self.changes.undo(fix.entry)
            self.made.remove(fix)
            fixed.refused[fix.what] = "it is in neither the repositories nor the AUR"
        return bool(wrong)
