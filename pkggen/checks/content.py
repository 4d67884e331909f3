"""The edited tree must have, or lack, the texts that the recipe states."""

from collections.abc import Iterator

from pkggen.checks.advice import quoted
from pkggen.checks.case import Case, code
from pkggen.checks.finding import Finding
from pkggen.checks.tree import Tree
from pkggen.errors import nearest
from pkggen.plan.check import Content

NAME = "content"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    for rule in case.keys.must_have:
        text, lines = _text(case, rule), _lines(tree, rule)
        if not any(text in line for line in lines):
            message = f"{rule.file} lacks {text}"
            if near := nearest(text, set(lines), 0.7):
                message += f", and has {near}"
            yield _finding(case, "must_have", rule, message, "name a source that has it")
    for rule in case.keys.must_lack:
        text = _text(case, rule)
        for number, line in enumerate(_lines(tree, rule), 1):
            if text in line:
                message = f"{rule.file}, line {number}, has {text}"
                fix = f"take it out with an entry of `edits` for {quoted(rule.file)}"
                yield _finding(case, "must_lack", rule, message, fix)
                break


def _text(case: Case, rule: Content) -> str:
    return rule.text.replace("{version}", str(case.trace.version))


def _lines(tree: Tree, rule: Content) -> list[str]:
    """A comment's line is empty, and a file that is not there has no lines."""
    return [line.strip() for line in code(tree.text(rule.file) or "").split("\n")]


def _finding(case: Case, key: str, rule: Content, message: str, fix: str) -> Finding:
    origin = case.origin_of(f"check.{key}")
    message = f"{message}\n{rule.why}"
    return Finding("error", rule.file, message, rule.fix or fix, origin=origin)
