"""Each variable must be an array or a text as makepkg wants it, and stand where it may."""

import re
from collections.abc import Iterator, Sequence

from pkggen.bash.syntax import Statement
from pkggen.bash.tokens import tokens
from pkggen.bash.values import is_known
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.lint.refusal import Refusal
from pkggen.pkgbuild.lint.schema import ARRAYS, BY_MACHINE, BY_PACKAGE, TEXTS
from pkggen.pkgbuild.overrides import assigning, function_of
from pkggen.plan.origin import Origin

_ASSIGNED = re.compile(r"\b(\w+)\+?=")
_IN_A_HEREDOC = re.compile(r"(?m)^[ \t]* (\w+)\+?=(.)")


def refusals(pkgbuild: Pkgbuild) -> Iterator[Refusal]:
    shell, machines = pkgbuild.sourced, pkgbuild.written.base.get("arch", ())
    for name, value in shell.variables.items():
        is_array = name in shell.arrays
        if (value or is_array) and is_known(*value):
            yield from _of_a_variable(name, is_array, machines, pkgbuild.origin_of(name))
    if "source" in shell.sparse:
        origin = pkgbuild.origin_of("source")
        yield Refusal("source", "source has a gap", "add to it with source+=(...)", origin)
    functions = (function_of(pkgbuild, name) for name in pkgbuild.written.all("pkgname"))
    for function in {each.line: each for each in functions if each}.values():
        for name, is_array, line in _assignments(function):
            origin = pkgbuild.script.origin(line)
            yield from _of_a_variable(name, is_array, machines, origin, is_a_package_s=True)


def _assignments(function: Statement) -> Iterator[tuple[str, bool, int]]:
    """Each name, whether it is given an array, and the line."""
    for name in dict.fromkeys(_ASSIGNED.findall(function.text)):
        if name.partition("_")[0] in (*ARRAYS, *TEXTS):
            for as_array in (True, False):
                for statement in assigning(function, name, as_array=as_array):
                    yield name, as_array, statement.line
    if "<<" not in function.text:
        return
    # makepkg searches the function's lines, and cannot tell a here-document's from the others.
    for token in tokens(function.text):
        if token.kind == "heredoc":
            for found in _IN_A_HEREDOC.finditer(token.text):
                above = function.text.count("\n", 0, token.start + found.start())
                yield found[1], found[2] == "(", function.line + above


def _of_a_variable(
    name: str, is_array: bool, machines: Sequence[str], origin: Origin, is_a_package_s: bool = False
) -> Iterator[Refusal]:
    key, _, machine = name.partition("_")
    if key not in (*ARRAYS, *TEXTS) or (name != key and machine not in machines):
        return
    rename = "if it is a variable of your own, give it another name"
    if machine == "any" and key in BY_MACHINE:
        yield Refusal(name, f'{name} is for "any", which is not a machine', f"use {key}", origin)
    elif machine and key not in BY_MACHINE:
        yield Refusal(name, f"{key} cannot differ by machine", f"use {key}", origin)
    elif is_a_package_s and key not in BY_PACKAGE:
        message = f"{name} cannot be set in a package's function"
        yield Refusal(name, message, f"move it to the top; {rename}", origin)
    elif key in ARRAYS and not is_array:
        yield Refusal(name, f"{name} must be an array", f"write {name}=(...); {rename}", origin)
    elif key in TEXTS and is_array:
        yield Refusal(name, f"{name} must not be an array", "take its brackets away", origin)
