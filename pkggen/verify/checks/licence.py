"""A licence that names its holder must be in the package. A recipe's `files` check asks more."""

import re
from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_HAS_ITS_OWN_TEXT = re.compile(r"\b(MIT|BSD|ISC|Zlib|ZLIB|LicenseRef|custom)\b")


def check(installed: Installed) -> Iterator[Verdict]:
    if not installed.variant and any(package.licenses for package in installed.release.packages):
        yield Verdict("licence", "the licence's text", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    for package in installed.release.packages:
        folder = installed.layout.licence.format(name=package.name).removesuffix("/*")
        own = _HAS_ITS_OWN_TEXT.search(" ".join(package.licenses))
        if own and folder not in installed.root.entries:
            message = f"{package.name} is under {own[0]}, and has no copy of that licence"
            yield Finding("warning", package.name, message, f"install it into {folder}")
