"""The Python distributions among the installed files, and the packages that they require."""

from collections.abc import Iterator
from dataclasses import dataclass

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement

from pkggen.checks.python_names import PythonNames, python_names
from pkggen.plan.check import Check
from pkggen.targets.traits import traits_of
from pkggen.verify.installed import Installed
from pkggen.verify.package import PackageFile
from pkggen.verify.root import SITE_PACKAGES


@dataclass(frozen=True)
class Wheel:
    package: PackageFile
    name: str
    version: str
    requires: tuple[Requirement, ...]  # those that hold on the packages' machine, with no extra
    unreadable: tuple[str, ...]


def names_of(installed: Installed) -> PythonNames:
    bundled = traits_of(installed.release.packages[0].target).python_names
    return python_names(check_keys(installed), installed.layout.python_prefix, bundled)


def check_keys(installed: Installed) -> Check:
    """The recipe's `check` table, from a run that speaks of Python."""
    tables = [run.check for run in installed.variant.runs] if installed.variant else []
    for keys in tables:
        if keys.requirements.prefix or keys.python_names:
            return keys
    return tables[0] if tables else Check()


def wheels(installed: Installed) -> Iterator[Wheel]:
    """Not those that a wheel holds its own copy of, which lie deeper."""
    for path in installed.root.files:
        site = SITE_PACKAGES.match(path) if path.endswith(".dist-info/METADATA") else None
        if site and path.count("/", site.end()) == 2:
            yield _wheel(installed, path, site["python"])


def _wheel(installed: Installed, path: str, python: str | None) -> Wheel:
    fields, _ = parse_email(installed.root.at(path).read_bytes())
    facts = {"extra": "", "platform_system": "Linux", "sys_platform": "linux"}
    if installed.release.machine != "any":
        facts["platform_machine"] = installed.release.machine
    if python:
        facts |= {"python_version": python, "python_full_version": f"{python}.0"}
    requires, unreadable = [], []
    for text in fields.get("requires_dist", ()):
        try:
            requirement = Requirement(text)
            if requirement.marker is None or requirement.marker.evaluate(facts):
                requires.append(requirement)
        except (InvalidRequirement, UndefinedComparison, UndefinedEnvironmentName):
            unreadable.append(text)
    name, version = fields.get("name", path), fields.get("version", "")
    return Wheel(installed.release.owner(path), name, version, tuple(requires), tuple(unreadable))
