"""The Python distributions among the installed files, and the packages that they require."""

from collections.abc import Iterator
from dataclasses import dataclass

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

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


@dataclass(frozen=True)
class PythonNames:
    """From PyPI's names to the distribution's. The recipe gives the same ones to `check`."""

    prefix: str
    exceptions: dict[str, str]  # "" where the distribution has no package
    is_stated: bool

    def package(self, pypi: str) -> str:
        pypi = canonicalize_name(pypi)
        return self.exceptions.get(pypi, self.prefix + pypi.removeprefix("python-"))

    def pypi(self, package: str) -> str | None:
        """None for a package that is not Python's."""
        usual = package.removeprefix(self.prefix) if package.startswith(self.prefix) else None
        name = next((pypi for pypi, each in self.exceptions.items() if each == package), usual)
        return name and canonicalize_name(name)


def python_names(installed: Installed) -> PythonNames:
    tables = [run.check for run in installed.variant.runs] if installed.variant else []
    prefix = next((keys.requirements.prefix for keys in tables if keys.requirements.prefix), "")
    names = {str(canonicalize_name(k)): v for keys in tables for k, v in keys.python_names.items()}
    return PythonNames(prefix or installed.layout.python_prefix, names, bool(prefix))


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
