"""The recipe's Bazel, against the one that .bazelversion asks for."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding, Result, Severity, Unchecked
from pkggen.checks.remedy import TakeBazel
from pkggen.checks.tree import Tree

NAME = "bazel-version"


def check(case: Case, tree: Tree) -> Iterator[Result]:
    version = case.variant.bazel_version
    if not version:
        return
    words = code(tree.text(".bazelversion") or "").split()
    # Bazelisk also takes FORK/VERSION, 6.x and 6.*.
    asked = words[0].rpartition("/")[2] if words else ""
    if not (re.match(r"\d+\b", asked) and re.match(r"\d+\b", version)):
        yield Unchecked(NAME, f"Bazel {version}: no .bazelversion gives a version to compare")
        return
    if version == asked or (asked[-1] in "x*" and version.startswith(asked[:-1])):
        return
    same_major = version.partition(".")[0] == asked.partition(".")[0]
    severity: Severity = "warning" if same_major else "error"
    if case.plan.is_read:
        what, fix = "the Bazel in `source`", f"download Bazel {asked}"
    else:
        what, fix = "bazel.version", f'set bazel.version = "{asked}"'
        fix += ", then run `pkggen bump` to pin it" if case.plan.bazel else ""
    message = f"{what} is {version}, and the tree's .bazelversion asks for {asked}"
    origin = case.variant.origins.of("bazel.version")
    remedy = TakeBazel(asked, origin) if origin and asked[-1] not in "x*" else None
    yield Finding("bazel-version", severity, asked, str(origin), message, fix, remedy=remedy)
