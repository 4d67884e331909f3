"""All that `check` has found, with one finding for each cause."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pkggen.checks.finding import Finding
from pkggen.plan.check import Waiver

Outcome = Literal["applies", "applies with fuzz", "already applied", "fails", "not tried"]


@dataclass(frozen=True)
class Verdict:
    patch: str
    outcome: Outcome
    output: str = ""


Result = Finding | Verdict


@dataclass(frozen=True)
class Placed:
    """A result, with the build that gave it."""

    result: Result
    recipe: str  # A component has its own.
    variant: str
    waivers: tuple[Waiver, ...]


@dataclass(frozen=True)
class Checked:
    """An output of a recipe, or a PKGBUILD."""

    name: str
    version: str
    variants: frozenset[str]


@dataclass
class Report:
    checked: list[Checked] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # errors, and then warnings
    verdicts: list[Verdict] = field(default_factory=list)
    unchecked: list[Finding] = field(default_factory=list)
    waived: list[Finding] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def add(self, checked: Checked, results: Iterable[Placed]) -> None:
        self.checked.append(checked)
        verdicts, unchecked = dict.fromkeys(self.verdicts), dict.fromkeys(self.unchecked)
        found: dict[object, Finding] = {}  # by cause
        waived: dict[object, Finding] = {}
        for each in results:
            result = each.result
            if isinstance(result, Verdict):
                verdicts[replace(result, output=checked.name)] = None
            elif result.severity == "unchecked":
                unchecked[result] = None
            else:
                kept = waived if _is_waived(result, each.waivers) else found
                cause = (each.recipe, *_cause(result))
                first = kept.get(cause, result)
                variants = tuple(dict.fromkeys([*first.variants, each.variant]))
                kept[cause] = replace(first, output=checked.name, variants=variants)
        self.verdicts, self.unchecked = list(verdicts), list(unchecked)
        self.waived += waived.values()
        self.findings += found.values()
        self.findings.sort(key=lambda finding: finding.severity)


def _cause(finding: Finding) -> tuple[str, ...]:
    # One line adds a missing package, however many places need it.
    if finding.check in ("requirement", "toolchain", "tool", "build-need"):
        return finding.check, finding.subject
    return finding.check, finding.subject, finding.origin, finding.message.partition("\n")[0]


def _is_waived(finding: Finding, waivers: Sequence[Waiver]) -> bool:
    for waiver in waivers:
        is_as_severe = waiver.severity in (None, finding.severity)
        if waiver.check == finding.check and finding.is_about(waiver.subject) and is_as_severe:
            return True
    return False
