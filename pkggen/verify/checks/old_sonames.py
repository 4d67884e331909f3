"""Every SONAME of the earlier release is still there."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict, some


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.earlier and (old := installed.public_libraries(installed.earlier)):
        new = installed.public_libraries(installed.release)
        findings = (_finding(soname, list(new)) for soname in old if soname not in new)
        yield Verdict("old-sonames", "no SONAME has changed", findings)


def _finding(soname: str, now: list[str]) -> Finding:
    heirs = [name for name in now if name.partition(".so")[0] == soname.partition(".so")[0]]
    change = f"is now {some(heirs)}" if heirs else "is gone"
    return Finding("warning", soname, f"{soname} {change}", "rebuild the packages that link to it")
