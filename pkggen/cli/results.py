"""Showing verify's results: what passed in a few lines, and then what did not, the worst last."""

import textwrap
from collections.abc import Iterable

import click

from pkggen.cli.report import paint, plain
from pkggen.verify.result import Result, Status

_COLOURS: dict[Status, str] = {
    "passed": "green",
    "waived": "cyan",
    "not run": "yellow",
    "warning": "yellow",
    "failed": "red",
}
_INDENT = " " * 11


def echo_results(running: Iterable[Result]) -> list[Result]:
    results = list(running)
    _echo_plain_passes([each for each in results if each.status == "passed" and not each.detail])
    for status in _COLOURS:
        for result in (each for each in results if each.status == status and each.detail):
            _echo(result)
    click.echo(f"verify: {_counts([result.status for result in results])}")
    return results


def _echo_plain_passes(results: list[Result]) -> None:
    """Subjects that passed the same checks share a line."""
    by_subject: dict[str, dict[str, None]] = {}
    for result in results:
        by_subject.setdefault(result.subject, {})[result.name] = None
    by_checks: dict[str, list[str]] = {}
    for subject, names in by_subject.items():
        by_checks.setdefault(", ".join(names), []).append(subject)
    for checks, subjects in by_checks.items():
        text = plain(f"{', '.join(subjects)}: {checks}")
        lines = textwrap.wrap(text, 88, break_on_hyphens=False)
        click.echo(f"{_label('passed')}  " + f"\n{_INDENT}".join(lines))


def _echo(result: Result) -> None:
    head = f"{_label(result.status)}  {plain(result.subject)}: {result.check}"
    lines = [plain(line) for line in result.detail.expandtabs().splitlines()]
    if result.status == "passed" and len(lines) == 1:
        click.echo(f"{head}: {lines[0]}")
    else:
        tag = f" [{result.name}]" if result.status in ("warning", "failed") else ""
        click.echo(f"\n{_INDENT}".join([head + tag, *lines]))


def _label(status: Status) -> str:
    return paint(f"{status:7}", _COLOURS[status])


def _counts(statuses: list[Status]) -> str:
    counts = [f"{statuses.count(status)} {status}" for status in ("passed", "failed", "not run")]
    if warnings := statuses.count("warning"):
        counts.append(f"{warnings} warning{'s' if warnings > 1 else ''}")
    if waived := statuses.count("waived"):
        counts.append(f"{waived} waived")
    return ", ".join(counts)
