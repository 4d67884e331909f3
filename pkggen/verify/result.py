"""What a check finds, and the results that a recipe's waivers make of it."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pkggen.checks.finding import Finding, Severity
from pkggen.checks.remedy import AddPackage
from pkggen.plan.verify import CheckName, VerifyWaiver

Status = Literal["passed", "failed", "not run", "warning", "waived"]

SEVERITIES: dict[Status, Severity] = {
    "passed": "note",
    "failed": "error",
    "not run": "unchecked",
    "warning": "warning",
    "waived": "waived",
}
_STATUSES = {severity: status for status, severity in SEVERITIES.items()}
_SHOWN = 10


@dataclass(frozen=True)
class Verdict:
    """One check's. With no findings, the check has passed."""

    name: CheckName | Literal["install"]
    title: str
    findings: Iterable[Finding]


@dataclass(frozen=True)
class Result:
    subject: str  # a package, or the variant whose packages were installed together
    check: str
    status: Status
    detail: str  # what is wrong, how to make it run, or why it is waived
    name: str  # what a waiver calls the check
    messages: tuple[str, ...]  # of every finding, where the detail has only the first


def results(subject: str, verdict: Verdict, waivers: Sequence[VerifyWaiver]) -> Iterator[Result]:
    """One for each status that the findings have."""
    own = [waiver for waiver in waivers if waiver.check == verdict.name]
    by_status: dict[Status, list[Finding]] = {}
    waived: dict[str, set[str]] = {}
    for finding in dict.fromkeys(verdict.findings):
        if waiver := next((each for each in own if _covers(each, finding)), None):
            waived.setdefault(waiver.why, set()).add(finding.subject)
        elif finding.severity == "waived":
            waived.setdefault(finding.message, set()).add(finding.subject)
        else:
            by_status.setdefault(_STATUSES[finding.severity], []).append(finding)
    details = {status: _detail(findings) for status, findings in by_status.items()}
    if waived:
        reasons = [f"{some(subjects)}: {why}" for why, subjects in waived.items()]
        details["waived"] = "\n".join(reasons)
    for status, detail in (details or {"passed": ""}).items():
        messages = tuple(finding.message for finding in by_status.get(status, ()))
        yield Result(subject, verdict.title, status, detail, verdict.name, messages)


def some(names: Collection[str], shown: int = 3) -> str:
    """Like "a, b, c and 7 more"."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(sorted(names)[:shown]) + more


def _covers(waiver: VerifyWaiver, finding: Finding) -> bool:
    is_as_severe = _STATUSES[finding.severity] in ("warning", waiver.severity or "failed")
    return finding.is_about(waiver.subject) and is_as_severe


def _detail(findings: Sequence[Finding]) -> str:
    lines = [finding.message for finding in findings[:_SHOWN]]
    if len(findings) > _SHOWN:
        lines.append(f"and {len(findings) - _SHOWN} more, which `pkggen verify --json` lists")
    return "\n".join([*lines, *(f"fix: {fix}" for fix in _fixes(findings))])


def _fixes(findings: Sequence[Finding]) -> Iterator[str]:
    depends: dict[str, set[str]] = {}
    for finding in findings:
        if isinstance(finding.remedy, AddPackage):
            depends.setdefault(finding.remedy.package, set()).add(finding.remedy.name)
    for package, names in depends.items():
        yield f"give {package} depends = {json.dumps(sorted(names))}"
    yield from list(dict.fromkeys(finding.fix for finding in findings if finding.fix))[:_SHOWN]
