"""A package is for other machines too, so it must not be compiled for this one's CPU."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from pkggen.bash.calls import Call
from pkggen.bash.values import shown
from pkggen.checks.bazel_configs import asked_for
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.checks.readers.bazelrc import read_rc
from pkggen.checks.readers.build_systems import MAKEFILES
from pkggen.checks.tree import Tree
from pkggen.plan.origin import Origin
from pkggen.trace import usage

NAME = "native"
_NATIVE = re.compile(r"(?:-march|-mcpu|target-cpu)=native\b")
# A command or an expansion that searches for the flag is there to take it out.
_SEARCHERS = ("sed", "perl", "find", "xargs")
_SETTING = re.compile(r"(\w+) *[:+]?=")  # and not ?=, which the environment overrides
_REPLACEMENT = re.compile(r"\$\{\w+/[^}]*\}")


def check(case: Case, tree: Tree | None) -> Iterator[Finding]:
    if case.traits.makes_wheels:  # A script's wheels are for whoever runs it.
        return
    for origin, user, text in _texts(case, tree):
        if found := _NATIVE.search(_REPLACEMENT.sub("", shown(text))):
            message = f"{user} {found[0]}, so the package may crash on any other CPU"
            fix = "name the oldest CPU that it is for, or waive this if nobody else installs it"
            yield Finding("warning", found[0], message, fix, origin=str(origin))


def _texts(case: Case, tree: Tree | None) -> Iterator[tuple[Origin, str, str]]:
    """Each text that may reach the compiler, after where it was set and what holds it."""
    for export in case.build.exports:
        yield export.origin, f"{export.name} has", export.value
    for flag in case.bazel.flags:
        yield flag.origin, "Bazel is given", flag.text
    for call in case.commands:
        is_idle = usage.only_reads(call) and not call.written
        if not (is_idle or call.program in _SEARCHERS or usage.is_bazel_build(call)):
            yield call.origin, "a command has", " ".join(call.words)
            if tree and call.program == "make":
                yield from _of_the_makefile(case, call, tree)
    if tree and (asked := list(asked_for(case))):
        rc = read_rc(tree.text)
        for _, entry, name in asked:
            options = [option for used in rc.uses(name) for option in rc.configs.get(used, ())]
            yield entry.origin, f"--config={name} has", " ".join(options)


def _of_the_makefile(case: Case, call: Call, tree: Tree) -> Iterator[tuple[Origin, str, str]]:
    """Its lines under no condition, less those that the command or the environment overrides."""
    below = [word for before, word in pairwise(call.argv) if before == "-C"]
    folder = case.in_the_tree(call.path(below[0] if below else "."))
    if folder is None or call.phase != "build" or "-f" in call.argv:
        return
    given = {word.partition("=")[0] for word in call.argv if "=" in word}
    files = [posixpath.join(folder, name) for name in MAKEFILES]
    for file in [file for file in files if tree.has(file)][:1]:
        depth = 0
        for line in re.sub(r"#.*", "", tree.text(file) or "").split("\n"):
            if re.match(r" *ifn?(eq|def)\b", line):
                depth += 1
            elif re.match(r" *endif\b", line):
                depth -= 1
            elif not depth and (set_here := _SETTING.match(line)) and set_here[1] not in given:
                yield call.origin, f"{file} has", line
