"""No file belongs to whoever built the package. On a user's machine that is someone else."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_FIRST_PERSON = 1000  # The numbers below are the system's, and a service may have a fixed one.


def check(installed: Installed) -> Iterator[Verdict]:
    yield Verdict("ownership", "file owners", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    for package in installed.release.packages:
        for member in package.members:
            if member.owner >= _FIRST_PERSON and not package.is_metadata(member.name):
                path = "/" + member.name.removeprefix("./").rstrip("/")
                message = f"{path} belongs to the user {member.owner}, who could then change it"
                yield Finding("error", path, message, "copy it with --no-preserve=ownership")
