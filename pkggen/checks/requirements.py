"""What the wheel requires must be in its package's `depends`."""

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from pkggen.checks import wheel
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result, Severity, Unchecked
from pkggen.checks.remedy import AddPackage
from pkggen.checks.tree import Tree
from pkggen.plan.variant import Package

NAME = "requirement"


def check(case: Case, tree: Tree) -> Iterator[Result]:
    keys, names = case.keys.requirements, wheel.names_of(case)
    prefix = names.prefix
    packages = [p for p in case.variant.packages if keys.split in (None, p.split)]
    if not (packages and (prefix or case.keys.python_names)):
        return
    if not (project := wheel.listing(case, tree)):
        if files := [each.file for each in wheel.projects(case, tree)] or keys.files:
            yield Unchecked(NAME, f"no list of requirements can be read from {' or '.join(files)}")
        return
    file, needs = project.file, wheel.required(project.requirements, case)
    have = {name for package in packages for name in _depends(case, package)}
    if case.plan.is_read:
        # Arch puts a number after the name of an older series, and a PKGBUILD has no way to say so.
        have |= {name.rstrip("0123456789") for name in have}
    spellings = {pypi: names.spellings(pypi) for pypi in needs}
    # Where a recipe says nothing of Python, one of these may be a requirement by another name.
    strays = {name for name in have if name.startswith(prefix)}.difference(*spellings.values())
    doubt = "" if keys.files else ", ".join(sorted(strays))
    for pypi, need in needs.items():
        if not pypi:
            yield Unchecked(NAME, f"{file} computes some of its requirements")
        elif spellings[pypi] & have:
            continue
        elif need.is_sure:
            yield _missing(case, packages[0], file, pypi, doubt)
        elif not any(waiver.subject == pypi for waiver in case.keys.waive):
            yield Unchecked(NAME, f"{file} requires {pypi} only in some cases")


def _missing(case: Case, owner: Package, file: str, pypi: str, doubt: str) -> Finding:
    origin = owner.origins.of("depends") or case.run.origins.of("check.requirements.files")
    names = wheel.names_of(case)
    where, package = str(origin or case.plan.source.origin), names.package(pypi)
    mapping = f'check.python_names = {{ "{pypi}" = "PACKAGE" }}'
    if not package:
        message = f"{file} requires {pypi}, and no {case.plan.target} package of it is known"
        fix = f"users must install it with pip; if there is a package, say so: {mapping}"
        return Finding("requirement", "warning", pypi, where, message, fix)
    is_named = pypi in names.stated
    message = f"{file} requires {pypi}, and depends lacks {package}"
    fix = case.add("depends", package, owner.split)
    if not (is_named or case.plan.is_read):
        fix += f"\nif {f'one of {doubt}' if doubt else 'another package'} has it, say so: {mapping}"
    severity: Severity = "warning" if doubt and not is_named else "error"
    remedy = AddPackage("depends", package, owner.split) if severity == "error" else None
    return Finding("requirement", severity, pypi, where, message, fix, remedy=remedy)


def _depends(case: Case, package: Package) -> set[str]:
    """To make a requirement optional is a choice, so those count too."""
    family = [p for p in case.variant.packages if p is package or p.name in package.needs]
    more = case.traits.more_depends
    relations = [r for p in family for r in (*p.depends, *p.optdepends, *more(case.plan, p))]
    names = [name for relation in relations for name in relation.names]
    return {canonicalize_name(name) for name in (*names, *(p.name for p in family))}
