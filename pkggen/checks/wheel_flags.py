"""The wheel script must know each of its flags. One that it does not know may do silent harm."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.tree import Tree
from pkggen.plan.actions import WheelScript

NAME = "wheel-flag"
# Quoted on its own, compared with, or a pattern of `case`. A mention in the usage is none.
_FLAG = r"--\w[\w-]*"
_TAKEN = re.compile(rf"""["']({_FLAG})(?:=\*?)?["']|= ({_FLAG}) |({_FLAG})(?:=\*)? *[|)]""")


def check(case: Case, tree: Tree) -> Iterator[Result]:
    wheel = next((action for action in case.run.actions if isinstance(action, WheelScript)), None)
    flags = [flag for flag in wheel.flags if flag.text.startswith("--")] if wheel else []
    if not (wheel and flags):
        return
    # Bazel names a script's program after its source.
    stem = wheel.script.removeprefix("bazel-bin/")
    file = next(filter(tree.has, (stem, f"{stem}.sh", f"{stem}.py")), stem)
    taken = {"".join(groups) for groups in _TAKEN.findall(code(tree.text(file) or ""))}
    taken.discard("--help")
    for entry in flags:
        flag = entry.text.partition("=")[0]
        if not taken:
            yield Unchecked(NAME, f"{flag}: the tree does not show which flags {stem} takes")
        elif flag not in taken:
            message = f"{file} has no {flag}\nit takes {', '.join(sorted(taken))}"
            fix = f"use one of those, or {case.drop(entry.origin, 'wheel.flags', entry.text)}"
            yield Finding("wheel-flag", "error", flag, str(entry.origin), message, fix)
