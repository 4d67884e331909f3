"""The assignments that makepkg picks out of a package's function, for its lint and for .SRCINFO.

makepkg does not run the function. It takes each line that starts by assigning the key, whatever
branch that stands in, and runs those with another name on their left.
"""

import re
from collections.abc import Iterator, Sequence

from pkggen.bash import syntax
from pkggen.bash.parser import parse
from pkggen.bash.script import Script
from pkggen.bash.shell import Shell, Value
from pkggen.bash.syntax import Statement, body_of
from pkggen.bash.tracer import TooInvolved, Tracer
from pkggen.bash.values import computed
from pkggen.pkgbuild.following import Pkgbuild


def function_of(pkgbuild: Pkgbuild, package: str) -> Statement | None:
    return pkgbuild.functions.get(f"package_{package}") or pkgbuild.functions.get("package")


def assigning(function: Statement | None, key: str, *, as_array: bool) -> list[Statement]:
    if not (function and key in function.text):
        return []
    start = re.compile(rf"{re.escape(key)}\+?=" + (r"\(" if as_array else r"(?!\()"))
    found = [each for each in _statements(function.node) if start.match(each.text)]
    if found and found[-1].text == f"{key}=" and found[-1] is body_of(function)[-1]:
        found.pop()  # makepkg's pattern wants something after the =, if only a semicolon.
    return found


def value_after(statements: Sequence[Statement], key: str, shell: Shell, first: Value) -> Value:
    """What the statements make of the key's `first` value."""
    tracer = Tracer(shell.copy())
    tracer.shell.set("outvalue", first)
    for statement in statements:
        try:
            tracer.follow(parse(Script("", "outvalue" + statement.text.removeprefix(key))))
        except TooInvolved:
            return (computed(f"${key}"),)
    return tracer.shell.variables["outvalue"]


def _statements(node: syntax.Node) -> Iterator[Statement]:
    """Those with which `declare -f` starts a line."""
    match node:
        case syntax.Group():
            for statement in node.body:
                yield statement
                yield from _statements(statement.node)
        case syntax.If():
            yield from _statements(node.then)
            yield from _statements(node.otherwise)
        case syntax.Case():
            for _, body in node.branches:
                yield from _statements(body)
        case syntax.AndOr():
            yield from _statements(node.left.node)
            yield from _statements(node.right.node)
        case syntax.Subshell():  # Its first statement shares a line with the bracket.
            yield from _statements(syntax.Group(node.body.body[1:]))
        case syntax.Function() | syntax.For() | syntax.While() | syntax.Redirected():
            yield from _statements(node.body)
