"""`check` on several members, and on what they make together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pkggen.aur.checking import check_file, check_rendered, committed_info
from pkggen.checks.finding import Finding
from pkggen.checks.report import Checked, Report
from pkggen.checks.run import Checker
from pkggen.cli import findings
from pkggen.cli.report import echo_json, refuse, shown, warn
from pkggen.cli.stack.members import Member, attempt
from pkggen.pkgbuild.handwritten import NAME
from pkggen.stack.faults import faults, unreadable
from pkggen.stack.graph import Graph


def check_members(
    members: Sequence[Member], graph: Graph | None, checker: Checker, as_json: bool
) -> bool:
    """Give whether any has an error. With the graph, they are also held against each other."""
    found: list[Finding] = []

    def note(report: Report) -> None:
        found.extend(report.findings)
        if as_json:
            findings.echo_unchecked(report)
        else:
            findings.echo_report(report)

    # A checker keeps the trees that it has read, and the next member has no use for them.
    outcomes = [attempt(m, lambda member: note(_report(member, replace(checker)))) for m in members]
    if graph:
        warn(unreadable(graph))
        note(_together(graph))
    if as_json:
        echo_json([finding.as_json() for finding in found])
    refuse(filter(None, outcomes))
    return any(finding.severity == "error" for finding in found)


def _report(member: Member, checker: Checker) -> Report:
    app = member.app
    if not member.output:
        file = app.root / NAME
        return check_file(file, shown(file), app.on_disk, checker, committed_info(app.root))
    warn(member.plan.warnings)
    checker = replace(checker, need_source=True, more=partial(check_rendered, app.workspace))
    report = checker.report([member.plan])
    report.findings = [_from_the_top(member, finding) for finding in report.findings]
    return report


def _from_the_top(member: Member, finding: Finding) -> Finding:
    """A recipe names its files from its own folder."""
    if not member.app.parent or finding.origin.startswith("bundled"):
        return finding
    return replace(finding, origin=f"{member.app.root.name}/{finding.origin}")


def _together(graph: Graph) -> Report:
    found = sorted(faults(graph), key=lambda finding: finding.severity)
    return Report([Checked("the packages", "together", frozenset())], found)
