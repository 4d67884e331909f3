"""Running every check on every build of a Trace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from pkggen.checks import (
    addresses,
    bazel_configs,
    bazel_flags,
    bazel_links,
    bazel_targets,
    bazel_version,
    bounds,
    build_needs,
    choices,
    content,
    dependencies,
    destdir,
    layout,
    machines,
    native,
    placed_files,
    promises,
    python_version,
    requirements,
    script_tools,
    sources,
    syntax,
    toolchain,
    tools,
    unset,
    variables,
    wheel_flags,
    wheel_script,
)
from pkggen.checks.advice import Advice, RecipeAdvice
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.inputs import Downloads, Inputs, Obtained
from pkggen.checks.readers.packages import Repositories, Siblings
from pkggen.checks.report import Checked, Placed, Report, Result, Verdict
from pkggen.checks.simulation import simulate
from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Patch
from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.sources.network import Network
from pkggen.trace.model import Trace
from pkggen.trace.of_plan import trace_of

# These need the tree, and see it as the compile does.
_ON_THE_TREE = (
    layout,
    content,
    python_version,
    bazel_version,
    bazel_configs,
    bazel_targets,
    wheel_script,
    wheel_flags,
    script_tools,
    build_needs,
    choices,
    requirements,
    bounds,
    variables,
)
# These can do without it, but know more with it.
_WITH_THE_TREE = (bazel_flags, native, destdir)
_ON_THE_TRACE = (
    promises,
    toolchain,
    syntax,
    tools,
    bazel_links,
    dependencies,
    addresses,
    placed_files,
    unset,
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
    siblings: Siblings = tuple,
) -> Report:
    """See Checker. Without `download`, sources come only from the cache."""
    repositories = Repositories(dbpath, network, siblings)
    if not download:
        network = replace(network, cache_only=True)
    return Checker(network, repositories, source, need_source, python).report(plans)


@dataclass(frozen=True)
class Checker:
    """It keeps the trees and patches that it has read, for the next report."""

    network: Network
    repositories: Repositories
    source: Path | None = None  # an archive or a folder that stands in for each main source
    need_source: bool = False  # whether a main source that cannot be had is an error
    python: str = ""  # the version that is about to build, like 3.13, if that is known
    more: Callable[[Plan], Iterable[Finding]] = lambda _plan: ()  # a check of a whole output

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self.network)

    def downloads(self, patches: Iterable[Patch]) -> Downloads:
        """Every remote patch so far, and these among them."""
        return self._inputs.download(patch.source for patch in patches)

    def tree(self, source: Source, stand_in: Path | None) -> Tree | PkggenError:
        return self._inputs.tree(source, stand_in)

    def report(self, plans: Sequence[Plan]) -> Report:
        every = [each for plan in plans for each in plan.per_machine]
        parts = [part for plan in every for part in (plan, *plan.components)]
        self.downloads(patch for part in parts for patch in part.patches)
        report = Report()
        for plan in plans:
            by_machine = {str(each.machine): self._of_a_machine(each) for each in plan.per_machine}
            variants = frozenset(variant.name for variant in plan.variants)
            results = list(machines.joined(by_machine))
            for finding in self.more(plan):
                results += [Placed(finding, plan.recipe, v.name, v.waivers) for v in plan.variants]
            report.add(Checked(plan.output, str(plan.version), variants), results)
        return report

    def _of_a_machine(self, plan: Plan) -> list[Placed]:
        results = list(self.judge(trace_of(plan), RecipeAdvice(plan.version)))
        # An output's waivers hold for its components too.
        waivers = tuple(waiver for variant in plan.variants for waiver in variant.waivers)
        for component in plan.components:
            trace, advice = trace_of(component), RecipeAdvice(component.version)
            for each in self.judge(trace, advice, is_component=True):
                result = _of_a_component(each.result, component)
                results.append(replace(each, result=result, waivers=each.waivers + waivers))
        return results

    def judge(self, trace: Trace, advice: Advice, is_component: bool = False) -> Iterator[Placed]:
        obtained = self._inputs.obtain(trace, None if is_component else self.source)
        need_main = self.need_source and not is_component
        wrong_tree = layout.wrong_tree(trace, _main_tree(obtained))
        for timeline in trace.timelines:
            simulation = None if wrong_tree else simulate(trace, timeline, obtained, advice)
            for build in timeline.builds:
                case = Case(trace, build, advice, self.repositories, self.python)
                results: list[Result] = []
                results += _run(sources.NAME, partial(sources.check, case, obtained, need_main))
                if simulation:
                    results += [*simulation.results, *_on_the_tree(case, simulation.tree_of(build))]
                elif wrong_tree:
                    results.append(wrong_tree)
                for module in _ON_THE_TRACE:
                    results += _run(module.NAME, partial(module.check, case))
                for result in results:
                    yield Placed(result, trace.recipe, build.variant, build.waivers)


def _main_tree(obtained: Sequence[Obtained]) -> Tree | None:
    return next((each.tree for each in obtained if each.input.is_main), None)


def _on_the_tree(case: Case, tree: Tree | None) -> Iterator[Finding]:
    modules = (*_ON_THE_TREE, *_WITH_THE_TREE) if tree else _WITH_THE_TREE
    for module in modules:
        watched = tree.watched() if tree else None
        for finding in _run(module.NAME, partial(module.check, case, watched)):
            if watched and watched.unknown_met and finding.severity != "unchecked":
                first_line = finding.message.partition("\n")[0]
                yield unchecked(f"{first_line}, but {watched.unknown_met[0]}", finding.check)
            else:
                yield finding


def _run(name: str, check: Callable[[], Iterable[Finding]]) -> list[Finding]:
    findings = []
    try:
        for finding in check():
            findings.append(finding if finding.check else replace(finding, check=name))
    except PkggenError as error:
        findings.append(unchecked(error.message, name))
    return findings


def _of_a_component(result: Result, component: Plan) -> Result:
    if isinstance(result, Verdict):
        return result
    message = f"{component.recipe} {component.version}: {result.message}"
    # `--fix` changes only the output's recipe.
    return replace(result, message=message, remedy=None)
