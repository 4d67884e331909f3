"""Bash must be able to parse each step, and what a step runs must be in `makedepends`."""

import re
from collections.abc import Iterator

from pkggen.bash.complaints import complaint_about
from pkggen.bash.tokens import tokens
from pkggen.checks.case import Case, code, has_any
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.remedy import AddPackage
from pkggen.errors import PkggenError
from pkggen.plan.actions import Step

_BEFORE_A_COMMAND = {"\n", ";", "&&", "||", "|", "&", "(", "{", "!", "if", "then", "elif", "else"}
_BEFORE_A_COMMAND |= {"while", "until", "do", "time", "exec", "xargs", "-exec"}
_ASSIGNMENT = re.compile(r"\w+\+?=")
_SUBSTITUTED = re.compile(r"""^[^']*?\$\(\s*([\w.+-]+)\s""")


def check(case: Case) -> Iterator[Result]:
    try:
        yield from _syntax(case)
    except PkggenError as error:
        yield Unchecked("syntax", error.message)
    yield from _tools(case)


def _syntax(case: Case) -> Iterator[Finding]:
    scripts = [(step.file, step.text, step.origin) for step in case.steps]
    scriptlets = filter(None, (package.scriptlet for package in case.variant.packages))
    scripts += ((file.name, file.content.decode(), file.origin) for file in scriptlets)
    for name, text, origin in scripts:
        if complaint := complaint_about(text):
            message = f"{name}, line {complaint.line}: bash cannot read it: {complaint.text}"
            fix = "correct it; a line at its end means that something is never closed"
            yield Finding("syntax", "error", name, str(origin), message, fix)


def _tools(case: Case) -> Iterator[Finding]:
    for step in case.steps:
        relations = case.makedepends
        if step.phase == "check":
            relations += case.variant.checkdepends
        for program in dict.fromkeys(_programs(step)):
            packages = case.traits.tools.get(program, "").split()
            is_downloaded = program == "bazel" and case.plan.bazel
            if packages and not (is_downloaded or has_any(case.with_indirect(relations), packages)):
                key = "checkdepends" if step.phase == "check" else "makedepends"
                message = f"{step.file} runs {program}, and {key} lacks {packages[0]}"
                fix, remedy = case.add(key, packages[0]), AddPackage(key, packages[0])
                origin = str(step.origin)
                yield Finding("tool", "error", packages[0], origin, message, fix, remedy=remedy)


def _programs(step: Step) -> Iterator[str]:
    """Those that it runs, but not one that it first looks for, or defines as a function."""
    texts = [token.text for token in tokens(step.text) if token.kind in ("word", "operator")]
    optional = re.findall(
        r"\b(?:command -v|type(?: -\w+)?|which|hash) +([\w.+-]+)", code(step.text)
    )
    optional += (
        text
        for text, *brackets in zip(texts, texts[1:], texts[2:], strict=False)
        if brackets == ["(", ")"]
    )
    starts, in_array = True, False
    for before, text, after in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        in_array = (in_array or (text == "(" and before.endswith("="))) and text != ")"
        found = _SUBSTITUTED.findall(text)
        is_pattern = after == ")" or (after == "|" and before == "\n" and "case" in texts)
        if starts and not (in_array or is_pattern):
            found.append(text.removeprefix("/usr/bin/"))
        yield from (program for program in found if program not in optional)
        starts = text in _BEFORE_A_COMMAND or (starts and bool(_ASSIGNMENT.match(text)))
