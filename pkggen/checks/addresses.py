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
    main, version = case.trace.main, _DOTTED.match(str(case.trace.version))
    if not (main and main.url and version and is_known(main.key)) or _computes_its_version(case):
        return
    # Any spelling of the version will do, in any source, since the first may be only a base.
    spelled = re.compile(
        r"\D?0*".join(number.lstrip("0") or "0" for number in version[0].split("."))
    )
    addresses = [each.source.key for each in case.trace.inputs if each.source.url]
    if any(spelled.search(unquote(address)) or not is_known(address) for address in addresses):
        return
    path = unquote(main.key).removeprefix(urlsplit(main.key).scheme).lstrip(":/").partition("/")[2]
    for other in _DOTTED.findall(path):
        is_alike = other.count(".") == version[0].count(".")
        if is_alike and vercmp(other, version[0]) < 0:
            message = f"the version is {case.trace.version}, and the source's address has {other}"
            fix = "make the address follow the version, and renew its sum"
            yield Finding("warning", "source", message, fix, origin=main.origin)
            return


def _computes_its_version(case: Case) -> bool:
    return bool(re.search(r"(?m)^\s*(function\s+)?pkgver\s*\(", case.code))
