"""The files with which CMake's find_package imports a library."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from posixpath import basename, dirname, normpath

from pkggen.checks.readers.cmake import ON_LINUX, Command, Variables, commands
from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root

_FOR_FIND_PACKAGE = re.compile(r"(?i)(config|targets|exports?)[^/]*\.cmake$")
# CMake stops if the path of one of these is not there.
_IS_CHECKED = re.compile(r"IMPORTED_LOCATION\w*|INTERFACE_INCLUDE_DIRECTORIES")
# By custom, the package's users take their flags from these.
_IS_FOR_USERS = re.compile(r"\w+_(INCLUDE_DIRS?|LIBRARY|LIBRARIES|LIBRARY_DIRS?)")
_OF_THE_PACKAGE = ("${_IMPORT_PREFIX}", "${PACKAGE_PREFIX_DIR}", "${CMAKE_CURRENT_LIST_DIR}")


def read(root: Root, _layout: Layout) -> Iterator[Reference]:
    files = [p for p in root.files if p.endswith(".cmake") and _FOR_FIND_PACKAGE.search(p)]
    # aTargets.cmake works the prefix out, and then includes each aTargets-*.cmake.
    by_glob: dict[str, Variables] = {}
    for path in sorted((path for path in files if "/site-packages/" not in path), key=len):
        given = next((each for glob, each in by_glob.items() if fnmatchcase(path, glob)), ON_LINUX)
        variables = given | {
            "CMAKE_CURRENT_LIST_FILE": path,
            "CMAKE_CURRENT_LIST_DIR": dirname(path),
        }
        for command in commands(root.text(path), variables):
            if command.name == "file" and command.words[:1] == ("GLOB",):
                by_glob[command.words[-1]] = dict(variables)
            elif command.reach != "maybe":
                yield from _named_by(command, path)


def _named_by(command: Command, file: str) -> Iterator[Reference]:
    first = command.words[0] if command.words else ""
    if first.endswith("Private"):  # Distributions leave such a target's headers out on purpose.
        return
    must_include = command.name == "include" and "OPTIONAL" not in command.words
    checks_its_paths = must_include or command.name == "set_and_check"
    is_for_users = command.name == "set" and _IS_FOR_USERS.fullmatch(first)
    for at, (before, word) in enumerate(pairwise(("", *command.words))):
        is_vital = checks_its_paths or bool(_IS_CHECKED.fullmatch(before))
        for place in _paths_in(word):
            is_beside = dirname(place) == dirname(file)
            is_own = is_beside or command.written[at].startswith(_OF_THE_PACKAGE)
            if is_vital or is_for_users:
                yield Reference(file, f"names {place}", (place,), is_own=is_own, is_vital=is_vital)
            elif before == "INTERFACE_LINK_LIBRARIES":  # Only those who link to it need these.
                name = basename(place).partition(".")[0]
                yield Reference(file, f"links to {place}", (place,), "module", name, is_vital=False)


def _paths_in(word: str) -> list[str]:
    """Of a list: the items that are absolute paths, and have no part that is not known."""
    items = (item for item in word.split(";") if item.startswith("/") and "$" not in item)
    return [normpath(f"/{item.lstrip('/')}") for item in items]
