"""The Python that builds the package must be one that the tree takes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from pkggen.checks import wheel
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Severity
from pkggen.checks.tree import Tree

NAME = "python"
_SERIES = re.compile(r"3\.\d{1,3}\b")
_PACKAGE = re.compile(r"python3(\d{1,2})")  # as the AUR names its older Pythons


@dataclass(frozen=True)
class _Python:
    version: str  # like 3.13
    chosen_by: str  # This begins a sentence that the version ends.
    origin: str


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if not (python := _python(case)):
        return
    projects = wheel.projects(case, tree)
    if taken := _with_a_file(case, tree):
        if python.version not in taken:
            yield _finding(python, "error", f"the tree takes only {', '.join(taken)}")
        return
    for project in projects:
        with suppress(InvalidSpecifier):
            # A bound may name a late release of the series, as >=3.9.2 does.
            allowed = SpecifierSet(project.pythons)
            if not any(allowed.contains(f"{python.version}.{micro}") for micro in (0, 99)):
                yield _finding(python, "error", f"{project.file} requires {project.pythons}")
                return
    # Many projects let their classifiers go stale, so only those of the recipe's own file count.
    if not case.keys.requirements.files:
        return
    for project in projects:
        if project.classified and python.version not in project.classified:
            named = ", ".join(project.classified)
            yield _finding(python, "warning", f"{project.file} names only {named}")


def _finding(python: _Python, severity: Severity, reason: str) -> Finding:
    message = f"{python.chosen_by} {python.version}, and {reason}"
    fix = (
        f"build with one of those Pythons, move to a release that takes {python.version}, or patch"
    )
    return Finding(severity, python.version, message, f"{fix} this one", origin=python.origin)


def _with_a_file(case: Case, tree: Tree) -> list[str]:
    """The Pythons that have one of `check.python.files`. A command may make more, so then none."""
    minors: set[int] = set()
    for glob in case.keys.python.files:
        start, _, end = glob.partition("*")
        if any(start in str(call) for call in case.commands_before_bazel):
            return []
        pattern = re.compile(rf"{re.escape(start)}(\d{{1,3}}){re.escape(end)}")
        matches = map(pattern.fullmatch, tree.paths(bool))
        minors |= {int(match[1]) for match in matches if match}
    return [f"3.{minor}" for minor in sorted(minors)]


def _python(case: Case) -> _Python | None:
    for export in filter(None, map(case.env.get, case.keys.python.env)):
        if found := _SERIES.search(export.value):
            return _Python(found[0], f"{export.name} chooses Python", str(export.origin))
    if stated := case.trace.python:
        if found := _SERIES.match(stated.text):
            return _Python(found[0], "the recipe chooses Python", str(stated.origin))
        return None
    if case.python:
        return _Python(case.python, "this build would use Python", case.origin_of("source"))
    return _of_the_repositories(case) if case.traits.goes_to_aur else None


def _of_the_repositories(case: Case) -> _Python | None:
    depends = (relation for package in case.build.packages for relation in package.depends)
    relations = [r for r in (*depends, *case.build.makedepends) if r.name.startswith("python")]
    for relation in relations:
        origin = str(relation.origin or case.origin_of("source"))
        if older := _PACKAGE.fullmatch(relation.name):
            return _Python(f"3.{older[1]}", f"{relation.name} is Python", origin)
    if not (relations and case.repositories.are_at_hand):
        return None
    origin = str(relations[0].origin or case.origin_of("source"))
    found = _SERIES.match(case.repositories.version_of("python"))
    return _Python(found[0], "the repositories have Python", origin) if found else None
