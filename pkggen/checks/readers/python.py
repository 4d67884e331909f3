"""The values that a setup.py or a Starlark file gives its names, worked out without running it.

Only constants, lists, conditions and one-line functions are understood. Anything else is
UNKNOWN, and so is whatever depends on it.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

UNKNOWN: Any = object()
_STEPS = 100_000
_LONGEST = 10_000
_COMPARE: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}

Names = dict[str, Any]


@dataclass(frozen=True)
class Either:
    """One of these, by a condition that is not known."""

    options: tuple[Any, ...]


@lru_cache(maxsize=16)
def parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def values(text: str, facts: Mapping[str, object] | None = None) -> Names:
    """The module's names. setup()'s arguments are there too, as "setup(install_requires)".

    `facts` gives the values of expressions like "sys.byteorder" and "platform.system()".
    """
    names: Names = {}
    module = parse(text)
    try:
        _Reader(facts or {}).follow(module.body if module else [], names)
    except RecursionError:
        return {}
    return names


class _Reader:
    def __init__(self, facts: Mapping[str, object]) -> None:
        self._facts, self._steps = facts, 0

    def follow(self, statements: Iterable[ast.stmt], names: Names) -> None:
        for statement in statements:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    names[name] = self.value(value, names)
                case ast.AugAssign(ast.Name(name), ast.Add(), value):
                    names[name] = _add(names.get(name, UNKNOWN), self.value(value, names))
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
                    names[name] = _add(names.get(name, UNKNOWN), [self.value(item, names)])
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "extend"), [items])):
                    names[name] = _add(names.get(name, UNKNOWN), self.value(items, names))
                case ast.Expr(ast.Call(ast.Name("setup") | ast.Attribute(_, "setup"), _, given)):
                    names |= {f"setup({k.arg})": self.value(k.value, names) for k in given}
                case ast.FunctionDef(name):
                    names[name] = statement
                case ast.If(test, body, otherwise) if _known(holds := self.value(test, names)):
                    self.follow(body if holds else otherwise, names)
                case _:
                    _doubt(statement, names)

    def value(self, node: ast.expr | None, names: Names) -> Any:
        self._steps += 1
        if self._steps > _STEPS:
            raise RecursionError
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return names.get(name, self._facts.get(name, UNKNOWN))
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [self.value(item, names) for item in items]
            case ast.Starred(inner) | ast.FormattedValue(inner, -1, None):
                return self.value(inner, names)
            case ast.BinOp(left, ast.Add(), right):
                return _add(self.value(left, names), self.value(right, names))
            case ast.JoinedStr(parts):
                text = ""
                for part in parts:
                    text = _add(text, self.value(part, names))
                return text
            case ast.IfExp(test, yes, no):
                if _known(holds := self.value(test, names)):
                    return self.value(yes if holds else no, names)
                return Either((self.value(yes, names), self.value(no, names)))
            case ast.ListComp(ast.Name(item), [ast.comprehension(ast.Name(name)) as loop]):
                return self._filtered(loop, name, names) if item == name else UNKNOWN
            case ast.Call(ast.Name(name), arguments, []) if name in names:
                return self._call(names[name], arguments, names)
            case ast.Call(ast.Attribute() as method, [key, *default], []) if ast.unparse(
                method
            ) in ("os.environ.get", "os.getenv"):
                return self._environment(self.value(key, names), default, names)
            case ast.Attribute() | ast.Call():
                return self._facts.get(ast.unparse(node), UNKNOWN)
        return self._condition(node, names)

    def _condition(self, node: ast.expr | None, names: Names) -> Any:
        match node:
            case ast.UnaryOp(ast.Not(), inner) if _known(holds := self.value(inner, names)):
                return not holds
            case ast.BoolOp(word, parts):
                for part in parts:
                    last = self.value(part, names)
                    if not _known(last) or bool(last) == isinstance(word, ast.Or):
                        break
                return last if _known(last) else UNKNOWN
            case ast.Compare(left, [sign], [right]):
                sides = self.value(left, names), self.value(right, names)
                flat = [item for side in sides for item in (side if type(side) is list else [side])]
                if all(_known(item) and type(item) is not list for item in flat):
                    try:
                        return _COMPARE[type(sign)](*sides)
                    except TypeError:
                        return UNKNOWN
        return UNKNOWN

    def _filtered(self, loop: ast.comprehension, name: str, names: Names) -> Any:
        items, kept = self.value(loop.iter, names), []
        if not isinstance(items, list):
            return UNKNOWN
        for item in items:
            tests = [self.value(test, names | {name: item}) for test in loop.ifs]
            if not all(map(_known, tests)):
                kept.append(item if isinstance(item, Either) else Either((item, None)))
            elif all(tests):
                kept.append(item)
        return kept

    def _call(self, function: object, arguments: list[ast.expr], names: Names) -> Any:
        match function:
            case ast.FunctionDef(
                args=ast.arguments(args=takes),
                body=[ast.Return(result)] | [ast.Expr(ast.Constant()), ast.Return(result)],
            ) if len(takes) == len(arguments):
                given = {p.arg: self.value(a, names) for p, a in zip(takes, arguments, strict=True)}
                return self.value(result, names | given)
        return UNKNOWN

    def _environment(self, key: object, default: list[ast.expr], names: Names) -> Any:
        env = self._facts.get("os.environ")
        if not (isinstance(env, dict) and isinstance(key, str)):
            return UNKNOWN
        return env.get(key, self.value(default[0], names) if default else None)


def _known(value: object) -> bool:
    return value is not UNKNOWN and not isinstance(value, Either)


def _add(left: Any, right: Any) -> Any:
    if isinstance(left, list):
        right = right if isinstance(right, list) else [right if type(right) is Either else UNKNOWN]
    elif not (isinstance(left, str) and isinstance(right, str)):
        return UNKNOWN
    return left + right if len(left) + len(right) <= _LONGEST else UNKNOWN


def _doubt(statement: ast.stmt, names: Names) -> None:
    """Forget what a statement that is not understood may change."""
    if isinstance(statement, ast.ClassDef):
        return
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "insert")):
                names[name] = _add(names.get(name, UNKNOWN), [UNKNOWN])
            case (
                ast.Name(name, ast.Store() | ast.Del())
                | ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del())
                | ast.Call(ast.Attribute(ast.Name(name), "remove" | "pop" | "clear"))
            ):
                names[name] = UNKNOWN
