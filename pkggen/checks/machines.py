"""One set of results from those of an output's several machines."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result, Unchecked


def joined(
    by_machine: Mapping[str, Sequence[tuple[Case, Result]]],
) -> Iterator[tuple[Case, Result]]:
    """A finding that only some of them have names those."""
    for results in by_machine.values():
        for case, result in results:
            if not (isinstance(result, Finding) and len(by_machine) > 1):
                yield case, result
                continue
            machines = [
                name for name, its in by_machine.items() if any(result == r for _, r in its)
            ]
            yield case, result if machines == list(by_machine) else _only_on(machines, result)


def _only_on(machines: Sequence[str], finding: Finding) -> Result:
    message = f"on {' and '.join(machines)}: {finding.message}"
    if finding.check == "dependency" and platform.machine() not in machines:
        return Unchecked(finding.check, f"{message}, but the databases are this machine's")
    # `--fix` writes layers that hold on every machine.
    return replace(finding, message=message, remedy=None)
