"""Each file that an installed file names is in the packages, or in one that they depend on."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from posixpath import basename

from pkggen.checks.finding import Finding, Severity
from pkggen.checks.remedy import AddPackage
from pkggen.sources.catalogue import Listed
from pkggen.verify.installed import Installed
from pkggen.verify.layout import BASE_PROGRAMS
from pkggen.verify.package import PackageFile
from pkggen.verify.placement import knows_every_file
from pkggen.verify.references.reference import Reference, aliases
from pkggen.verify.result import Verdict, some

# No dependency has a file in these: they are a build's, or the administrator's.
_OF_NO_PACKAGE = re.compile(
    r"(?!/(usr|opt|etc|var|run|s?bin|lib\w*|proc|sys|dev)/)|/usr/local/|.*\r"
)
# By a program's name: how the names of the packages that have it start.
_INTERPRETERS = {"node": "nodejs", "java": "j", "tclsh": "tcl", "wish": "tk", "Rscript": "r"}


def check(installed: Installed) -> Iterator[Verdict]:
    links = [each for each in installed.references if each.kind == "link"]
    others = [each for each in installed.references if each.kind != "link"]
    yield Verdict("link", "no dangling link", _findings(installed, links))
    yield Verdict("reference", "the files that others name are there", _findings(installed, others))


def _findings(installed: Installed, references: Sequence[Reference]) -> Iterator[Finding]:
    brought = {p: _brought(installed, p) for p in installed.release.packages if references}
    for reference in references:
        package = installed.release.owner(reference.file)
        owners = {each.name for each in _owners(installed, reference)}
        if owners & brought[package] or _is_of_the_base(installed, reference):
            continue
        if reference.sibling:  # That may be the only one which users ask for.
            ending = f"which is in {reference.sibling}, and {package.name} does not depend on that"
            yield _about(
                reference, "warning", ending, "move one of the files, or add the dependency"
            )
        elif reference.kind == "link":
            yield _dangling(installed, package, reference)
        elif real := _through_a_link_of_the_base(installed, reference):
            yield _about(reference, "warning", f"and the package has {real}", "name that")
        elif owners and not reference.is_own:
            yield _undeclared(reference, package, owners)
        elif _is_surely_absent(installed, package, reference):
            yield _about(reference, "error", "which is not there", _fix_for(reference))
        elif not _may_be_brought(installed, reference, brought[package]):
            yield _about(reference, "warning", "which no dependency is known to bring")


def _about(reference: Reference, severity: Severity, ending: str, fix: str = "") -> Finding:
    severity = severity if reference.is_vital else "warning"
    return Finding(severity, reference.file, f"{reference.file} {reference.says}, {ending}", fix)


def _brought(installed: Installed, package: PackageFile) -> set[str]:
    """To make a dependency optional is a choice, so those count too."""
    names = installed.brought(package, optional=True)
    if installed.catalogue and installed.layout.base:
        names |= {each.name for each in installed.catalogue.brought_by([installed.layout.base])}
    return names


def _owners(installed: Installed, reference: Reference) -> Iterator[Listed]:
    if installed.catalogue:
        for place in reference.places:
            for path in aliases(place):
                yield from installed.catalogue.owners(path)
        for path, owners in installed.catalogue.files_called(basename(reference.ending)).items():
            if path.endswith(reference.ending):
                yield from owners


def _is_of_the_base(installed: Installed, reference: Reference) -> bool:
    if reference.kind == "program":
        globs = (*BASE_PROGRAMS, *installed.layout.base_programs)
        return any(fnmatchcase(reference.name, glob) for glob in globs)
    usual = ("/usr", "/usr/bin", "/usr/include", "/usr/share", *installed.layout.libdirs)
    return reference.kind == "file" and reference.places[0] in usual


def _dangling(installed: Installed, package: PackageFile, link: Reference) -> Finding:
    build = f"{package.build_folder.rstrip('/')}/"
    if build != "/" and any(place.startswith(build) for place in link.places):
        return _about(link, "error", "in the build's folder", "leave $pkgdir out of its target")
    if link.places and not installed.variant:
        # It may lead into a package of the same build that was not given.
        return _about(link, "warning", "outside these packages")
    return _about(link, "error", "which is not there")


def _through_a_link_of_the_base(installed: Installed, reference: Reference) -> str | None:
    """Arch has /usr/lib64 as a link, but only on x86-64."""
    for link, target in installed.layout.links.items():
        for place in reference.places:
            real = target + place.removeprefix(link)
            if f"{place}/".startswith(f"{link}/") and real in installed.root.entries:
                return real
    return None


def _undeclared(reference: Reference, package: PackageFile, owners: set[str]) -> Finding:
    # What only a build against the package needs may be left to that build's own dependencies.
    severity: Severity = "error" if reference.kind == "program" else "warning"
    finding = _about(reference, severity, f"which is in {some(owners)}, and depends lacks that")
    return replace(finding, remedy=AddPackage("depends", min(owners), package=package.name))


def _is_surely_absent(installed: Installed, package: PackageFile, reference: Reference) -> bool:
    if all(map(_OF_NO_PACKAGE.match, reference.places)):
        return True
    if installed.scripts(package) and reference.kind == "program":  # A script may make a link.
        return False
    if knows_every_file(installed, package):
        # Such a link may also come from a dependency's script, as Debian's alternatives do.
        return not (installed.is_native and any(map(os.path.islink, reference.places)))
    return reference.is_own and not _has_an_absent_sibling(installed, package)


def _has_an_absent_sibling(installed: Installed, package: PackageFile) -> bool:
    """Whether it seems to depend on a package of the same build that was not given."""
    family = {_stem(package.base), _stem(package.name)}
    for relation in (*package.depends, *package.optdepends):
        is_pinned = relation.operator == "=" and package.version in relation.version
        is_alike = any(_stem(relation.name).startswith(stem) for stem in family if len(stem) > 2)
        if relation.name not in installed.release.names and (is_pinned or is_alike):
            return True
    return False


def _may_be_brought(installed: Installed, reference: Reference, brought: set[str]) -> bool:
    """Where no database lists its files, a dependency is taken to have what it is named after."""
    wanted = _INTERPRETERS.get(reference.name) or _stem(reference.name)
    stems = [_stem(name.removeprefix(installed.layout.python_prefix)) for name in brought]
    if reference.name.startswith("python"):
        stems += map(_stem, brought)
    return bool(wanted) and any(stem.startswith(wanted) for stem in stems)


def _stem(name: str) -> str:
    return re.sub(r"^lib|[^a-z]", "", name.lower())


def _fix_for(reference: Reference) -> str:
    if any("\r" in place for place in reference.places):
        return "its first line ends in a carriage return, so convert it with dos2unix"
    if any(place.endswith(".a") for place in reference.places[:1]):
        return "if makepkg has dropped it, add staticlibs to options"
    return "install that, or correct the path"
