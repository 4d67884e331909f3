"""The build's Bazel, against the one that .bazelversion asks for."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding, Severity, unchecked
from pkggen.checks.remedy import TakeBazel
from pkggen.checks.tree import Tree
from pkggen.plan.origin import Stated

NAME = "bazel-version"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if not (stated := case.build.bazel_version or _of_the_repositories(case)):
        return
    version, asked = stated.text, _asked_for(tree)
    if not (re.match(r"\d+\b", asked) and re.match(r"\d+\b", version)):
        yield unchecked(f"Bazel {version}: no .bazelversion gives a version to compare")
        return
    is_a_range = asked.endswith(("x", "*"))  # Bazelisk takes 6.x and 6.*.
    if version == asked or (is_a_range and version.startswith(asked[:-1])):
        return
    is_same_major = version.partition(".")[0] == asked.partition(".")[0]
    severity: Severity = "warning" if is_same_major else "error"
    what, fix = case.advice.bazel_version(asked, is_downloaded=bool(case.trace.bazel))
    if not case.build.bazel_version:
        what, fix = (
            "the repositories' Bazel",
            f"build with Bazel {asked}, from `source` or Bazelisk",
        )
    message = f"{what} is {version}, and the tree's .bazelversion asks for {asked}"
    remedy = None if is_a_range or not case.build.bazel_version else TakeBazel(asked, stated.origin)
    yield Finding(severity, asked, message, fix, origin=str(stated.origin), remedy=remedy)


def _of_the_repositories(case: Case) -> Stated | None:
    """The version of the package `bazel`, if the build has no other and runs that."""
    if case.trace.bazel or not case.build.bazels or not case.traits.goes_to_aur:
        return None
    relation = next((each for each in case.build.makedepends if each.name == "bazel"), None)
    if not (relation and relation.origin and case.repositories.are_at_hand):
        return None
    version = case.repositories.version_of("bazel")
    return Stated(version, relation.origin) if version else None


def _asked_for(tree: Tree) -> str:
    """A build may remove the file so that any Bazel starts, so it is read as it came."""
    text = tree.text(".bazelversion")
    if text is None:
        text = Tree(tree.store).text(".bazelversion") or ""
    words = code(text).split()
    return words[0].rpartition("/")[2] if words else ""  # Bazelisk also takes FORK/VERSION.
