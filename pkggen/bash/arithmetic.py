"""bash's arithmetic, where it only compares and adds whole numbers."""

import ast
import operator
import re
from collections.abc import Callable

from pkggen.bash.shell import Shell

_NAME = r"\b[A-Za-z_]\w*"
_ASSIGNED = re.compile(rf"({_NAME})\s*(?:\+\+|--|[-+*/%|&]?=(?!=))|(?:\+\+|--)({_NAME})")
_NUMBER = re.compile(r"\s*-?(0|[1-9][0-9]{0,8})\s*")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def evaluate(expression: str, shell: Shell) -> int | None:
    """None if the text does not tell. A variable that it assigns is no longer known."""
    if _NUMBER.fullmatch(expression):
        return int(expression)
    if assigned := _ASSIGNED.findall(expression):
        for names in assigned:
            shell.forget("".join(names))
        return None
    # Python's ~ binds as bash's ! does.
    python = re.sub("!(?!=)", "~", expression).replace("&&", " and ").replace("||", " or ")
    if not re.fullmatch(r"[\w\s()<>=!&|+-]{0,200}", expression, re.ASCII):
        return None
    try:
        return _value(ast.parse(" ".join(python.split()) or "0", mode="eval").body, shell)
    except (SyntaxError, ValueError, KeyError):
        return None


def _value(node: ast.expr, shell: Shell) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name) if (items := shell.get(name)) is not None:
            return int("".join(items[:1]) or 0)
        case ast.UnaryOp(ast.Invert(), operand):
            return int(not _value(operand, shell))
        case ast.BoolOp(sign, operands):
            values = (_value(operand, shell) for operand in operands)
            return int(all(values) if isinstance(sign, ast.And) else any(values))
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_value(left, shell), _value(right, shell))
        case ast.Compare(left, [comparison], [right]):
            return int(_OPERATORS[type(comparison)](_value(left, shell), _value(right, shell)))
    raise ValueError
