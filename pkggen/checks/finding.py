"""What checks say."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from pkggen.checks.remedy import Remedy
from pkggen.plan.check import CheckName

Severity = Literal["error", "warning"]
Outcome = Literal["applies", "applies with fuzz", "already applied", "fails", "not tried"]


@dataclass(frozen=True)
class Finding:
    check: CheckName
    severity: Severity
    subject: str  # what a waiver names
    origin: str  # the file and line that set it
    message: str
    fix: str
    output: str = ""
    variants: tuple[str, ...] = ()
    remedy: Remedy | None = field(default=None, compare=False)

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if key != "remedy"}


@dataclass(frozen=True)
class Unchecked:
    """What could not be decided, and why."""

    check: str
    message: str


@dataclass(frozen=True)
class Verdict:
    patch: str
    outcome: Outcome
    output: str = ""


Result = Finding | Unchecked | Verdict


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)  # errors first
    verdicts: list[Verdict] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    waived: list[Finding] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]
