"""What a check finds, and the results that a recipe's waivers make of it."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from pkggen.plan.verify import CheckName, VerifyWaiver

Status = Literal["passed", "failed", "not run", "warning", "waived"]

_SHOWN = 10


@dataclass(frozen=True)
class Finding:
    """With the status "passed", it only tells something. With "waived", it gives the reason."""

    status: Status
    subject: str  # what a waiver names: a path, a SONAME, a requirement
    message: str
    fix: str = ""
    lacks: tuple[str, str] | None = None  # a package, and the dependency that would mend it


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


def results(subject: str, verdict: Verdict, waivers: Sequence[VerifyWaiver]) -> Iterator[Result]:
    """One for each status that the findings have."""
    own = [waiver for waiver in waivers if waiver.check == verdict.name]
    by_status: dict[Status, list[Finding]] = {}
    waived: dict[str, set[str]] = {}
    for finding in dict.fromkeys(verdict.findings):
        if waiver := next((each for each in own if _covers(each, finding)), None):
            waived.setdefault(waiver.why, set()).add(finding.subject)
        elif finding.status == "waived":
            waived.setdefault(finding.message, set()).add(finding.subject)
        else:
            by_status.setdefault(finding.status, []).append(finding)
    details = {status: _detail(findings) for status, findings in by_status.items()}
    if waived:
        reasons = [f"{some(subjects)}: {why}" for why, subjects in waived.items()]
        details["waived"] = "\n".join(reasons)
    for status, detail in (details or {"passed": ""}).items():
        yield Result(subject, verdict.title, status, detail, verdict.name)


def some(names: Collection[str], shown: int = 3) -> str:
    """Like "a, b, c and 7 more"."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(sorted(names)[:shown]) + more


def _covers(waiver: VerifyWaiver, finding: Finding) -> bool:
    is_named = finding.subject == waiver.subject or fnmatchcase(finding.subject, waiver.subject)
    return is_named and finding.status in ("warning", waiver.severity or "failed")


def _detail(findings: Sequence[Finding]) -> str:
    lines = [finding.message for finding in findings[:_SHOWN]]
    if len(findings) > _SHOWN:
        lines.append(f"and {len(findings) - _SHOWN} more")
    return "\n".join([*lines, *(f"fix: {fix}" for fix in _fixes(findings))])


def _fixes(findings: Sequence[Finding]) -> Iterator[str]:
    depends: dict[str, set[str]] = {}
    for package, dependency in (finding.lacks for finding in findings if finding.lacks):
        depends.setdefault(package, set()).add(dependency)
    for package, names in depends.items():
        yield f"give {package} depends = {json.dumps(sorted(names))}"
    yield from list(dict.fromkeys(finding.fix for finding in findings if finding.fix))[:_SHOWN]
