"""The wheel script must know each of its flags. One that it does not know may do silent harm."""

import re
from collections.abc import Iterator

from pkggen.checks.advice import quoted
from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.tree import Tree
from pkggen.plan.actions import WheelScript

NAME = "wheel-flag"
# Quoted on its own, compared with, or a pattern of `case`. A mention in the usage is none.
_FLAG = r"--\w[\w-]*"
_TAKEN = re.compile(rf"""["']({_FLAG})(?:=\*?)?["']|= ({_FLAG}) |({_FLAG})(?:=\*)? *[|)]""")


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    wheel = case.build.wheel
    if not isinstance(wheel, WheelScript):
        return
    flags = [flag for flag in wheel.flags if flag.text.startswith("--")]
    if not flags:
        return
    file = source_of(wheel, tree)
    script = code(tree.text(file) or "")
    taken = {"".join(groups) for groups in _TAKEN.findall(script)}
    taken.discard("--help")
    for entry in flags:
        flag, equals, value = entry.text.partition("=")
        if not taken:
            yield unchecked(f"{flag}: the tree does not show which flags {file} takes")
        elif flag not in taken:
            message = f"{file} has no {flag}\nit takes {', '.join(sorted(taken))}"
            fix = (
                f"use one of those, or {case.advice.drop(entry.origin, 'wheel.flags', entry.text)}"
            )
            yield Finding("error", flag, message, fix, origin=str(entry.origin))
        elif equals and _wants_two_words(script, flag):
            message = f"{file} takes {flag} and its value as two words"
            fix = f"write {quoted(flag)}, {quoted(value)}"
            yield Finding("error", flag, message, fix, origin=str(entry.origin))


def source_of(wheel: WheelScript, tree: Tree) -> str:
    """Bazel names a script's program after its source."""
    stem = wheel.script.removeprefix("bazel-bin/")
    return next(filter(tree.has, (stem, f"{stem}.sh", f"{stem}.py")), stem)


def _wants_two_words(script: str, flag: str) -> bool:
    """Whether a shell script compares whole words with the flag, and cuts none at its =."""
    is_compared = re.search(
        rf"""(?:= +["']?{re.escape(flag)}["']? +\]|{re.escape(flag)} *[|)])""", script
    )
    return bool(is_compared) and not re.search(rf"{re.escape(flag)}=|getopt|\*=|=\*", script)
