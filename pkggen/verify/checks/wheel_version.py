"""An installed wheel has its package's version."""

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_version

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict
from pkggen.verify.wheels import Wheel, wheels


def check(installed: Installed) -> Iterator[Verdict]:
    if found := list(wheels(installed)):
        yield Verdict("wheel-version", "the wheel's version", _findings(installed, found))


def _findings(installed: Installed, found: list[Wheel]) -> Iterator[Finding]:
    for package in installed.release.packages:
        # Debian writes 1.0~rc1, and 1.0+dfsg for a tarball that it has repacked.
        wanted = canonicalize_version(re.sub(r"~|\+.*", "", package.version))
        own = [wheel for wheel in found if wheel.package == package]
        # Other wheels in the package are components, with versions of their own.
        if any(canonicalize_version(wheel.version) == wanted for wheel in own):
            continue
        for wheel in own:
            # A post-release or a local build is the same release, built again.
            release = re.sub(r"\.post\d+$|\+.*", "", wheel.version)
            # With no recipe, the package may follow another project's version, or a commit.
            is_doubt = canonicalize_version(release) == wanted or not installed.variant
            message = f"{wheel.name} is {wheel.version}, and {package.name} is {package.version}"
            yield Finding("warning" if is_doubt else "error", wheel.name, message)
