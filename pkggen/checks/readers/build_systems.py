"""What a tree's build files say that they cannot do without. Nothing of them is run."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from pkggen.checks.readers.cmake import ON_LINUX, Command, Reach, Variables, commands
from pkggen.errors import PkggenError
from pkggen.tomlfile import parse_toml

Read = Callable[[str], str | None]  # gives the text of a file of the tree

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them
_MAX_FILES = 200
# PEP 517 takes this where a project names no backend.
_USUAL_BACKEND = ["setuptools"]
_REACHES = get_args(Reach)
_IS_A_FAMILY = re.compile(r"(Qt|KF)\d")  # Each of its components is a package of its own.
_MESON_COMMENT = re.compile(r"('(?:[^'\\\n]|\\.)*')|'''.*?'''|#[^\n]*", re.DOTALL)
_MESON_WORD = re.compile(
    r"(?m)^[ \t]*(if|foreach|endif|endforeach)\b"
    r"|(?<![.\w])(dependency|find_program|subdir|subdir_done)\s*\(((?:[^()]|\([^()]*\))*)\)"
)


@dataclass(frozen=True)
class Need:
    kind: Literal["cmake", "pkg-config", "either", "program"]  # how it is looked for
    name: str
    file: str
    reach: Reach = "always"


def python_needs(text: str | None) -> list[object] | None:
    """The requirements of a pyproject.toml's [build-system]. None if they cannot be read."""
    try:
        table = parse_toml(text or "", "pyproject.toml").get("build-system", {})
    except PkggenError:
        return None
    needs = table.get("requires", _USUAL_BACKEND) if isinstance(table, dict) else None
    return needs if isinstance(needs, list) else None


def cmake_needs(read: Read, folder: str, options: Variables) -> Iterator[Need]:
    """Those that are REQUIRED, in that folder and in those that it adds."""
    files: list[tuple[str, Variables, Reach]] = [
        (posixpath.join(folder, "CMakeLists.txt"), ON_LINUX | options, "always")
    ]
    fetched = set()
    for file, variables, outer in files:
        for command in commands(read(file) or "", variables):
            reach = max(outer, command.reach, key=_REACHES.index)
            if not command.words or "$" in command.words[0]:
                continue
            if command.name == "add_subdirectory" and len(files) < _MAX_FILES:
                added = _beside(file, command.words[0], "CMakeLists.txt")
                files.append((added, dict(variables), reach))
            elif command.name == "fetchcontent_declare":  # It may take find_package's place.
                fetched.add(command.words[0].lower())
            elif "REQUIRED" in command.words and command.words[0].lower() not in fetched:
                yield from _required_by(command, file, reach)


def _required_by(command: Command, file: str, reach: Reach) -> Iterator[Need]:
    first, *rest = command.words
    # CMake's own keywords are in capitals.
    others = [m[0] for w in rest if (m := re.match(r"[A-Za-z][\w.+-]*", w)) and not m[0].isupper()]
    if command.name == "pkg_check_modules":
        yield from (Need("pkg-config", name, file, reach) for name in others)
    elif command.name == "find_package":
        yield Need("cmake", first, file, reach)
        if _IS_A_FAMILY.fullmatch(first) and "OPTIONAL_COMPONENTS" not in rest:
            yield from (Need("cmake", first + name, file, reach) for name in others)


def meson_needs(read: Read, folder: str) -> Iterator[Need]:
    """Those with no condition, no `required` and no subproject to fall back on."""
    files = [posixpath.join(folder, "meson.build")]
    for file in files:
        depth = 0
        code = _MESON_COMMENT.sub(lambda found: found[1] or "", read(file) or "")
        for found in _MESON_WORD.finditer(code):
            keyword, function, arguments = found.groups()
            if keyword:
                depth += -1 if keyword.startswith("end") else 1
            elif function == "subdir_done":
                break
            elif depth == 0 and (name := _plain_name(arguments)) and not _is_a_choice(code, found):
                if function == "subdir" and len(files) < _MAX_FILES:
                    files.append(_beside(file, name, "meson.build"))
                elif function == "find_program":
                    yield Need("program", name, file)
                elif function == "dependency" and not _has_a_wrap(read, folder, name):
                    yield Need("either", name, file)


def _has_a_wrap(read: Read, folder: str, name: str) -> bool:
    return read(posixpath.join(folder, "subprojects", f"{name}.wrap")) is not None


def _plain_name(arguments: str) -> str:
    """Nothing for a call that offers several names, or is ready to do without."""
    found = re.match(r"\s*'([\w.+/-]+)'\s*(?:$|,\s*(?:$|\w+\s*:))", arguments)
    is_optional = re.search(r"\brequired\s*:(?!\s*true\b)|fallback|kwargs", arguments)
    return found[1] if found and not is_optional else ""


def _is_a_choice(code: str, call: re.Match[str]) -> bool:
    """Whether the call stands after the ? of a conditional expression."""
    return "?" in code[code.rfind("\n", 0, call.start()) + 1 : call.start()]


def _beside(file: str, folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), folder, name))
