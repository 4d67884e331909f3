"""What a tree's build files say that they cannot do without. Nothing of them is run."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from pkggen.errors import PkggenError
from pkggen.tomlfile import parse_toml

Read = Callable[[str], str | None]  # gives the text of a file of the tree

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them
_MAX_FILES = 200
# PEP 517 takes this where a project names no backend.
_USUAL_BACKEND = ["setuptools"]
_CMAKE_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|#\[(=*)\[.*?\]\2\]|#[^\n]*', re.DOTALL)
_CMAKE_COMMAND = re.compile(r"(?m)^[ \t]*(\w+)[ \t]*\(([^()]*)")
_CMAKE_BLOCKS = ("if", "foreach", "while", "function", "macro")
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


def python_needs(text: str | None) -> list[object] | None:
    """The requirements of a pyproject.toml's [build-system]. None if they cannot be read."""
    try:
        table = parse_toml(text or "", "pyproject.toml").get("build-system", {})
    except PkggenError:
        return None
    needs = table.get("requires", _USUAL_BACKEND) if isinstance(table, dict) else None
    return needs if isinstance(needs, list) else None


def cmake_needs(read: Read, folder: str) -> Iterator[Need]:
    """Those that are REQUIRED under no condition, in that folder and in those that it adds."""
    files = [posixpath.join(folder, "CMakeLists.txt")]
    for file in files:
        for command, words in _unconditional(read(file) or ""):
            if not words or "$" in words[0]:
                continue
            if command == "add_subdirectory" and len(files) < _MAX_FILES:
                files.append(_beside(file, words[0], "CMakeLists.txt"))
            elif command == "find_package" and "REQUIRED" in words:
                yield Need("cmake", words[0], file)
            elif command == "pkg_check_modules" and "REQUIRED" in words:
                for word in words[1:]:
                    if (name := re.match(r"[A-Za-z][\w.+-]*", word)) and not name[0].isupper():
                        yield Need("pkg-config", name[0], file)


def _unconditional(text: str) -> Iterator[tuple[str, list[str]]]:
    depth = 0
    code = _CMAKE_COMMENT.sub(lambda found: (found[1] or "").replace("\n", " "), text)
    for name, arguments in _CMAKE_COMMAND.findall(code):
        command = name.lower()
        if command in _CMAKE_BLOCKS:
            depth += 1
        elif command.startswith("end") and command.removeprefix("end") in _CMAKE_BLOCKS:
            depth -= 1
        elif command == "return":  # Whatever follows may never be reached.
            return
        elif depth == 0:
            yield command, arguments.replace('"', " ").split()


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
