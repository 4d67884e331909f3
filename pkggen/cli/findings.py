"""Printing what `check` found: for itself, at the end of `bump`, and before `build`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click

from pkggen.checks.finding import Finding
from pkggen.checks.readers.packages import Repositories, Siblings
from pkggen.checks.report import Checked, Report
from pkggen.checks.run import Checker, check_plans
from pkggen.cli.report import paint, plain, report
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.sources.network import Network

_FOR_A_RECIPE = "fix each, or waive it in check.waive; --no-check {} all the same"
_COLOURS = {
    **dict.fromkeys(("error", "fails", "already applied"), "red"),
    **dict.fromkeys(("warning", "applies with fuzz", "not tried"), "yellow"),
    "applies": "green",
}


def checker_for(
    network: Network,
    dbpath: Path | None = None,
    source: Path | None = None,
    siblings: Siblings = tuple,
) -> Checker:
    return Checker(network, Repositories(dbpath, network, siblings), source)


def advise(plans: Sequence[Plan], network: Network, siblings: Siblings = tuple) -> None:
    """It uses only the sources that bump has cached."""
    advise_from(lambda: check_plans(plans, network, download=False, siblings=siblings))


def advise_from(check: Callable[[], Report]) -> None:
    """After a bump: verdicts, then findings. The bump stands even if the checks cannot run."""
    try:
        found = check()
    except (PkggenError, OSError) as error:
        report("note", f"the checks did not run: {error}")
        return
    echo_advice(found)
    offer_fix(found)


def echo_report(found: Report) -> None:
    echo_verdicts(found)
    echo_findings(found)
    echo_unchecked(found)
    click.echo(summary(found))


def echo_advice(found: Report) -> None:
    echo_verdicts(found)
    echo_findings(found)
    if found.findings:
        click.echo(summary(found))
    echo_unchecked(found)


def offer_fix(found: Report) -> None:
    has_drifted = any(v.outcome not in ("applies", "not tried") for v in found.verdicts)
    if (has_drifted and found.findings) or any(finding.remedy for finding in found.errors):
        report("note", "`pkggen check --fix` makes the fixes that need no judgement")


def require_clean(
    plan: Plan,
    network: Network,
    source: Path | None = None,
    python: str = "",
    siblings: Siblings = tuple,
) -> None:
    """Before a build: say what was found, on stderr, and stop if any of it is an error."""
    found = check_plans([plan], network, source=source, python=python, siblings=siblings)
    require_no_error(found, "nothing was built", _FOR_A_RECIPE.format("builds"))


def require_publishable(plan: Plan, network: Network, dbpath: Path | None) -> None:
    """The same before a commit."""
    found = check_plans([plan], network, dbpath=dbpath)
    require_no_error(found, "nothing was published", _FOR_A_RECIPE.format("publishes"))


def require_no_error(found: Report, outcome: str, fix: str) -> None:
    echo_findings(found, err=True)
    echo_unchecked(found)
    if found.errors:
        offer_fix(found)
        raise PkggenError(f"check found {_count(len(found.errors), 'error')}, so {outcome}", fix)


def echo_verdicts(found: Report) -> None:
    outputs: dict[tuple[str, str], list[str]] = {}
    for verdict in found.verdicts:
        outputs.setdefault((verdict.patch, verdict.outcome), []).append(verdict.output)
    width = max((len(patch) for patch, _ in outputs), default=0)
    for (patch, outcome), names in outputs.items():
        where = f" ({', '.join(names)})" if len(names) < len(found.checked) else ""
        click.echo(f"patch {plain(patch):{width}}  {paint(outcome, _COLOURS[outcome])}{where}")


def echo_findings(found: Report, err: bool = False) -> None:
    for finding, alike in _merged(found.findings).items():
        first, *details = finding.message.split("\n")
        fix, *more = finding.fix.split("\n")
        lines = [
            *details,
            f"in: {finding.origin}{_where(alike, found.checked)}",
            f"fix: {fix}",
            *(f"     {line}" for line in more),
        ]
        head = paint(f"{finding.severity}[{finding.check}]:", _COLOURS[finding.severity], bold=True)
        click.echo("\n  ".join([f"{head} {plain(first)}", *map(plain, lines)]), err=err)


def echo_unchecked(found: Report) -> None:
    for unchecked in found.unchecked:
        head = paint(f"unchecked[{unchecked.check}]:", "cyan", bold=True)
        click.echo(f"{head} {plain(unchecked.message)}", err=True)


def summary(found: Report) -> str:
    severities = [finding.severity for finding in _merged(found.findings)]
    parts = [_count(severities.count(word), word) for word in ("error", "warning")]
    if found.waived:
        parts.append(f"{len(_merged(found.waived))} waived")
    if found.unchecked:
        parts.append(f"{len(found.unchecked)} unchecked")
    names = ", ".join(f"{each.name} {each.version}" for each in found.checked)
    return plain(f"{names}: {', '.join(parts)}")


def _merged(findings: Sequence[Finding]) -> dict[Finding, list[Finding]]:
    """What several outputs share is said once."""
    merged: dict[Finding, list[Finding]] = {}
    for finding in findings:
        merged.setdefault(replace(finding, output="", variants=()), []).append(finding)
    return merged


def _where(alike: Sequence[Finding], checked: Sequence[Checked]) -> str:
    """The outputs or variants that a finding holds for, unless that is all of them."""
    variants = {each.name: each.variants for each in checked}
    partial = [f for f in alike if set(f.variants) < variants.get(f.output, set())]
    if not partial and len(alike) == len(checked):
        return ""
    places = []
    for finding in alike:
        words = [finding.output] if len(checked) > 1 else []
        if finding in partial:
            words.append(", ".join(finding.variants))
        places.append(" ".join(words))
    return f" (for {'; '.join(places)})"


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"
