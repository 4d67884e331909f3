"""The tree must be the project's own, and whole."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.checks.tree import Tree
from pkggen.trace.model import Trace

NAME = "submodule"
_SUBMODULE = re.compile(r"""(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*?)/?"?[ \t\r]*$""")


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if "submodule" in case.code:
        return
    for path in _SUBMODULE.findall(tree.text(".gitmodules") or ""):
        if not (tree.holds(path) or path in case.code):
            message = f".gitmodules names {path}, which the source leaves empty"
            fix = "if the build needs it, add it to the sources, and move it there before the build"
            yield Finding("warning", path, message, fix, origin=case.origin_of("source"))


def wrong_tree(trace: Trace, tree: Tree | None) -> Finding | None:
    """In another project's tree, every other finding would only mislead."""
    for expected in trace.expects:
        if tree and not tree.holds(expected.text):
            message = f"the tree has no {expected.text}, so it is not {trace.recipe}'s"
            fix, origin = f"name a tree of {trace.recipe}", str(expected.origin)
            return Finding("error", expected.text, message, fix, check="source", origin=origin)
    return None
