"""What a tree says that its build needs must be in `makedepends`."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from packaging.utils import canonicalize_name

from pkggen.bash.calls import Call
from pkggen.bash.values import shown
from pkggen.checks import wheel
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.readers.build_systems import Need, Read, cmake_needs, meson_needs, python_needs
from pkggen.checks.tree import Tree

NAME = "build-need"
_PYTHON = re.compile(r"(\S*/)?python[\d.]*|\$\{?PYTHON\}?")
_DEFINITION = re.compile(r"(?<!\S)-D ?(\w+)(?::\w+)?=(\S*)")
_MESON_AFTERWARDS = {"compile", "install", "test", "configure", "subprojects", "rewrite", "wrap"}
# An option of CMake's or Meson's with which a build may be given what it would look for.
_POINTS_ELSEWHERE = re.compile(
    r"PREFIX_PATH|PKG_CONFIG_PATH|TOOLCHAIN_FILE|_(DIR|ROOT)(:\w+)?=|cross-file|force-fallback"
)


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if not case.traits.python_names:
        return
    for call in case.commands:
        if call.phase in ("", "check") or call.is_optional or call.conditions:
            continue
        if (folder := _built_by_python(case, call)) is not None:
            yield from _of_python(case, call, tree, folder)
        for need in dict.fromkeys(_native_needs(case, call, tree)):
            yield from _of_a_native_build(case, call, tree, need)


def _built_by_python(case: Case, call: Call) -> str | None:
    """The folder of which it makes a wheel with what is installed. Otherwise pip would download."""
    program, *words = map(shown, call.argv)
    if _PYTHON.fullmatch(program) and words[:1] == ["-m"] and words[1:]:
        program, *words = words[1:]
    elif _PYTHON.fullmatch(program) and words[:1] == ["-mbuild"]:
        program, words = "build", words[1:]
    if _PYTHON.fullmatch(program) and words[:1] in (["setup.py"], ["./setup.py"]):
        return case.in_the_tree(call.folder)
    is_isolated = not any(re.fullmatch(r"--no(-build)?-isolation|-[wsx]*n[wsx]*", w) for w in words)
    if program not in ("build", "pyproject-build", "pip", "pip3") or is_isolated:
        return None
    takes_a_value = ["-m", "-o", "--outdir", "-C", "--config-setting", "--wheel-dir"]
    if program.startswith("pip"):
        takes_a_value.append("-w")
    folder = "."
    for before, word in pairwise(call.argv):
        if not (word.startswith("-") or before in takes_a_value or word in ("wheel", "install")):
            folder = word
    return case.in_the_tree(call.path(folder))


def _of_python(case: Case, call: Call, tree: Tree, folder: str) -> Iterator[Finding]:
    file = posixpath.join(folder, "pyproject.toml")
    runs_setup = any(word.endswith("setup.py") for word in call.argv)
    text = None if runs_setup else tree.text(file)
    if text is None:  # From Python 3.12, setuptools also supplies distutils.
        file = posixpath.join(folder, "setup.py")
        if not re.search(r"\b(setuptools|distutils)\b", tree.text(file) or ""):
            return
    listed = python_needs(text)
    if listed is None:
        yield unchecked(f"the [build-system] of {file} cannot be read")
        return
    # `build` refuses to start without every one. Otherwise only the backend is sure to be used.
    words = " ".join(map(shown, call.argv))
    checks_them = not re.search(r"\bpip3?\b|--skip-dependency-check| -[wsn]*x", words)
    names, installed = wheel.names_of(case), case.installed_for_the_build
    for pypi, need in wheel.required(listed, case).items():
        if not (pypi and need.is_sure and names.package(pypi)):
            continue
        if names.holders(pypi, installed):
            continue
        others = case.unknown_dependencies.difference(case.traits.bring_nothing)
        knows_every_name = case.trace.is_complete and case.build.has_known_dependencies
        is_never_brought = pypi in case.traits.build_backends and knows_every_name
        is_named_right = pypi in names.stated or case.repositories.has(names.package(pypi))
        yield case.lacks(
            names.package(pypi),
            f"{file} needs {pypi} to build",
            str(call.origin),
            is_sure=is_named_right and (checks_them or _is_the_backend(pypi, text)),
            may_be_brought=bool(others) and not is_never_brought,
        )


def _is_the_backend(pypi: str, pyproject: str | None) -> bool:
    found = re.search(r"""(?m)^build-backend\s*=\s*["'](\w+)""", pyproject or "")
    return pypi.startswith(canonicalize_name(found[1] if found else "setuptools"))


def _native_needs(case: Case, call: Call, tree: Tree) -> Iterator[Need]:
    words = call.argv[1:]
    if call.program == "cmake" and not {"--build", "--install", "-E", "-P"}.intersection(words):
        options = dict(_DEFINITION.findall(" ".join(map(shown, words))))
        reader: Callable[[Read, str], Iterator[Need]] = partial(cmake_needs, options=options)
        file = "CMakeLists.txt"
        given = [word.removeprefix("-S") for word in words if word.startswith("-S") and word[2:]]
        given += [word for before, word in pairwise(words) if before == "-S"]
    elif call.program in ("meson", "arch-meson") and not _MESON_AFTERWARDS.intersection(words[:1]):
        reader, file, given = meson_needs, "meson.build", []
    else:
        return
    operands = [word for word in words if not word.startswith("-") and word != "setup"]
    for word in given or [*operands, "."]:
        folder = case.in_the_tree(call.path(word))
        if folder is not None and tree.has(posixpath.join(folder, file)):
            yield from reader(tree.text, folder)
            return


def _of_a_native_build(case: Case, call: Call, tree: Tree, need: Need) -> Iterator[Finding]:
    table = case.traits.tools if need.kind == "program" else case.traits.libraries
    packages = table.get(need.name.lower(), "").split()
    if not packages and need.kind != "program":
        if _is_named_among(need.name, case.installed_for_the_build):
            return
        packages = case.repositories.owners_of(_files_of(need))
    if packages and case.has_for_the_build(packages):
        return
    if need.reach == "maybe":
        yield unchecked(f"{need.file} requires further packages on conditions that are not known")
        return
    if not packages:
        if need.kind != "program":
            yield unchecked(f"{need.file} requires {need.name}, whose package is not known")
        return
    has_own_way = any(_POINTS_ELSEWHERE.search(word) for word in (*call.words, *call.env))
    if need.kind == "cmake":  # A module of the project's own may find it anywhere, or fetch it.
        has_own_way |= bool(tree.paths(lambda path: path.endswith(f"/Find{need.name}.cmake")))
    yield case.lacks(
        packages[0],
        f"{need.file} requires {need.name}",
        str(call.origin),
        is_sure=need.reach == "always" and not has_own_way,
        may_be_brought=bool(case.unknown_dependencies.difference(case.traits.bring_nothing)),
    )


def _is_named_among(name: str, packages: set[str]) -> bool:
    def stem(text: str) -> str:
        return re.sub(r"^lib|[^a-z]", "", text.lower())

    return stem(name) in map(stem, packages)


def _files_of(need: Need) -> list[str]:
    """The names of the files by which a package offers it."""
    of_cmake = [f"{need.name}Config.cmake", f"{need.name.lower()}-config.cmake"]
    of_pkg_config = [f"{need.name}.pc"]
    return {"cmake": of_cmake, "pkg-config": of_pkg_config}.get(need.kind, of_pkg_config + of_cmake)
