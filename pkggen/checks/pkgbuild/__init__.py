"""Judging a PKGBUILD as it is written: by every check of a Trace, and a few of its own."""

import os
from dataclasses import replace
from pathlib import Path

from pkggen.bash.values import shown
from pkggen.checks.advice import Advice
from pkggen.checks.finding import unchecked
from pkggen.checks.pkgbuild import declarations, mistakes
from pkggen.checks.report import Checked, Placed, Report
from pkggen.checks.run import Checker
from pkggen.pkgbuild.downloads import why_not_fetched
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.source import GitSource, Repository, Source


def check_pkgbuild(reading: Reading, srcinfo: SrcInfo, folder: Path, checker: Checker) -> Report:
    inputs, own = [], []
    for each in reading.trace.inputs:
        source = _as_makepkg_left_it(each.source, folder)
        why = why_not_fetched(source)
        if why and not (each.is_main and checker.source):
            own.append(unchecked(f"{shown(source.name)}: {why}", "source"))
        inputs.append(replace(each, source=source, is_wanted=not why))
    trace = replace(reading.trace, inputs=tuple(inputs))
    own += [*declarations.check(reading.pkgbuild, srcinfo, folder), *mistakes.check(reading)]
    results = [Placed(f, trace.recipe, b.variant, b.waivers) for f in own for b in trace.builds]
    results += checker.judge(trace, Advice())
    report = Report()
    variants = frozenset(build.variant for build in trace.builds)
    report.add(Checked(trace.name, str(trace.version), variants), results)
    return report


def _as_makepkg_left_it(source: Source, folder: Path) -> Source:
    """makepkg does not download a file that is beside the PKGBUILD, or in $SRCDEST."""
    if source.path or isinstance(source, GitSource | Repository):
        return source
    for place in (folder, Path(os.environ.get("SRCDEST") or folder)):
        if place.is_dir() and (path := files_in(place)(source.name)):
            return replace(source, path=path)
    return source
