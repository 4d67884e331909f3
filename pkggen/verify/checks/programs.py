"""The recipe's programs compile and run, and print what they should."""

from collections.abc import Iterator

from pkggen.verify.installed import Installed
from pkggen.verify.result import Finding, Verdict
from pkggen.verify.trial import trials


def check(installed: Installed) -> Iterator[Verdict]:
    for trial in trials(installed):
        name = trial.smoke.path.name
        finding = Finding(trial.status, name, trial.said)
        yield Verdict("program", f"{trial.smoke.language} program {name}", [finding])
