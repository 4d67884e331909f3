"""The programs that one of upstream's scripts runs on Linux, found without running it.

A program is sure to run if the script's top leads to it through functions, through no condition
but those that ask which system this is, and past nothing that may end the script with success.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pkggen.bash import parser, syntax
from pkggen.bash.script import Script
from pkggen.checks.readers.python import parse

_ANOTHER_SYSTEM = re.compile(r"(?i)(is_?)?(windows|macos|darwin)")
_STARTS_A_PROGRAM = ("run", "call", "check_call", "check_output", "Popen")
_ENDS_WELL = re.compile(r"(?m)^[^#\n]*?(?<![\w-])(exit|return) +0\b")
_TOP = ""


@dataclass
class _Calls:
    """By the function that makes them: each name that is called, and whether that is sure."""

    by_function: dict[str, dict[str, bool]] = field(default_factory=lambda: {_TOP: {}})

    def add(self, function: str, name: str, is_sure: bool) -> None:
        calls = self.by_function[function]
        calls[name] = is_sure or calls.get(name, False)

    def reached(self) -> dict[str, bool]:
        found: dict[str, bool] = {}
        waiting = [(_TOP, True)]
        while waiting:
            name, is_sure = waiting.pop()
            if name in found and (found[name] or not is_sure):
                continue
            found[name] = is_sure
            for callee, is_always in self.by_function.get(name, {}).items():
                waiting.append((callee, is_sure and is_always))
        return {name: is_sure for name, is_sure in found.items() if name not in self.by_function}


def programs_of(file: str, text: str) -> dict[str, bool]:
    """Each with whether it is sure to run."""
    calls = _Calls()
    try:
        if not file.endswith(".py"):
            _read_bash(parser.parse(Script(file, text)), calls, _TOP, is_sure=True)
        elif module := parse(text):
            _read_python(module.body, calls, _TOP, is_sure=True)
    except RecursionError:
        return {}
    return calls.reached()


def _read_bash(node: syntax.Node, calls: _Calls, function: str, is_sure: bool) -> None:
    def read(part: syntax.Node, is_always: bool = True) -> None:
        _read_bash(part, calls, function, is_sure and is_always)

    match node:
        case syntax.Simple(words):
            plain = [w for w in words if isinstance(w, str) and not syntax.ASSIGNMENT.fullmatch(w)]
            if plain:
                calls.add(function, plain[0], is_sure)
        case syntax.Function(name, body):
            calls.by_function[name] = {}
            _read_bash(body, calls, name, is_sure=True)
        case syntax.Group(statements) | syntax.Pipeline(statements):
            is_reached = True
            for statement in statements:
                read(statement.node, is_always=is_reached)
                is_a_definition = isinstance(statement.node, syntax.Function)
                is_reached &= is_a_definition or not _ENDS_WELL.search(statement.text)
        case syntax.Redirected(body) | syntax.Subshell(body) | syntax.Unmodelled(body):
            read(body)
        case syntax.If(test, then, otherwise):
            holds = _bash_test(test)
            if holds is not False:
                read(then, is_always=holds is True)
            if holds is not True:
                read(otherwise, is_always=holds is False)
        case syntax.AndOr(left, _, right):
            read(left.node, is_always=False)  # The script may go on without it.
            read(right.node, is_always=False)
        case syntax.For(body=body) | syntax.While(body=body):
            read(body, is_always=False)
        case syntax.Case(_, branches):
            for _, body in branches:
                read(body, is_always=False)


def _bash_test(test: syntax.Group) -> bool | None:
    """Whether it holds on Linux. None if it asks something else."""
    words = " ".join(statement.text for statement in test.body).split()
    if len(words) == 1 and _ANOTHER_SYSTEM.fullmatch(words[0]):
        return False
    if len(words) == 2 and words[0] == "!" and _ANOTHER_SYSTEM.fullmatch(words[1]):
        return True
    return None


def _read_python(nodes: Sequence[ast.AST], calls: _Calls, function: str, is_sure: bool) -> None:
    def read(parts: Sequence[ast.AST], is_always: bool = True) -> None:
        _read_python(parts, calls, function, is_sure and is_always)

    for node in nodes:
        match node:
            case ast.FunctionDef(name=name, body=body):
                calls.by_function[f"{name}()"] = {}
                _read_python(body, calls, f"{name}()", is_sure=True)
            case ast.If(test, body, otherwise):
                holds = _python_test(test)
                if holds is not False:
                    read(body, is_always=holds is True)
                if holds is not True:
                    read(otherwise, is_always=holds is False)
            case ast.Try(body, handlers, otherwise, final):
                read(body, is_always=not handlers)
                read([*handlers, *otherwise], is_always=False)
                read(final)
            case ast.While() | ast.IfExp() | ast.BoolOp() | ast.Lambda() | ast.Match():
                read(list(ast.iter_child_nodes(node)), is_always=False)
            case _:
                if name := _called_by(node):
                    calls.add(function, name, is_sure)
                read(list(ast.iter_child_nodes(node)))


def _called_by(node: ast.AST) -> str:
    """A program's name, or a function's with its brackets."""
    match node:
        case ast.Call(ast.Name(name)):
            return f"{name}()"
        case ast.Call(
            ast.Attribute(ast.Name("subprocess"), starter),
            [ast.List([ast.Constant(str(program)), *_]), *_],
        ) if starter in _STARTS_A_PROGRAM:
            return program
    return ""


def _python_test(test: ast.expr) -> bool | None:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if _ANOTHER_SYSTEM.fullmatch(name):
            return False
        case ast.UnaryOp(ast.Not(), operand):
            holds = _python_test(operand)
            return None if holds is None else not holds
        case ast.BoolOp(operator, operands):
            answers = {_python_test(operand) for operand in operands}
            decisive = isinstance(operator, ast.Or)
            if decisive in answers:
                return decisive
            return None if None in answers else not decisive
    return None
