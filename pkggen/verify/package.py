"""What a package file says of itself, whichever distribution it is for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pkggen.plan.relation import Relation
from pkggen.sources.libarchive import Header
from pkggen.verify.contents import Opener, list_members


@dataclass(frozen=True, kw_only=True, eq=False)
class PackageFile:
    path: Path
    target: str
    name: str
    base: str  # the pkgbase or source package, and so a Plan's name
    version: str  # upstream's: no epoch and no release number
    machine: str  # as `uname -m` names it, or "any"
    depends: tuple[Relation, ...]
    optdepends: tuple[Relation, ...]
    provides: tuple[Relation, ...]
    conflicts: tuple[Relation, ...]
    replaces: tuple[Relation, ...]
    backup: tuple[str, ...]  # the paths at which an update keeps a user's edits
    licenses: tuple[str, ...] = ()
    build_folder: str = ""  # where it was built, if it says that
    open: Opener  # for the archive of its files
    is_metadata: Callable[[str], bool]  # whether a member of that name is not installed

    @cached_property
    def members(self) -> tuple[Header, ...]:
        """Raises BadContent."""
        with self.open(self.path) as reader:
            return list_members(reader)

    @property
    def names(self) -> set[str]:
        """All that a dependency may call it."""
        return {self.name, *names_in(self.provides)}

    def excludes(self, other: "PackageFile") -> bool:
        """Whether they cannot be installed together."""
        pairs = ((self, other), (other, self)) if other != self else ()
        return any(_hits(entry, two) for one, two in pairs for entry in one.conflicts)


def names_in(relations: Iterable[Relation]) -> set[str]:
    return {name for relation in relations for name in relation.names}


def with_dependencies(package: PackageFile, among: Iterable[PackageFile]) -> list[PackageFile]:
    """The package, then those of the others that it brings in, directly or not."""
    others, found = list(among), [package]
    for each in found:
        for name in sorted(names_in(each.depends)):
            offers = [other for other in others if name in other.names]
            if offers and not any(offer in found for offer in offers):
                found.append(next((offer for offer in offers if offer.name == name), offers[0]))
    return found


def _hits(conflict: Relation, package: PackageFile) -> bool:
    # One with an upper bound is about the releases before a file moved.
    return conflict.name in package.names and not conflict.operator.startswith("<")
