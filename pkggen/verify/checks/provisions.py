"""A library that a package provides by name has the version that its dependents ask for."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.plan.relation import Relation
from pkggen.verify.installed import Installed
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    packages = installed.release.packages
    provided = [(p, relation) for p in packages for relation in p.provides if relation.is_library]
    if provided:
        findings = (finding for pair in provided for finding in _findings(installed, *pair))
        yield Verdict("provides", "provided libraries", findings)


def _findings(installed: Installed, package: PackageFile, entry: Relation) -> Iterator[Finding]:
    # This is how makepkg spells both ends of the relation.
    versions = {
        f"{elf.soname.rpartition('.so.')[2]}-{elf.bits}"
        for path, elf in installed.root.elves.items()
        if elf.soname and elf.path.name.startswith(entry.name)
        if installed.release.owner(path) == package
    }
    says = f"{package.name} provides {entry.text}"
    if not versions:
        yield Finding("warning", entry.name, f"{says}, and has no such library with a SONAME")
    elif entry.version not in versions:
        message = f"{says}, and its dependents will ask for {entry.name}={min(versions)}"
        fix = f'write provides = ["{entry.name}"], and makepkg adds the version'
        if not entry.version:
            # pacman's own releases have dropped this, and Arch's package puts it back.
            fix = "build it with Arch's makepkg, which adds the version; others may not"
        yield Finding("error", entry.name, message, fix)
