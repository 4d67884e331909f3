"""Bash must be able to parse each script, and no `export` may have lost its variable."""

import posixpath
import re
from collections.abc import Iterator

from pkggen.bash.complaints import ADVICE, complaint_about
from pkggen.bash.script import Script
from pkggen.bash.syntax import ASSIGNMENT
from pkggen.bash.tokens import tokens
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked

NAME = "syntax"
_ENDS_WITH_EXPORT = re.compile(r"(?m)\bexport[ \t]*$")


def check(case: Case) -> Iterator[Finding]:
    if not case.trace.is_complete:
        yield unchecked("what `source` or `eval` declares was not read")
    for script in case.build.scripts:
        yield from _bare_exports(script)
        yield from unreadable(script)


def unreadable(script: Script) -> Iterator[Finding]:
    name = script.name.removeprefix("bundled ")
    is_pkgbuild = posixpath.basename(name) == "PKGBUILD"
    if not (complaint := complaint_about(script.text, extglob=not is_pkgbuild)):
        return
    fix = ADVICE
    if not complaint_about(script.text):
        fix = "makepkg reads the file with extglob off, so put `shopt -s extglob` at its top"
    message, origin = f"bash cannot read it: {complaint.text}", str(script.origin(complaint.line))
    subject = "PKGBUILD" if is_pkgbuild else name
    yield Finding("error", subject, message, fix, check=NAME, origin=origin)


def _bare_exports(script: Script) -> Iterator[Finding]:
    """An editor that wraps long lines leaves this."""
    if not _ENDS_WITH_EXPORT.search(script.code):
        return
    code = [token for token in tokens(script.text) if token.kind != "comment"]
    for word, end, below in zip(code, code[1:], code[2:], strict=False):
        assignment = ASSIGNMENT.match(below.text)
        if (word.text, end.text) == ("export", "\n") and assignment:
            name, origin = assignment[1], str(script.origin(below.line))
            message = f"{name} is not exported: `export` ends the line above"
            yield Finding("warning", name, message, "join them", check="variable", origin=origin)
