"""The .SRCINFO that `makepkg --printsrcinfo` would print, worked out without running anything."""

import re
from collections.abc import Iterator, Sequence

from pkggen.bash import syntax
from pkggen.bash.parser import parse
from pkggen.bash.script import Script
from pkggen.bash.syntax import Statement, body_of
from pkggen.bash.tracer import TooInvolved, Tracer
from pkggen.bash.values import is_literal
from pkggen.pkgbuild.fields import SUMS
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.handwritten import Handwritten, not_known

# Each in makepkg's order.
_SUMS = tuple(f"{kind}sums" for kind in SUMS)
_RELATIONS = ("depends", "optdepends", "provides", "conflicts", "replaces")
_TEXTS = ("pkgdesc", "pkgver", "pkgrel", "epoch", "url", "install", "changelog")
_OF_THE_BASE = (
    *(*_TEXTS, "arch", "groups", "license", "checkdepends", "makedepends", *_RELATIONS),
    *("noextract", "options", "backup", "source", "validpgpkeys", *_SUMS),
)
_OF_A_PACKAGE = (
    *("pkgdesc", "url", "install", "changelog", "arch", "groups", "license", "checkdepends"),
    *(*_RELATIONS, "options", "backup"),
)
_OF_A_MACHINE = (
    *("source", "provides", "conflicts", "depends", "replaces", "optdepends", "makedepends"),
    *("checkdepends", *_SUMS),
)


def srcinfo_of(handwritten: Handwritten) -> bytes:
    handwritten.require_known()
    pkgbuild, base = handwritten.pkgbuild, handwritten.info.base
    lines = [f"pkgbase = {handwritten.info.one('pkgbase')}"]
    for key in (*_OF_THE_BASE, *_for_machines(base.get("arch", ()))):
        values = base.get(key, ())
        if key in _TEXTS:
            values = [value for value in values[:1] if value]
        lines += _lines(key, values)
    for name in base["pkgname"]:
        lines += ["", f"pkgname = {name}"]
        arch = _overridden(pkgbuild, name, "arch") or base.get("arch", ())
        for key in (*_OF_A_PACKAGE, *_for_machines(arch)):
            lines += _lines(key, _overridden(pkgbuild, name, key))
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def _for_machines(arch: Sequence[str]) -> list[str]:
    return [f"{key}_{machine}" for machine in arch if machine != "any" for key in _OF_A_MACHINE]


def _lines(key: str, values: Sequence[str]) -> list[str]:
    spaced = [re.sub(r"\s+", " ", value, flags=re.ASCII).strip(" ") for value in values]
    return [f"\t{key} = {value}" for value in spaced]


def _overridden(pkgbuild: Pkgbuild, package: str, key: str) -> Sequence[str]:
    """The package's own value, if it has one. An empty list is printed as one empty value.

    makepkg does not run the function. It picks out each line that starts by assigning the key,
    whatever branch that stands in, and runs those with another name on their left.
    """
    function = pkgbuild.functions.get(f"package_{package}") or pkgbuild.functions.get("package")
    if not (function and key in function.text):
        return ()
    assigning = re.compile(rf"{re.escape(key)}\+?=" + (r"(?!\()" if key in _TEXTS else r"\("))
    statements = [each for each in _statements(function.node) if assigning.match(each.text)]
    if statements and statements[-1].text == f"{key}=" and statements[-1] is body_of(function)[-1]:
        statements.pop()  # makepkg's pattern wants something after the =, if only a semicolon.
    if not statements:
        return ()
    tracer = Tracer(pkgbuild.top.copy())
    tracer.shell.set("pkgname", [package])
    tracer.shell.set("outvalue", pkgbuild.written.base.get(key, ()))
    for statement in statements:
        unknown = not_known(str(pkgbuild.script.origin(statement.line)), f"{key} of {package}")
        try:
            tracer.follow(parse(Script("", "outvalue" + statement.text.removeprefix(key))))
        except TooInvolved:
            raise unknown from None
        if not is_literal(*tracer.shell.variables["outvalue"]):
            raise unknown
    return tracer.shell.variables["outvalue"] or [""]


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
