"""pacman takes a dotfile at the top of a package for its own, and does not install it."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_OF_PACMAN = ("", ".", ".PKGINFO", ".BUILDINFO", ".MTREE", ".INSTALL", ".CHANGELOG")


def check(installed: Installed) -> Iterator[Verdict]:
    members = (member for package in installed.release.packages for member in package.members)
    tops = {member.name.partition("/")[0] for member in members if member.name.startswith(".")}
    findings = [
        Finding("error", f"/{name}", f"pacman does not install /{name}", "put it in a folder")
        for name in sorted(tops.difference(_OF_PACMAN))
    ]
    if findings:
        yield Verdict("stray", "no dotfile at the top", findings)
