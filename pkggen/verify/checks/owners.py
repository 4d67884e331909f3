"""No file belongs to another package too, unless one of the two excludes the other."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.plan.relation import Relation
from pkggen.sources.catalogue import Catalogue, Listed
from pkggen.verify.installed import Installed
from pkggen.verify.package import PackageFile, names_in, with_dependencies
from pkggen.verify.result import Verdict, some


def check(installed: Installed) -> Iterator[Verdict]:
    catalogue = installed.catalogue
    if catalogue and any(each.files is not None for each in catalogue.packages):
        yield Verdict("owner", "no file of another package", _findings(installed, catalogue))


def _findings(installed: Installed, catalogue: Catalogue) -> Iterator[Finding]:
    shared: dict[tuple[PackageFile, str], list[str]] = {}
    for path in (*installed.root.files, *installed.root.links):
        for other in catalogue.owners(path):
            own = installed.release.owner(path)
            family = with_dependencies(own, installed.release.packages)
            if not any(_excludes(package, other) for package in family):
                shared.setdefault((own, other.name), []).append(path)
    for (own, name), paths in shared.items():
        fix = f'leave that out of {own.name}, or give it conflicts = ["{name}"]'
        yield Finding("error", name, f"{name} also has {some(paths)}", fix)


def _excludes(package: PackageFile, other: Listed) -> bool:
    ours = names_in((*package.conflicts, *package.replaces))
    theirs = names_in(map(Relation.parse, other.conflicts))
    return bool(ours & other.names or theirs & package.names)
