"""The recipe's programs compile and run, and print what they should."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import SEVERITIES, Verdict
from pkggen.verify.trial import trials


def check(installed: Installed) -> Iterator[Verdict]:
    for trial in trials(installed):
        name = trial.smoke.path.name
        finding = Finding(SEVERITIES[trial.status], name, trial.said)
        yield Verdict("program", f"{trial.smoke.language} program {name}", [finding])
