"""Judging a PKGBUILD as it is written: by every check of a Trace, and a few of its own."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pkggen.bash.values import shown
from pkggen.checks import machines
from pkggen.checks.advice import Advice
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.pkgbuild import declarations, mistakes, unset, updates
from pkggen.checks.report import Checked, Placed, Report
from pkggen.checks.run import Checker
from pkggen.pkgbuild.downloads import as_makepkg_left_it, why_not_fetched
from pkggen.pkgbuild.following import ANY_MACHINE
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.srcinfo import SrcInfo


def check_pkgbuild(
    reading: Reading,
    srcinfo: SrcInfo,
    file: Path,
    checker: Checker,
    committed: SrcInfo | None = None,
) -> Report:
    """`committed` is what the last commit declares, if the file is to be held against that."""
    pkgbuild, trace = reading.pkgbuild, reading.trace
    own = [
        *declarations.encoding(file, pkgbuild.script.name),
        *declarations.check(pkgbuild, srcinfo, file.parent),
        *mistakes.check(reading),
        *unset.check(pkgbuild),
        *updates.check(pkgbuild, committed),
    ]
    by_machine = {pkgbuild.machine: list(_of_a_machine(reading, file.parent, checker))}
    for machine, other in reading.others.items():
        if machine != ANY_MACHINE and _has_other_sources(other, reading):
            is_same = other.trace.main == trace.main
            its_checker = checker if is_same else replace(checker, source=None)
            by_machine[machine] = list(_of_a_machine(other, file.parent, its_checker))
    report = Report()
    variants = frozenset(build.variant for build in trace.builds)
    results = [*_placed(own, reading), *machines.joined(by_machine)]
    report.add(Checked(trace.name, str(trace.version), variants), results)
    return report


def _has_other_sources(other: Reading, first: Reading) -> bool:
    theirs, ours = other.pkgbuild, first.pkgbuild
    return theirs.info.sources(theirs.machine) != ours.info.sources(ours.machine)


def _of_a_machine(reading: Reading, folder: Path, checker: Checker) -> Iterator[Placed]:
    inputs = []
    for each in reading.trace.inputs:
        source = as_makepkg_left_it(each.source, folder)
        why = why_not_fetched(source)
        if why and not (each.is_main and checker.source):
            yield from _placed([unchecked(f"{shown(source.name)}: {why}", "source")], reading)
        inputs.append(replace(each, source=source, is_wanted=not why))
    yield from checker.judge(replace(reading.trace, inputs=tuple(inputs)), Advice())


def _placed(findings: list[Finding], reading: Reading) -> Iterator[Placed]:
    for finding in findings:
        for build in reading.trace.builds:
            yield Placed(finding, reading.trace.recipe, build.variant, build.waivers)
