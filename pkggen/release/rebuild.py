"""Whether what a build was linked against is still in the repositories."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename

from pkggen.plan.output import Plan
from pkggen.sources.catalogue import Catalogue, Listed


def is_library(path: str) -> bool:
    return ".so" in path


def moved(
    plan: Plan, name: str, sonames: Collection[str], python: str | None, catalogue: Catalogue
) -> Iterator[str]:
    """Each reason to rebuild the package of this name, which was linked to those."""
    packages = [package for package in plan.packages if package.name == name]
    family = [p for p in plan.packages if any(p.name in (q.name, *q.needs) for q in packages)]
    yield from _sonames_moved(sonames, {each.name for p in family for each in p.depends}, catalogue)
    if python:
        yield from _python_moved(python, catalogue)


def _python_moved(linked: str, catalogue: Catalogue) -> Iterator[str]:
    for python in catalogue.named("python"):
        now = re.match(r"(?:\d+:)?(\d+\.\d+)", python.version)
        if python.name == "python" and now and now[1] != linked:
            yield f"was built for Python {linked}, and the repositories have {now[1]}"


def _sonames_moved(
    sonames: Collection[str], depends: Collection[str], catalogue: Catalogue
) -> Iterator[str]:
    """A package that keeps an old library alive does not count, unless it is a dependency."""
    own = _libraries(catalogue.brought_by(depends))
    every = _libraries(catalogue.packages)
    for soname in sonames:
        offered = own.get(_stem(soname)) or every.get(_stem(soname))
        if offered and soname not in offered:
            # Of libz.so, libz.so.1 and libz.so.1.3, the SONAME is the shortest with a number.
            heir = min(offered, key=lambda name: (name.endswith(".so"), len(name), name))
            yield f"links {soname}, and {offered[heir]} now has {heir}"


def unlisted(sonames: Collection[str], catalogue: Catalogue) -> list[str]:
    """Those that the databases have in no version."""
    every = _libraries(catalogue.packages)
    return sorted(soname for soname in sonames if _stem(soname) not in every)


def _libraries(packages: Collection[Listed]) -> dict[str, dict[str, str]]:
    """By a library's name without its version: each file name, with the package that has it."""
    found: dict[str, dict[str, str]] = {}
    for package in packages:
        for name in (*package.sonames, *map(basename, package.files or ())):
            found.setdefault(_stem(name), {})[name] = package.name
    return found


def _stem(soname: str) -> str:
    """Some have their version before the ending, as libpython3.11.so.1.0 and libLLVM-17.so do."""
    return re.sub(r"(-[\d.]+|\.\d+)?\.so(\.[\d.]+)?$", "", soname)
