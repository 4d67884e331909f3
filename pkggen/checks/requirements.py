"""What the wheel requires must be in its package's `depends`."""

import sys
from collections.abc import Iterator, Sequence

from packaging.utils import canonicalize_name

from pkggen.checks import wheel
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.remedy import AddPackage
from pkggen.checks.tree import Tree
from pkggen.trace.model import Package

NAME = "requirement"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    keys, names = case.keys.requirements, wheel.names_of(case)
    packages = [package for package in case.build.packages if keys.split in (None, package.split)]
    if not (packages and (names.prefix or case.keys.python_names)):
        return
    project = wheel.listing(case, tree)
    if not project:
        files = [each.file for each in wheel.projects(case, tree)] or keys.files
        if files:
            yield unchecked(f"no list of requirements can be read from {' or '.join(files)}")
        return
    needs = wheel.required(project.requirements, case)
    have = {name for package in packages for name in _depends(case, package)}
    # Where a recipe says nothing of Python, one of these may be a requirement by another name.
    strays = set()
    if not keys.files:
        strays = {name for name in have if name.startswith(names.prefix)}
        strays = strays.difference(*(names.holders(pypi, strays) for pypi in needs))
    # Arch puts a number after the name of an older series.
    have |= {name.rstrip("0123456789") for name in have}
    for pypi, need in needs.items():
        if not pypi:
            yield unchecked(f"{project.file} computes some of its requirements")
        elif names.holders(pypi, have) or pypi in sys.stdlib_module_names:
            continue
        elif need.is_sure:
            yield _missing(
                case, _with_the_wheel(case, packages), project.file, pypi, sorted(strays)
            )
        elif not any(waiver.subject == pypi for waiver in case.keys.waive):
            yield unchecked(f"{project.file} requires {pypi} only in some cases")


def _with_the_wheel(case: Case, packages: Sequence[Package]) -> Package:
    """Of split packages, the one whose function runs Python."""
    phases = {call.phase for call in case.commands if call.program.startswith(("python", "pip"))}
    return next((each for each in packages if f"package_{each.name}" in phases), packages[0])


def _missing(case: Case, owner: Package, file: str, pypi: str, strays: list[str]) -> Finding:
    names = wheel.names_of(case)
    package = names.package(pypi)
    origin = str(owner.origin) if owner.origin else case.origin_of("check.requirements.files")
    mapping = f'check.python_names = {{ "{pypi}" = "PACKAGE" }}'
    if not package:
        message = f"{file} requires {pypi}, and no {case.trace.target} package of it is known"
        fix = f"users must install it with pip; if it has a package, give its name: {mapping}"
        return Finding("warning", pypi, message, fix, origin=origin)
    message = f"{file} requires {pypi}, and depends lacks {package}"
    fix = case.advice.add("depends", package, owner.split)
    if pypi not in names.stated:
        hint = f"if {pypi} is in {_holder(strays)}, give that package's name: {mapping}"
        fix += case.advice.teach(hint)
        if strays or not case.build.has_known_dependencies:
            doubt = f"{_holder(strays)} may hold {pypi} under another name"
            unfixed = f"add {package} to depends", doubt
            return Finding("warning", pypi, message, fix, origin=origin, unfixed=unfixed)
        if not case.repositories.are_at_hand:
            unfixed = f"add {package} to depends", "without pacman's databases, that is a guess"
            return Finding("error", pypi, message, fix, origin=origin, unfixed=unfixed)
    remedy = AddPackage("depends", package, owner.split, owner.name)
    return Finding("error", pypi, message, fix, origin=origin, remedy=remedy)


def _holder(strays: list[str]) -> str:
    if len(strays) > 1:
        return f"one of {', '.join(strays)}"
    return strays[0] if strays else "another package"


def _depends(case: Case, package: Package) -> set[str]:
    """To make a requirement optional is a choice, so those count too."""
    names = set()
    for each in case.build.packages:
        if each is package or each.name in package.needs:
            names |= {each.name, *case.with_indirect(each.depends)}
            names.update(name for relation in each.optdepends for name in relation.names)
    return {canonicalize_name(name) for name in names}
