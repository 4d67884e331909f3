"""Running every check on every variant, and making one finding of each cause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pkggen.checks import (
    bazel_configs,
    bazel_flags,
    bazel_targets,
    bazel_version,
    bounds,
    choices,
    content,
    dependencies,
    layout,
    machines,
    native,
    patches,
    promises,
    python_version,
    requirements,
    sources,
    steps,
    toolchain,
    variables,
    wheel_flags,
    wheel_script,
    wheel_tools,
)
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Report, Result, Unchecked, Verdict
from pkggen.checks.readers.packages import Repositories
from pkggen.checks.tree import Tree
from pkggen.checks.tree.source import local_tree, source_tree, stand_in_strip
from pkggen.errors import PkggenError
from pkggen.plan.check import Waiver
from pkggen.plan.output import Plan
from pkggen.plan.source import Archive, Checkout, GitSource
from pkggen.sources.fetch import Fetched, Unavailable, fetch_all
from pkggen.sources.network import Network

# These see what the patches and edits leave.
_ON_THE_TREE = (
    layout,
    content,
    python_version,
    bazel_version,
    bazel_configs,
    bazel_targets,
    wheel_script,
    wheel_flags,
    wheel_tools,
    choices,
    requirements,
    bounds,
    variables,
)


def check_plans(
    plans: Sequence[Plan],
    network: Network,
    *,
    source: Path | None = None,
    dbpath: Path | None = None,
    need_source: bool = False,
    download: bool = True,
    python: str = "",
) -> Report:
    """See Checker. Without `download`, sources come only from the cache."""
    repositories = Repositories(dbpath, network)
    network = network if download else replace(network, cache_only=True)
    return Checker(network, repositories, source, need_source, python).report(plans)


def _with_components(plans: Sequence[Plan]) -> list[Plan]:
    every = (each for plan in plans for each in plan.per_machine)
    return [part for plan in every for part in (plan, *plan.components)]


@dataclass(frozen=True)
class Checker:
    """It keeps the trees and patches that it has read, for the next report."""

    network: Network
    repositories: Repositories
    source: Path | None = None  # an archive or a folder that stands in for each main source
    need_source: bool = False  # whether a main source that cannot be had is an error
    python: str = ""  # the version that is about to build, like 3.13, if that is known
    _downloads: dict[str, Fetched | PkggenError] = field(default_factory=dict)
    _trees: dict[object, Tree | PkggenError] = field(default_factory=dict)

    def report(self, plans: Sequence[Plan]) -> Report:
        self.downloads(_with_components(plans))
        report = Report()
        for plan in plans:
            by_machine = {str(each.machine): self._of_machine(each) for each in plan.per_machine}
            add_results(report, plan, list(machines.joined(by_machine)))
        report.findings.sort(key=lambda finding: finding.severity)
        return report

    def _of_machine(self, plan: Plan) -> list[tuple[Case, Result]]:
        results = list(self._check(plan, self.source, self.need_source))
        for component in plan.components:
            results += [
                (case, _of_component(result, component))
                for case, result in self._check(component, None, need_source=False)
            ]
        return results

    def downloads(self, plans: Sequence[Plan]) -> patches.Downloads:
        """Every remote patch so far, those of these plans among them."""
        remote = (patch.source for plan in plans for patch in plan.patches)
        new = [source for source in remote if source.key not in self._downloads]
        self._downloads.update(fetch_all(new, self.network))
        return self._downloads

    def _check(
        self, plan: Plan, stand_in: Path | None, need_source: bool
    ) -> Iterator[tuple[Case, Result]]:
        tree = self.tree(plan, stand_in)
        if stand_in:
            plan = replace(plan, source=replace(plan.source, path=stand_in))
        for case in (
            Case(plan, v, run, self.repositories, self.python)
            for v in plan.variants
            for run in v.runs
        ):
            results = [*sources.check(case), *patches.unusable(case, self._downloads)]
            if not isinstance(tree, Tree):
                results += [*_no_tree(plan, tree, need_source), *of_the_arguments(case, None)]
            elif finding := layout.wrong_tree(case, tree):
                results.append(finding)
            else:
                prepared = patches.prepare(case, tree, self._downloads)
                results += [*prepared.results, *on_the_tree(case, prepared.tree)]
                results += of_the_arguments(case, prepared.tree)
            results += [*toolchain.check(case), *steps.check(case), *dependencies.check(case)]
            yield from ((case, result) for result in results)

    def tree(self, plan: Plan, stand_in: Path | None) -> Tree | PkggenError:
        source = plan.source
        if stand_in:
            strip = stand_in_strip(source)
            return self._once(stand_in, lambda: local_tree(stand_in, self.network, strip))
        if isinstance(source, Checkout):
            return Unavailable("its source is a checkout, which only --source can name")
        if source.is_missing or not isinstance(source, Archive | GitSource):
            return Unavailable(f"{source.name} is no archive that is at hand")
        key = replace(source, name="", origin="")
        return self._once(key, lambda: source_tree(source, self.network))

    def _once(self, key: object, read: Callable[[], Tree]) -> Tree | PkggenError:
        if key not in self._trees:
            try:
                self._trees[key] = read()
            except PkggenError as error:
                self._trees[key] = error
        return self._trees[key]


def on_the_tree(case: Case, tree: Tree) -> Iterator[Result]:
    for module in _ON_THE_TREE:
        try:
            yield from module.check(case, tree)
        except PkggenError as error:
            yield Unchecked(module.NAME, error.message)


def of_the_arguments(case: Case, tree: Tree | None) -> Iterator[Result]:
    """These can do without the tree, but know more with it."""
    for module in (bazel_flags, native, promises):
        try:
            yield from module.check(case, tree)
        except PkggenError as error:
            yield Unchecked(module.NAME, error.message)


def _no_tree(plan: Plan, error: PkggenError, need_source: bool) -> Iterator[Result]:
    source, fix = plan.source, error.fix
    is_download = bool(source.url) and source.is_tree
    if isinstance(error, Unavailable) and not (need_source and is_download):
        yield Unchecked("source", f"nothing was compared with the tree: {error.message}")
        return
    if isinstance(error, Unavailable):
        fix = ", or ".join(filter(None, [fix, "give an archive or a folder with --source"]))
    yield Finding("source", "error", source.name, source.origin, error.message, fix)
    yield Unchecked("source", "nothing was compared with the tree")


def _of_component(result: Result, component: Plan) -> Result:
    if isinstance(result, Verdict):
        return result
    if isinstance(result, Finding):  # `--fix` changes only the output's own recipe.
        result = replace(result, remedy=None)
    return replace(result, message=f"{component.recipe} {component.version}: {result.message}")


def add_results(report: Report, plan: Plan, results: Sequence[tuple[Case, Result]]) -> None:
    causes: dict[object, tuple[bool, Finding]] = {}
    for case, result in results:
        if isinstance(result, Unchecked):
            if result not in report.unchecked:
                report.unchecked.append(result)
        elif isinstance(result, Verdict):
            verdict = replace(result, output=plan.output)
            if verdict not in report.verdicts:
                report.verdicts.append(verdict)
        else:
            waivers = case.variant.waivers
            if case.plan.recipe != plan.recipe:  # an output speaks for its components too
                waivers += tuple(waiver for each in plan.variants for waiver in each.waivers)
            waived = any(_covers(waiver, result) for waiver in waivers)
            # One line mends a missing package, however many layers need it.
            is_package = result.check in ("requirement", "toolchain", "tool")
            which = None if is_package else (result.origin, result.message.partition("\n")[0])
            cause = (case.plan.recipe, result.check, result.subject, which, waived)
            _, first = causes.get(cause, (waived, result))
            variants = tuple(dict.fromkeys([*first.variants, case.variant.name]))
            causes[cause] = waived, replace(first, output=plan.output, variants=variants)
    for waived, finding in causes.values():
        (report.waived if waived else report.findings).append(finding)


def _covers(waiver: Waiver, finding: Finding) -> bool:
    named = finding.subject == waiver.subject or fnmatchcase(finding.subject, waiver.subject)
    return named and waiver.check == finding.check and waiver.severity in (None, finding.severity)
