"""The files with which CMake's find_package imports a library."""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, dirname, normpath

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root

_FOR_FIND_PACKAGE = re.compile(r"(?i)(config|targets|exports?)[^/]*\.cmake$")
_GOES_UP = re.compile(r'get_filename_component\(_IMPORT_PREFIX "\$\{_IMPORT_PREFIX\}" PATH\)')
_FIXED_PREFIX = re.compile(r'(?m)^set\(_IMPORT_PREFIX "(/[^"$]*)"\)')
_PACKAGE_PREFIX = re.compile(
    r'\(PACKAGE_PREFIX_DIR "\$\{CMAKE_CURRENT_LIST_DIR\}/([./]*)" ABSOLUTE'
)
# CMake stops at each of these that is not there.
_PATHS = re.compile(
    r"""(?mx)^(?: [ ]{2}(?:IMPORTED_LOCATION\w*|INTERFACE_INCLUDE_DIRECTORIES)[ ]"([^"]*)"$
                | set_and_check\(\s*\w+\s+"?([^"\s)]+) )"""
)
_LINKED = re.compile(r'(?m)^  INTERFACE_LINK_LIBRARIES "([^"]*)"$')
_INCLUDED = re.compile(r'(?m)^include\(\s*"?(\$\{CMAKE_CURRENT_LIST_DIR\}/[^"\s)]+)"?\s*\)')


def read(root: Root, _layout: Layout) -> Iterator[Reference]:
    files = [p for p in root.files if p.endswith(".cmake") and _FOR_FIND_PACKAGE.search(p)]
    texts = {path: root.text(path) for path in files if "/site-packages/" not in path}
    for path, text in texts.items():
        variables = _variables(path, texts)
        for written in _items([*map("".join, _PATHS.findall(text)), *_INCLUDED.findall(text)]):
            if place := _expanded(written, variables):
                yield Reference(path, f"names {place}", (place,), is_own=written.startswith("$"))
        # Only those who link to that one target need these.
        for written in _items(_LINKED.findall(text)):
            if place := _expanded(written, variables):
                name = basename(place).partition(".")[0]
                yield Reference(path, f"links to {place}", (place,), "module", name, is_vital=False)


def _items(lists: Iterable[str]) -> list[str]:
    return ";".join(lists).split(";")


def _expanded(written: str, variables: Mapping[str, str]) -> str:
    """Nothing for what is no path, or has a part that is not known."""
    for name, value in variables.items():
        written = written.replace(f"${{{name}}}", value)
    return normpath(f"/{written.lstrip('/')}") if written[:1] == "/" and "$" not in written else ""


def _variables(path: str, texts: Mapping[str, str]) -> dict[str, str]:
    variables = {"CMAKE_CURRENT_LIST_DIR": dirname(path)}
    if found := _PACKAGE_PREFIX.search(texts[path]):
        variables["PACKAGE_PREFIX_DIR"] = f"{dirname(path)}/{found[1]}"
    # aTargets-release.cmake is included by aTargets.cmake, which works the prefix out.
    for text in (texts[path], texts.get(f"{path.rpartition('-')[0]}.cmake", "")):
        if fixed := _FIXED_PREFIX.search(text):
            return variables | {"_IMPORT_PREFIX": fixed[1]}
        if steps := len(_GOES_UP.findall(text)):
            return variables | {"_IMPORT_PREFIX": dirname(path) + "/.." * steps}
    return variables
