"""A package is for other machines too, so it must not be compiled for this one's CPU."""

import re
from collections.abc import Iterator

from pkggen.checks.bazel_configs import asked_for
from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding, Result
from pkggen.checks.readers.bazelrc import read_rc
from pkggen.checks.tree import Tree
from pkggen.plan.origin import Origin

NAME = "native"
_NATIVE = re.compile(r"(?:-march|-mcpu|target-cpu)=native\b")
# A command that searches for the flag is there to take it out.
_TAKES_IT_OUT = re.compile(r"(?m)^.*(?:\b(?:sed|grep|perl)\b|\$\{\w+/).*")


def check(case: Case, tree: Tree | None) -> Iterator[Result]:
    if case.traits.makes_wheels:  # A script's wheels are for whoever runs it.
        return
    for origin, user, text in _texts(case, tree):
        if found := _NATIVE.search(text):
            message = f"{user} {found[0]}, so the package may crash on any other CPU"
            fix = "name the oldest CPU that it is for, or waive this if nobody else installs it"
            yield Finding("native", "warning", found[0], str(origin), message, fix)


def _texts(case: Case, tree: Tree | None) -> Iterator[tuple[Origin, str, str]]:
    """Each text that may reach the compiler, after where it was set and what holds it."""
    for export in case.run.exports:
        yield export.origin, f"{export.name} has", export.value
    for flag in case.run.stated_bazel.flags:
        yield flag.origin, "Bazel is given", flag.text
    for step in case.run.steps:
        user = "a command has" if case.plan.is_read else f"{step.file} has"
        yield step.origin, user, _TAKES_IT_OUT.sub("", code(step.text))
    if tree and (asked := list(asked_for(case))):
        rc = read_rc(tree.text)
        for _, entry, name in asked:
            options = (option for used in rc.uses(name) for option in rc.configs.get(used, ()))
            yield entry.origin, f"--config={name} has", " ".join(options)
