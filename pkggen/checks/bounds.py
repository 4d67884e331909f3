"""The versions that upstream asks of its Python requirements, against the repositories'.

A recipe may well remove the bounds, so the tree is read as it came.
"""

from collections.abc import Iterator
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from pkggen.checks import wheel
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.checks.tree import Tree

NAME = "bound"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if not (case.traits.goes_to_aur and case.repositories.are_at_hand):
        return
    project = wheel.listing(case, Tree(tree.store))
    if not project:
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
        origin = case.origin_of("check.requirements.files")
        yield Finding("warning", project.file, "\n".join([heading, *broken]), fix, origin=origin)
