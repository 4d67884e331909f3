"""An SPDX expression as a formula's `license`."""

import re
from dataclasses import dataclass

from pkggen.bash.writing import indent
from pkggen.plan.variant import Package
from pkggen.targets.homebrew.ruby import fits
from pkggen.targets.spdx import spdx_expression

_OPERATORS = (("OR", "any_of"), ("AND", "all_of"))  # the loosest first


@dataclass(frozen=True)
class _Group:
    key: str
    members: tuple["_Group | str", ...]


def license_of(package: Package) -> str:
    tokens = re.findall(r"[()]|[^\s()]+", spdx_expression(package))
    return "\n".join(_lines(_parse(tokens))) if tokens else ""


def _parse(tokens: list[str], level: int = 0) -> _Group | str:
    """Takes from `tokens`, which are known to be a valid expression."""
    if level == len(_OPERATORS):
        return _operand(tokens)
    operator, key = _OPERATORS[level]
    members = [_parse(tokens, level + 1)]
    while tokens[:1] == [operator]:
        del tokens[0]
        members.append(_parse(tokens, level + 1))
    return _Group(key, tuple(members)) if members[1:] else members[0]


def _operand(tokens: list[str]) -> _Group | str:
    name = tokens.pop(0)
    if name == "(":
        inner = _parse(tokens)
        del tokens[0]
        return inner
    word = ":cannot_represent" if name.startswith("LicenseRef-") else f'"{name}"'
    if tokens[:1] == ["WITH"]:
        word += f' => {{ with: "{tokens[1]}" }}'
        del tokens[:2]
    return word


def _lines(node: _Group | str) -> list[str]:
    if isinstance(node, str):
        return [node]
    names = [member for member in node.members if isinstance(member, str) and "=>" not in member]
    line = f"{node.key}: [{', '.join(names)}]"
    if len(names) == len(node.members) and fits(line):
        return [line]
    body = []
    for member in node.members:
        lines = _lines(member)
        if member not in names:
            lines = [f"{{ {lines[0]} }}"] if len(lines) == 1 else ["{", *indent(_comma(lines)), "}"]
        body += _comma(lines)
    return [f"{node.key}: [", *indent(body), "]"]


def _comma(lines: list[str]) -> list[str]:
    return [*lines[:-1], f"{lines[-1]},"]
