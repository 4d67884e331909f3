"""The wheel that a run builds: its project's metadata, and what that requires on this target."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from pkggen.bash.values import SRCDIR, shown
from pkggen.checks.case import Case
from pkggen.checks.python_names import PythonNames, python_names
from pkggen.checks.readers.project import FILES, Project, read_project
from pkggen.checks.readers.python import Either
from pkggen.checks.tree import Tree

# The target's Python may not be known, so a marker must hold for all of these.
_PYTHONS = [f"3.{minor}" for minor in range(8, 16)]
_BUILDS_A_WHEEL = re.compile(r"-m +(?:build|pip)\b|\bpip3? +(?:wheel|install)\b|\bsetup\.py +\w")


@dataclass(frozen=True)
class Need:
    is_sure: bool  # It is False where a condition decides that cannot be worked out.
    bounds: SpecifierSet


# By PyPI name. "" stands for an entry that cannot be read.
Required = dict[str, Need]


def projects(case: Case, tree: Tree) -> list[Project]:
    """The file that the recipe names; or else, if the run builds a wheel, the usual ones."""
    keys = case.keys.requirements
    files = [file for file in keys.files or FILES if tree.has(file)]
    if keys.files:
        files = files[:1]
    elif not _builds_a_wheel(case):
        return []
    return [read_project(file, tree.text(file) or "", _facts(case), keys.list) for file in files]


def listing(case: Case, tree: Tree) -> Project | None:
    """The first of those that lists the requirements. A file that was patched comes first."""
    found = sorted(projects(case, tree), key=lambda project: project.file not in tree.changes)
    return next((project for project in found if project.requirements is not None), None)


def names_of(case: Case) -> PythonNames:
    return python_names(case.keys, case.traits.python_prefix, case.traits.python_names)


def _builds_a_wheel(case: Case) -> bool:
    if case.build.wheel:
        return True
    top = f"{SRCDIR}/{case.build.folder}"
    commands = [call for call in case.commands if call.folder == top and call.phase != "check"]
    return any(_BUILDS_A_WHEEL.search(shown(" ".join(call.argv))) for call in commands)


def _facts(case: Case) -> dict[str, object]:
    linux = {"platform.system()": "Linux", "sys.platform": "linux"}
    return {
        "__name__": "__main__",
        "os.environ": case.build.env,
        "os.name": "posix",
        "platform.machine()": case.trace.machine,
        "sys.argv": ["setup.py"],
        "sys.byteorder": "big" if case.trace.machine == "s390x" else "little",
        "sys.version_info.major": 3,
        **(linux if case.traits.systems == ("Linux",) else {}),
    }


def required(value: object, case: Case) -> Required:
    """`value` is a project's requirements, or one entry of them."""
    if isinstance(value, list):
        found: Required = {}
        for item in value:
            for name, need in required(item, case).items():
                found[name] = found[name] if name in found and not need.is_sure else need
        return found
    if isinstance(value, Either):
        options = [required(option, case) for option in value.options]
        return {
            name: Need(all(name in o and o[name].is_sure for o in options), SpecifierSet())
            for option in options
            for name in option
        }
    if isinstance(value, str):
        with suppress(InvalidRequirement, UndefinedComparison, UndefinedEnvironmentName):
            requirement = Requirement(value)
            marker = requirement.marker
            holds = [marker.evaluate(env) for env in _platforms(case)] if marker else [True]
            need = Need(all(holds), requirement.specifier)
            return {canonicalize_name(requirement.name): need} if any(holds) else {}
    return {} if value is None else {"": Need(False, SpecifierSet())}


def _platforms(case: Case) -> Iterator[dict[str, str]]:
    for system in case.traits.systems:
        for python in _PYTHONS:
            yield {
                "platform_system": system,
                "sys_platform": system.lower(),
                "platform_machine": case.trace.machine,
                "python_version": python,
                "python_full_version": f"{python}.0",
            }
