"""The main source must be that of the package's version."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from pkggen.bash.values import is_known
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.pkgbuild.vercmp import vercmp

NAME = "update"
_DOTTED = re.compile(r"\d+(?:\.\d+)+")


def check(case: Case) -> Iterator[Finding]:
    remote = [each.source for each in case.trace.inputs if each.source.url]
    version = _DOTTED.match(str(case.trace.version))
    if not (remote and version) or _computes_its_version(case):
        return
    # Any spelling of the version will do, in any source, since the first may be only a base.
    spelled = re.compile(
        r"\D?0*".join(number.lstrip("0") or "0" for number in version[0].split("."))
    )
    if any(spelled.search(unquote(source.key)) or not is_known(source.key) for source in remote):
        return
    main = case.trace.main or remote[0]
    if not main.url:
        return
    path = unquote(main.key).removeprefix(urlsplit(main.key).scheme).lstrip(":/").partition("/")[2]
    for other in _DOTTED.findall(path):
        is_alike = other.count(".") == version[0].count(".") or _is_its_series(other, version[0])
        if is_alike and vercmp(other, version[0]) < 0:
            message = f"the version is {case.trace.version}, and the source's address has {other}"
            fix = "make the address follow the version, and renew its sum"
            yield Finding("warning", "source", message, fix, origin=main.origin)
            return


def _is_its_series(other: str, version: str) -> bool:
    """As 1.2 is of 1.2.1, though not of 1.2.0, which is the same release."""
    series, _, last = version.rpartition(".")
    return other == series and bool(last.strip("0"))


def _computes_its_version(case: Case) -> bool:
    return bool(re.search(r"(?m)^\s*(function\s+)?pkgver\s*\(", case.code))
