"""The releases before this one, as witnesses: where a patch applied, and what a tree once read."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from pkggen.checks.finding import Finding
from pkggen.checks.patches import file_of, try_on
from pkggen.checks.readers.patch import Trial
from pkggen.checks.run import Checker
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.release.fix.patched import APPLIES, MAX_TRIED, NO_BASE, Base, Patched, of_plan
from pkggen.version import Version

_VERSION = re.compile(r"\d{1,9}(?:\.\d{1,9})+(?:-?(?:rc|alpha|beta|p)\d{1,9}|z?[a-z]\b)?")


@dataclass(frozen=True)
class Earlier:
    workspace: Workspace  # as the command found it
    settings: Mapping[str, str]
    checker: Checker  # It has no stand-in for the source, which would be the new release's.
    _plans: dict[tuple[str, Version], Plan | None] = field(default_factory=dict)
    _trials: dict[tuple[Tree, Patch], tuple[Trial, Tree]] = field(default_factory=dict)
    _findings: dict[str, list[Finding]] = field(default_factory=dict)

    def patched(self, now: Plan) -> Patched:
        return of_plan(now, partial(self._base_of, now))

    def _base_of(self, now: Plan, patch: Patch, without: Collection[str]) -> Base:
        """The last release where it applied, `without` the patches of these labels.

        The error says why there is none.
        """
        reason = NO_BASE
        runs = ((plan, _run_with(patch, plan)) for plan in self._before(now))
        for plan, run in islice(((plan, run) for plan, run in runs if run), MAX_TRIED):
            tree = self.checker.tree(plan.source, None)
            if isinstance(tree, PkggenError):
                reason = f"the tree of {plan.version} cannot be had: {tree.message}"
                continue
            for each in run.patches:
                if each.label in without:
                    continue
                trial, after = self._try(tree, each, plan)
                if _is_same(each, patch) and trial.outcome in APPLIES:
                    return Base(plan.version, tree, trial)
                tree = after
        raise PkggenError(reason)

    def was_sound(self, finding: Finding, variable: str, now: Plan) -> bool:
        """Whether the last release had the variable, with its word, and no such finding."""
        plan = next(self._before(now), None)
        if plan is None or isinstance(self.checker.tree(plan.source, None), PkggenError):
            return False
        texts = [f"{variable} {run.env[variable]}" for run in plan.runs if variable in run.env]
        if finding.subject not in re.split(r"[\s,]+", " ".join(texts)):
            return False
        if now.output not in self._findings:
            report = self.checker.report([plan])
            self._findings[now.output] = [*report.findings, *report.waived]
        earlier = self._findings[now.output]
        return not any((f.check, f.subject) == (finding.check, finding.subject) for f in earlier)

    def _try(self, tree: Tree, patch: Patch, plan: Plan) -> tuple[Trial, Tree]:
        if (tree, patch) not in self._trials:
            file = file_of(patch, self.checker.downloads(plan.patches))
            trial = try_on(tree, patch, file) if file else Trial("not tried")
            self._trials[tree, patch] = trial, tree.changed(trial.changes)
        return self._trials[tree, patch]

    def _before(self, now: Plan) -> Iterator[Plan]:
        """First what the workspace has been at, and then what pkggen ships a pin for."""
        workspace, (_, output) = self.workspace, self.workspace.output(now.output)
        own, every = workspace.own_lock(now.recipe), workspace.lock(now.recipe)
        release = every.output.get(now.output)
        stated = _versions([release.version if release else "", output.version or ""])
        files = [path.name for f in workspace.folders(now.recipe)[:2] for path in f.glob("*")]
        groups = (_versions([*own.pin, *files]) | stated, _versions(every.pin))
        versions = (version for group in groups for version in sorted(group, reverse=True))
        for version in dict.fromkeys(versions):
            plan = self._plan(now.output, version) if version < now.version else None
            # Another number in an address, such as Bazel's, gives a source that has no pin.
            if (
                plan
                and plan.source.key != now.source.key
                and (plan.source.pin or version in stated)
            ):
                yield plan

    def _plan(self, output: str, version: Version) -> Plan | None:
        if (output, version) not in self._plans:
            self._plans[output, version] = None
            with suppress(PkggenError):
                plan = resolve(self.workspace, output, at=version, settings=self.settings)
                self._plans[output, version] = plan
        return self._plans[output, version]


def _versions(texts: Iterable[str]) -> set[Version]:
    found = set()
    for text in (text for whole in texts for text in (whole, *_VERSION.findall(whole))):
        with suppress(PkggenError):
            found.add(Version.parse(text))
    return found


def _run_with(patch: Patch, plan: Plan) -> Run | None:
    return next((r for r in plan.runs if any(_is_same(p, patch) for p in r.patches)), None)


def _is_same(one: Patch, other: Patch) -> bool:
    return (one.source.key, one.placement) == (other.source.key, other.placement)
