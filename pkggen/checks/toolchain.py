"""A compiler or JDK that the build names must come from one of its build dependencies."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from pkggen.checks.case import Case, code, entries_like, package_names
from pkggen.checks.finding import Finding, Result

# What a word is, and the packages that would do; the first is the one to suggest.
_PACKAGES = {
    "arch": {
        r"(?:gcc|g\+\+)-(\d+)": r"gcc\1",
        r"clang(?:\+\+)?": "clang",
        r"clang(?:\+\+)?-(\d+)": r"clang\1 clang",
        r"/usr/lib/llvm(\d+)/bin/clang.*": r"clang\1",
        r"-fuse-ld=(lld|mold)": r"\1 \1[0-9]*",
        r"/usr/lib/jvm/java-(\d+)-openjdk.*": r"jdk\1-openjdk",
        r"bazel_nojdk-.*": "java-environment jdk* java-environment* bazel",
    },
    "debian": {
        r"(?:gcc|g\+\+)-(\d+)": r"g++-\1 gcc-\1",
        r"clang(?:\+\+)?": "clang",
        r"clang(?:\+\+)?-(\d+)": r"clang-\1",
        r"/usr/lib/jvm/java-(\d+)-openjdk.*": r"openjdk-\1-jdk openjdk-\1-jdk-* default-jdk*",
    },
}
_WORD = r"[\w./+-]+"
# In a step: a command, or what a variable is set to. `command -v clang` is neither.
_CALLED = re.compile(rf"""(?m)(?:^[ \t]*|\$\(|[;|&] +|\w=)["']?({_WORD})""")


def check(case: Case) -> Iterator[Result]:
    have = _installed(case)
    for origin, user, word in _words(case):
        packages = _packages(case, word)
        if packages and not any(fnmatchcase(name, glob) for name in have for glob in packages):
            message = f"{user} {word}, and makedepends lacks {packages[0]}"
            fix = f'add makedepends = ["{packages[0]}"]'
            yield Finding("toolchain", "error", packages[0], origin, message, fix)


def _installed(case: Case) -> set[str]:
    relations = {entry.value for _, entry in entries_like(case.variant.scope, "makedepends")}
    if case.plan.target == "arch":
        # makepkg installs only the `depends` that all the packages share.
        relations |= set.intersection(*(set(p.scope.keys.depends) for p in case.plan.packages))
    return {name for relation in relations for name in package_names(relation)}


def _words(case: Case) -> Iterator[tuple[str, str, str]]:
    """Each word that may name a program, after where it was set and what uses it."""
    values = [(f"{name} names", entry) for name, entry in case.env.items()]
    values += [("bazel.flags names", entry) for entry in case.entries("bazel.flags")]
    for user, entry in values:
        for word in re.findall(rf"-fuse-ld=\w+|{_WORD}", entry.value):
            # In --config=clang or --define=compiler=clang it is only a name.
            if not entry.value.startswith(("--config", "--define")):
                yield str(entry.origin), user, word
    for key, entries in case.run.scope.entries.items():
        for entry in entries if key.startswith("steps.") else ():
            for step in case.steps:
                if step.path.match(entry.value) and key != "steps.prebuilt":
                    called = _CALLED.findall(code(step.text))
                    yield from ((str(entry.origin), f"{entry.value} uses", w) for w in called)
    if bazel := case.plan.bazel:
        yield bazel.origin, "a JDK is needed to run", bazel.name


def _packages(case: Case, word: str) -> list[str]:
    program = word.removeprefix("/usr/bin/")
    for glob, package in reversed(case.keys.compilers.items()):
        if fnmatchcase(word, glob) or fnmatchcase(program, glob):
            return package.split()
    for pattern, packages in _PACKAGES.get(case.plan.target, {}).items():
        if match := re.fullmatch(pattern, program):
            return match.expand(packages).split()
    return []
