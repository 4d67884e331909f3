"""The tree must be the project's own, and whole."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result
from pkggen.checks.tree import Tree

NAME = "submodule"
_SUBMODULE = re.compile(r"""(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*?)/?"?[ \t\r]*$""")


def check(case: Case, tree: Tree) -> Iterator[Result]:
    if case.steps_name("submodule"):
        return
    for path in _SUBMODULE.findall(tree.text(".gitmodules") or ""):
        if not (tree.holds(path) or case.steps_name(path)):
            message = f".gitmodules names {path}, which the source leaves empty"
            fix = "if the build needs it, add it to `sources`, and move it there in a step"
            yield Finding("submodule", "warning", path, case.plan.source.origin, message, fix)


def wrong_tree(case: Case, tree: Tree) -> Finding | None:
    """In another project's tree, every other finding would only mislead."""
    for expected in case.traits.expects(case.plan):
        if not tree.holds(expected.text):
            message = f"the tree has no {expected.text}, so it is not {case.plan.recipe}'s"
            fix = f"name a tree of {case.plan.recipe}"
            return Finding("source", "error", expected.text, str(expected.origin), message, fix)
    return None
