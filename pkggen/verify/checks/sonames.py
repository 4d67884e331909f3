"""Each of the recipe's libraries has its SONAME, and the links that lead to it."""

from collections.abc import Iterator, Mapping

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    sonames = {
        name: f"{name}.so.{package.verify.soversion}" if package.verify.soversion else None
        for package in installed.planned
        for name in package.verify.libraries
    }
    if sonames:
        faults = ((name, fault) for name in sonames for fault in _faults(installed, name, sonames))
        findings = (Finding("error", name, fault) for name, fault in faults)
        yield Verdict("soname", "SONAMEs and their links", findings)


def _faults(installed: Installed, name: str, sonames: Mapping[str, str | None]) -> Iterator[str]:
    root, libdir = installed.root, installed.layout.libdir
    if (elf := root.elf_at(f"{libdir}/{name}.so")) is None:
        yield f"{libdir}/{name}.so does not lead to a library"
        return
    # One library may stand in for another: then it has that one's file name and SONAME.
    expected = sonames.get(elf.path.name.partition(".so")[0], sonames[name])
    if elf.soname is None or expected not in (None, elf.soname):
        yield f"{elf.path.name} has the SONAME {elf.soname}, not {expected or 'its own'}"
    elif f"{libdir}/{name}.so" not in root.links and elf.soname != f"{name}.so":
        yield f"{name}.so is a copy, not a link"
    else:
        for link in filter(None, (elf.soname, sonames[name])):
            if root.elf_at(f"{libdir}/{link}") is not elf:
                yield f"{libdir}/{link} does not lead to {elf.path.name}"
