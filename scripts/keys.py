"""Print docs/keys.md, the reference of keys, from the types that recipes are read with."""

import re
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

import msgspec

from pkggen.recipe.keys.top import RecipeFile
from pkggen.schema import Level

INTRODUCTION = """\
# Keys

This page lists every key of `recipe.toml` and `pkggen.toml`. [Recipes](recipes.md) shows how to use
them. `pkggen explain OUTPUT KEY` prints a key's value, and the layer that gave it.

A key's [level](recipes.md#levels) says what it has one value for. This page is made from the schema
by `scripts/generate`, so change a key's description where the key is declared.
"""
NOUNS = {str: "text", int: "number", bool: "true or false"}


def unwrapped(kind):
    """A type without its annotations, and those."""
    if get_origin(kind) is Annotated:
        inner, *marks = get_args(kind)
        return inner, marks
    return kind, []


def is_table(kind):
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


class Reference:
    def __init__(self):
        self.titles = {RecipeFile: "The top of a file"}
        self.waiting = [(RecipeFile, "", None)]

    def text(self):
        sections = [self.section(*each) for each in self.waiting]  # Each may add to the list.
        return "\n".join([INTRODUCTION, *sections])

    def section(self, table, path, level):
        rows = [self.row(table, field, path, level) for field in msgspec.structs.fields(table)]
        columns = ["key", "value", "level", "meaning"]
        if not any(row["level"] for row in rows):
            columns.remove("level")
        lines = [columns, ["---"] * len(columns), *([row[c] for c in columns] for row in rows)]
        body = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        return f"## {self.titles[table]}\n\n{body}"

    def row(self, table, field, path, level):
        kind, marks = unwrapped(get_type_hints(table, include_extras=True)[field.name])
        level = next((mark for mark in marks if isinstance(mark, Level)), level)
        meaning = "".join(getattr(mark, "description", None) or "" for mark in marks)
        name = f"{path}.{field.name}".removeprefix("layer.").removeprefix(".")
        value = self.noun(kind, name, level if is_table(kind) else None)
        if field.required:
            value += ", required"
        elif type(field.default) in NOUNS and field.default and value != f"`{field.default}`":
            value += f"; by default `{str(field.default).lower()}`"
        return {
            "key": f"`{field.name}`",
            "value": value,
            "level": level.value if level and not is_table(kind) else "",
            "meaning": re.sub(r"[|*<$]", r"\\\g<0>", meaning),
        }

    def noun(self, kind, name, level=None):
        kind, _ = unwrapped(kind)
        origin, arguments = get_origin(kind), get_args(kind)
        if is_table(kind):
            return f"[table](#{self.title(kind, name, level).replace('.', '').lower()})"
        if origin in (Union, UnionType):
            nouns = (self.noun(each, name) for each in arguments if each is not NoneType)
            return " or ".join(dict.fromkeys(nouns))
        if origin is Literal:
            return ", ".join(f"`{each}`" for each in arguments)
        if origin is tuple:
            return f"list of {self.noun(arguments[0], name).replace('[table]', '[tables]')}"
        if origin is dict:
            return f"by name: {self.noun(arguments[1], f'{name}.NAME')}"
        return NOUNS.get(kind, "anything")

    def title(self, table, name, level):
        if table not in self.titles:
            self.titles[table] = name
            self.waiting.append((table, name, level))
        return self.titles[table]


if __name__ == "__main__":
    print(Reference().text(), end="")
