"""What an installed wheel requires is among its package's dependencies."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from pkggen.checks.finding import Finding, Severity
from pkggen.checks.remedy import AddPackage
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict
from pkggen.verify.wheels import Wheel, check_keys, names_of, wheels


def check(installed: Installed) -> Iterator[Verdict]:
    if found := list(wheels(installed)):
        findings = (finding for wheel in found for finding in _findings(installed, wheel, found))
        yield Verdict("requirement", "the wheel's requirements", findings)


def _findings(installed: Installed, wheel: Wheel, every: list[Wheel]) -> Iterator[Finding]:
    names, package = names_of(installed), wheel.package
    declared = installed.declared(package, optional=True)
    have = set(map(canonicalize_name, declared))
    if not names.is_exact:  # As for `check`, a recipe that knows them must name each itself.
        have |= set(map(canonicalize_name, installed.brought(package, optional=True)))
    own = {canonicalize_name(each.name) for each in every if each.package.name in declared}
    required = {str(canonicalize_name(each.name)): each for each in wheel.requires}
    # A dependency that nothing requires may be a requirement under another name.
    spare = set(filter(None, map(names.pypi, declared - installed.release.names))) - required.keys()
    for text in wheel.unreadable:
        yield Finding("warning", text, f'{wheel.name} requires "{text}", which pip cannot read')
    for pypi in sorted(required.keys() - own):
        name, says = names.package(pypi), f"{wheel.name} requires {pypi}"
        if names.holders(pypi, have):
            yield from _bounds(installed, wheel, required[pypi], name)
        elif why := _waived_for_check(installed, pypi):
            yield Finding("waived", pypi, why)
        elif not name:
            yield Finding("warning", pypi, f"{says}, which users must install with pip")
        else:
            is_stated = check_keys(installed).requirements.prefix or pypi in names.stated
            is_certain = is_stated or not spare
            severity: Severity = "error" if is_certain else "warning"
            message = f"{says}, and depends lacks {name}"
            yield Finding(
                severity, pypi, message, remedy=AddPackage("depends", name, package=package.name)
            )


def _bounds(
    installed: Installed, wheel: Wheel, requirement: Requirement, name: str
) -> Iterator[Finding]:
    """It may well work with another version, but pip and entry points will complain."""
    for listed in installed.catalogue.named(name) if installed.catalogue else ():
        upstream = re.sub(r"^\d+:|[-+~].*", "", listed.version)
        with suppress(InvalidVersion):
            if listed.name == name and not requirement.specifier.contains(Version(upstream), True):
                wants = f"{requirement.name}{requirement.specifier}"
                message = f"{wheel.name} requires {wants}, and {name} is at {upstream}"
                yield Finding("warning", canonicalize_name(requirement.name), message)


def _waived_for_check(installed: Installed, pypi: str) -> str | None:
    """`check` asks the same of setup.py, and one reason serves both."""
    waivers = installed.variant.waivers if installed.variant else ()
    own = (each for each in waivers if each.check == "requirement" and not each.severity)
    return next((each.why for each in own if fnmatchcase(pypi, each.subject)), None)
