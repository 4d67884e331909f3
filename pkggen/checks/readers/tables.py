"""The words of a table that a tree's Python, Starlark or C source has under a name."""

import ast
import re

from pkggen.checks.readers.python import parse, values

_C_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_C_ENTRY = re.compile(r'"([^"\\]*)"|(\d+)')


def table_in(text: str, name: str) -> set[str] | None:
    """A list's entries, a dictionary's keys or an array's elements. None if one is computed."""
    if module := parse(text):
        return _list(text, name) or _keys(module, name)
    return _array(text, name)


def _list(text: str, name: str) -> set[str] | None:
    entries = values(text).get(name)
    if isinstance(entries, list) and all(isinstance(entry, str) for entry in entries):
        return set(entries)
    return None


def _keys(module: ast.Module, name: str) -> set[str] | None:
    mentions = [node for node in ast.walk(module) if isinstance(node, ast.Name) and node.id == name]
    if len(mentions) != 1:
        return None  # Another statement may add to it.
    for statement in module.body:
        match statement:
            case ast.Assign([ast.Name(assigned)], ast.Dict(keys)) if assigned == name:
                words = {str(key.value) for key in keys if isinstance(key, ast.Constant)}
                return words if len(words) == len(keys) else None
    return None


def _array(text: str, name: str) -> set[str] | None:
    definition = rf"\b{name}\s*\[\s*\]\s*=?\s*\{{([^{{}}]*)\}}"
    bodies = re.findall(definition, _C_COMMENT.sub("", text))
    if len(bodies) != 1:
        return None
    words = set()
    for entry in filter(None, map(str.strip, bodies[0].split(","))):
        if not (literal := _C_ENTRY.fullmatch(entry)):
            return None
        words.add(literal[1] or literal[2])
    return words
