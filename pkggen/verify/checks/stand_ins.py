"""A package that stands in for another provides a version, if other packages ask for one."""

from collections.abc import Iterator, Sequence

from pkggen.checks.finding import Finding
from pkggen.plan.relation import Relation
from pkggen.sources.catalogue import Catalogue
from pkggen.verify.installed import Installed
from pkggen.verify.package import names_in
from pkggen.verify.result import Verdict, some


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.catalogue and (findings := list(_findings(installed, installed.catalogue))):
        yield Verdict("provides", "provided versions", findings)


def _findings(installed: Installed, catalogue: Catalogue) -> Iterator[Finding]:
    for package in installed.release.packages:
        for entry in package.provides:
            if entry.version or entry.is_library or entry.name not in names_in(package.conflicts):
                continue
            if asking := [each.name for each in catalogue.packages if _asks(each.depends, entry)]:
                message = (
                    f"{package.name} provides {entry.name} with no version, "
                    f"so it cannot be installed beside {some(asking)}"
                )
                fix = f"provide {entry.name}={package.version}"
                yield Finding("warning", entry.name, message, fix)


def _asks(depends: Sequence[str], provided: Relation) -> bool:
    named = (Relation.parse(entry) for entry in depends if entry.startswith(provided.name))
    return any(each.name == provided.name and each.operator.startswith(">") for each in named)
