"""Each library that an ELF file needs is in the packages, or comes from a dependency."""

from collections.abc import Iterator, Sequence

from pkggen.build.elf import Elf
from pkggen.checks.finding import Finding
from pkggen.checks.remedy import AddPackage
from pkggen.verify.installed import Installed
from pkggen.verify.package import PackageFile
from pkggen.verify.placement import place
from pkggen.verify.result import Verdict, some


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.loadable:
        yield Verdict("library", "needed libraries", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    users: dict[tuple[PackageFile, str], dict[str, Elf | None]] = {}
    for path, elf in installed.loadable.items():
        for name in elf.needed:
            found = installed.loader.in_packages(name, elf)
            users.setdefault((installed.release.owner(path), name), {})[path] = found
    for (package, name), found_by in users.items():
        lost = [path for path, library in found_by.items() if library is None]
        if len(lost) < len(found_by):
            yield from _of_a_sibling(installed, package, name, found_by)
            # A plug-in's host has loaded the library already, by a search path of its own.
            lost = [path for path in lost if not installed.is_plug_in(path)]
        if lost:
            yield from _from_outside(installed, package, name, lost)


def _of_a_sibling(
    installed: Installed, package: PackageFile, name: str, found_by: dict[str, Elf | None]
) -> Iterator[Finding]:
    copies = {*filter(None, found_by.values()), *installed.loader.anywhere_in_packages(name)}
    owners = {installed.release.owner(installed.root.path_of(elf) or "").name for elf in copies}
    if not owners & installed.declared(package, optional=True):
        needs, owner = _needs(list(found_by), name), min(owners)
        message = f"{needs}, and {package.name} does not depend on {owner}"
        yield Finding(
            "error", name, message, f"give {package.name} the split of {owner} in `needs`"
        )


def _from_outside(
    installed: Installed, package: PackageFile, name: str, users: Sequence[str]
) -> Iterator[Finding]:
    placement, needs = place(installed, package, name), _needs(users, name)
    if placement.kind == "declared":
        return
    if copies := installed.loader.anywhere_in_packages(name):
        copy = installed.root.path_of(copies[0])
        is_doubt = all(installed.is_plug_in(path) for path in users)
        message = f"{needs}, and no search path leads to {copy}"
        yield Finding("warning" if is_doubt else "error", name, message, "mend the RUNPATH")
    elif placement.kind == "optional":
        yield Finding("warning", name, f"{needs}, which only an optional dependency brings")
    elif placement.kind == "undeclared":
        message = f"{needs}, which is in {some(placement.owners)}, and depends lacks that"
        yield Finding(
            "error",
            name,
            message,
            remedy=AddPackage("depends", placement.owners[0], package=package.name),
        )
    elif placement.kind == "nowhere":
        yield Finding("error", name, f"{needs}, which none of its dependencies has")
    else:
        fix = f'if a dependency brings it, name that one: verify.owners.PACKAGE = ["{name}"]'
        message = f"{needs}, which no dependency is known to bring"
        yield Finding("warning", name, message, fix if installed.variant else "")


def _needs(users: Sequence[str], name: str) -> str:
    return f"{some(users, 1)} {'needs' if len(users) == 1 else 'need'} {name}"
