"""The versions that upstream asks of its Python requirements, against the repositories'.

A recipe may well remove the bounds, so the tree is read as it came.
"""

from collections.abc import Iterator
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from pkggen.checks import wheel
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result
from pkggen.checks.tree import Tree

NAME = "bound"


def check(case: Case, tree: Tree) -> Iterator[Result]:
    project = wheel.listing(case, Tree(tree.store)) if case.traits.goes_to_aur else None
    if not (project and case.repositories.are_at_hand):
        return
    broken = []
    for pypi, need in wheel.required(project.requirements, case).items():
        package = wheel.names_of(case).package(pypi)
        found = case.repositories.version_of(package)
        with suppress(InvalidVersion):
            if need.is_sure and not need.bounds.contains(Version(found), prereleases=True):
                broken.append(f"{pypi}{need.bounds}, and {package} is {found}")
    if broken:
        heading = f"the repositories have other versions than {project.file} asks for:"
        fix = "upstream has not tested these, so try the package before you publish it"
        origin = str(case.run.origins.of("check.requirements.files") or case.plan.source.origin)
        yield Finding("bound", "warning", project.file, origin, "\n".join([heading, *broken]), fix)
