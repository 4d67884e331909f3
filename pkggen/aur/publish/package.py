"""What `publish` must know of a package, whether a recipe gives it or a hand-written PKGBUILD."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
from pkggen.plan.source import Source


@dataclass(frozen=True)
class Package:
    name: str  # its pkgbase
    pkgnames: Sequence[str]
    sources: Sequence[Source]
    keep: Sequence[str] = ()  # further files and folders of its repository
    official: Collection[str] = ()  # names that Arch's own repositories are known to have


def of_plan(plan: Plan) -> Package:
    names = [package.name for package in plan.packages]
    return Package(plan.name, names, plan.sources, plan.keep, plan.official)


def of_handwritten(file: Handwritten) -> Package:
    return Package(file.name, list(file.declared.packages), [each.source for each in file.entries])
