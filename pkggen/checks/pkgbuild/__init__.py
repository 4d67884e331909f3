"""Judging a PKGBUILD as it is written. What was not understood is unchecked, and never an error."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from pkggen.bash.values import is_known
from pkggen.checks import dependencies, toolchain
from pkggen.checks.case import Case
from pkggen.checks.finding import Report, Result, Unchecked
from pkggen.checks.pkgbuild import declarations, slips, tools
from pkggen.checks.pkgbuild.downloads import obtain
from pkggen.checks.pkgbuild.rehearsal import rehearse
from pkggen.checks.pkgbuild.srcdir import Srcdir
from pkggen.checks.readers.packages import Repositories
from pkggen.checks.run import add_results, of_the_arguments, on_the_tree
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.actions import Bazel, Export
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Run
from pkggen.sources.network import Network


def check_pkgbuild(
    reading: Reading,
    srcinfo: SrcInfo,
    path: Path,
    network: Network,
    *,
    source: Path | None = None,
    dbpath: Path | None = None,
) -> Report:
    """`source` is an archive or a folder that stands in for the first source that is a tree."""
    plan, repositories = reading.plan, Repositories(dbpath, network)
    obtained = obtain(reading, path.parent, network, source)
    srcdir, rehearsed = rehearse(reading, obtained)
    shared = [
        *declarations.check(reading.script, srcinfo, path),
        *obtained.results,
        *rehearsed,
        *slips.check(reading),
        *tools.check(reading, repositories),
    ]
    results = []
    for variant in plan.variants:
        for run in variant.runs:
            case = Case(plan, variant, _known_part(run, reading), repositories)
            own = list(dependencies.check(case))
            case = _with_indirect(case)
            own += [*toolchain.check(case), *_in_its_tree(case, reading, srcdir)]
            results += [(case, result) for result in (*shared, *own)]
    report = Report()
    add_results(report, plan, results)
    report.findings.sort(key=lambda finding: finding.severity)
    return report


def _in_its_tree(case: Case, reading: Reading, srcdir: Srcdir) -> Iterator[Result]:
    names = reading.runs[case.variant.name, case.run.name].interpreter.tree.names
    tree = srcdir.tree_at(names[0], names[-1]) if names else ""
    yield from of_the_arguments(case, None if isinstance(tree, str) else tree)
    # The others need the recipe's `check` table: without it, they would find faults that are none.
    if not (case.plan.recipe and names):
        return
    if not isinstance(tree, str):
        yield from on_the_tree(case, tree)
    else:
        yield Unchecked("source", f"nothing was compared with the tree, since {tree}")


def _known_part(run: Run, reading: Reading) -> Run:
    """Less the values that are computed. A variable that the PKGBUILD reads is not unread."""
    actions = (
        replace(action, value="")
        if isinstance(action, Export) and not is_known(action.value)
        else action
        for action in run.actions
    )
    bazel = run.stated_bazel
    lists = (bazel.configs, bazel.flags, bazel.targets)
    variables = run.check.variables
    variables = msgspec.structs.replace(
        variables, outside=(*variables.outside, *reading.script.read)
    )
    return replace(
        run,
        actions=tuple(actions),
        stated_bazel=Bazel(*(tuple(w for w in words if is_known(w.text)) for words in lists)),
        check=msgspec.structs.replace(run.check, variables=variables),
    )


def _with_indirect(case: Case) -> Case:
    """A hand-written list leaves out what its entries bring along, as a rule."""

    def closed(relations: tuple[Relation, ...]) -> tuple[Relation, ...]:
        return tuple(map(Relation.parse, sorted(case.with_indirect(relations))))

    variant = case.variant
    packages = tuple(replace(each, depends=closed(each.depends)) for each in variant.packages)
    makedepends = closed(variant.makedepends)
    return replace(case, variant=replace(variant, makedepends=makedepends, packages=packages))
