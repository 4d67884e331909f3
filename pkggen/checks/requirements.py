"""What the wheel requires must be in its package's `depends`."""

from collections.abc import Iterator
from contextlib import suppress

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.readers.python import Either, values
from pkggen.checks.tree import Tree
from pkggen.plan.variant import Package

NAME = "requirement"
# The target's Python is not known, so a marker must hold for all of these.
_PYTHONS = [f"3.{minor}" for minor in range(8, 16)]

# Whether each PyPI name is surely required. "" stands for an entry that cannot be read.
Required = dict[str, bool]


def check(case: Case, tree: Tree) -> Iterator[Result]:
    keys = case.keys.requirements
    packages = [p for p in case.variant.packages if keys.split in (None, p.split)]
    if not (keys.files and packages and (keys.prefix or case.keys.python_names)):
        return
    file = next(filter(tree.has, keys.files), None)
    found = values((file and tree.text(file)) or "", _facts(case))
    listed = found.get(keys.list or "setup(install_requires)")
    if not (file and isinstance(listed, list)):
        where = file or " or ".join(keys.files)
        yield Unchecked(NAME, f"no list of requirements can be read from {where}")
        return
    have = {name for package in packages for name in _depends(case, package)}
    if case.plan.is_read:
        # Arch puts a number after the name of an older series, and a PKGBUILD has no way to say so.
        have |= {name.rstrip("0123456789") for name in have}
    names = {canonicalize_name(pypi): name for pypi, name in case.keys.python_names.items()}
    for pypi, surely in _required(listed, case).items():
        package = names.get(canonicalize_name(pypi), keys.prefix + pypi)
        if not pypi:
            yield Unchecked(NAME, f"{file} computes some of its requirements")
        elif {canonicalize_name(package), canonicalize_name(keys.prefix + pypi)} & have:
            continue
        elif surely:
            yield _missing(case, packages[0], file, pypi, package, named=pypi in names)
        elif not any(waiver.subject == pypi for waiver in case.keys.waive):
            yield Unchecked(NAME, f"{file} requires {pypi} only in some cases")


def _missing(
    case: Case, owner: Package, file: str, pypi: str, package: str, named: bool
) -> Finding:
    origin = str(owner.origins.of("depends") or case.run.origins.of("check.requirements.files"))
    mapping = f'check.python_names = {{ "{pypi}" = "PACKAGE" }}'
    if not package:
        message = f"{file} requires {pypi}, and no {case.plan.target} package of it is known"
        fix = f"users must install it with pip; if there is a package, say so: {mapping}"
        return Finding("requirement", "warning", pypi, origin, message, fix)
    message = f"{file} requires {pypi}, and depends lacks {package}"
    fix = case.add("depends", package, owner.split)
    if not (named or case.plan.is_read):
        fix += f"\nif another package has it, say so: {mapping}"
    return Finding("requirement", "error", pypi, origin, message, fix)


def _depends(case: Case, package: Package) -> set[str]:
    """To make a requirement optional is a choice, so those count too."""
    family = [p for p in case.variant.packages if p is package or p.name in package.needs]
    more = case.traits.more_depends
    relations = [r for p in family for r in (*p.depends, *p.optdepends, *more(case.plan, p))]
    names = [name for relation in relations for name in relation.names]
    return {canonicalize_name(name) for name in (*names, *(p.name for p in family))}


def _facts(case: Case) -> dict[str, object]:
    linux = {"platform.system()": "Linux", "sys.platform": "linux"}
    return {
        "__name__": "__main__",
        "os.environ": case.run.env,
        "os.name": "posix",
        "platform.machine()": case.plan.machine,
        "sys.argv": ["setup.py"],
        "sys.byteorder": "big" if case.plan.machine == "s390x" else "little",
        "sys.version_info.major": 3,
        **(linux if case.traits.systems == ("Linux",) else {}),
    }


def _required(value: object, case: Case) -> Required:
    if isinstance(value, list):
        found: Required = {}
        for item in value:
            for name, surely in _required(item, case).items():
                found[name] = surely or found.get(name, False)
        return found
    if isinstance(value, Either):
        options = [_required(option, case) for option in value.options]
        return {n: all(other.get(n) for other in options) for option in options for n in option}
    if isinstance(value, str):
        with suppress(InvalidRequirement, UndefinedComparison, UndefinedEnvironmentName):
            requirement = Requirement(value)
            marker = requirement.marker
            holds = [marker.evaluate(env) for env in _platforms(case)] if marker else [True]
            return {canonicalize_name(requirement.name): all(holds)} if any(holds) else {}
    return {} if value is None else {"": False}


def _platforms(case: Case) -> Iterator[dict[str, str]]:
    for system in case.traits.systems:
        for python in _PYTHONS:
            yield {
                "platform_system": system,
                "sys_platform": system.lower(),
                "platform_machine": case.plan.machine,
                "python_version": python,
                "python_full_version": f"{python}.0",
            }
