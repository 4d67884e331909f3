"""A compiler or JDK that the build names must come from one of its build dependencies."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from pkggen.bash.values import is_known
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.trace import arguments, usage

NAME = "toolchain"
_WORD = re.compile(r"-fuse-ld=\w+|[\w./+-]+")
# Under another name, a word like clang may be a project, a config or a folder.
_NAMES_A_PROGRAM = re.compile(r"(?i)(^|[-_=])(cc|cxx|cpp|fc|ld|as|ar|ccbin)$|compiler|linker")


class _Use(NamedTuple):
    word: str  # It may name a program.
    user: str  # It begins a sentence that the word ends.
    origin: str


def check(case: Case) -> Iterator[Finding]:
    for word, user, origin in _uses(case):
        packages = _packages(case, word)
        if packages and not case.has_for_the_build(packages, "check"):
            yield case.lacks(packages[0], f"{user} {word}", origin)


def _uses(case: Case) -> Iterator[_Use]:
    for export in case.build.exports:
        if export.name not in case.keys.variables.unused:
            for word in _programs_in(f"{export.name}={export.value}"):
                yield _Use(word, f"{export.name} names", str(export.origin))
    for flag in case.bazel.flags:
        # In --config=clang or --define=compiler=clang it is only a name.
        if not flag.text.startswith(("--config", "--define")):
            for word in _programs_in(flag.text):
                yield _Use(word, "a flag of Bazel's names", str(flag.origin))
    for call in case.commands:
        if call.is_optional or call.conditions or usage.is_message((call,)):
            continue
        words = [call.program]
        if not (usage.only_reads(call) or usage.is_bazel(call) or arguments.files_named(call)):
            settings = [word for word in (*call.assignments, *call.argv[1:]) if "=" in word]
            words += [word for setting in settings for word in _programs_in(setting)]
        for word in words:
            yield _Use(word, f"{posixpath.basename(call.script.name)} uses", str(call.origin))
    if bazel := case.trace.bazel:
        yield _Use(bazel.name, "a JDK is needed to run", bazel.origin)


def _programs_in(setting: str) -> list[str]:
    """For a text like NAME=VALUE or --option=NAME=VALUE."""
    if not is_known(setting.partition("=")[0]):
        return []
    name = setting.rpartition("=")[0]
    words = _WORD.findall(setting)
    if _NAMES_A_PROGRAM.search(name):
        return words
    return [word for word in words if word.startswith(("/", "-fuse-ld="))]


def _packages(case: Case, word: str) -> list[str]:
    program = word.removeprefix("/usr/bin/")
    for glob, package in reversed(case.keys.compilers.items()):
        if fnmatchcase(word, glob) or fnmatchcase(program, glob):
            return package.split()
    for pattern, packages in case.traits.compilers.items():
        if match := re.fullmatch(pattern, program):
            return match.expand(packages).split()
    return []
