"""One set of results from those of an output's several machines."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.report import Placed


def joined(by_machine: Mapping[str, Sequence[Placed]]) -> Iterator[Placed]:
    """A finding that only some of them have names those."""
    results = {machine: {each.result for each in own} for machine, own in by_machine.items()}
    for own in by_machine.values():
        for each in own:
            result = each.result
            machines = [machine for machine in results if result in results[machine]]
            is_a_fault = isinstance(result, Finding) and result.severity != "unchecked"
            if isinstance(result, Finding) and is_a_fault and len(machines) < len(by_machine):
                yield replace(each, result=_only_on(machines, result))
            else:
                yield each


def _only_on(machines: Sequence[str], finding: Finding) -> Finding:
    message = f"on {' and '.join(machines)}: {finding.message}"
    if finding.check == "dependency" and platform.machine() not in machines:
        return unchecked(f"{message}, but the databases are this machine's", finding.check)
    # `--fix` writes layers that hold on every machine.
    return replace(finding, message=message, remedy=None)
