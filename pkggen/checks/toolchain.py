"""A compiler or JDK that the build names must come from one of its build dependencies."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from pkggen.checks.case import Case, code, has_any
from pkggen.checks.finding import Finding, Result
from pkggen.checks.remedy import AddPackage

_WORD = r"[\w./+-]+"
# In a step: a command, or what a variable is set to. `command -v clang` is neither.
_CALLED = re.compile(rf"""(?m)(?:^[ \t]*|\$\(|[;|&] +|\w=)["']?({_WORD})""")
# bash goes on if a program fails inside one of these.
_MAY_FAIL = re.compile(r"""(?m)^([ \t]*(?:export|local) +\w+=)"?\$\(.*""")


def check(case: Case) -> Iterator[Result]:
    have = {name for relation in case.makedepends for name in relation.names}
    for origin, user, word in _words(case):
        packages = _packages(case, word)
        if packages and not has_any(have, packages):
            message = f"{user} {word}, and makedepends lacks {packages[0]}"
            fix = case.add("makedepends", packages[0])
            remedy = AddPackage("makedepends", packages[0])
            yield Finding("toolchain", "error", packages[0], origin, message, fix, remedy=remedy)


def _words(case: Case) -> Iterator[tuple[str, str, str]]:
    """Each word that may name a program, after where it was set and what uses it."""
    exports = (e for e in case.run.exports if e.name not in case.keys.variables.unused)
    values = [(export.origin, export.name, export.value) for export in exports]
    values += [
        (flag.origin, "a flag" if case.plan.is_read else "bazel.flags", flag.text)
        for flag in case.run.stated_bazel.flags
    ]
    for origin, key, text in values:
        # In --config=clang or --define=compiler=clang it is only a name.
        if not text.startswith(("--config", "--define")):
            for word in re.findall(rf"-fuse-ld=\w+|{_WORD}", text):
                yield str(origin), f"{key} names", word
    for step in case.steps:
        for word in _CALLED.findall(_MAY_FAIL.sub(r"\1", code(step.text))):
            yield str(step.origin), f"{step.file} uses", word
    if bazel := case.plan.bazel:
        yield bazel.origin, "a JDK is needed to run", bazel.name


def _packages(case: Case, word: str) -> list[str]:
    program = word.removeprefix("/usr/bin/")
    for glob, package in reversed(case.keys.compilers.items()):
        if fnmatchcase(word, glob) or fnmatchcase(program, glob):
            return package.split()
    for pattern, packages in case.traits.compilers.items():
        if match := re.fullmatch(pattern, program):
            return match.expand(packages).split()
    return []
