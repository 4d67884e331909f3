"""Each key's level and way of merging, read from where the key is declared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pkggen.recipe.keys.layer import Layer
from pkggen.schema import Level, Merge
from pkggen.tomlfile import Table


@dataclass(frozen=True)
class Rule:
    level: Level | None  # None for a key that is about the layer itself
    merge: Merge
    keys: Mapping[str, "Rule"] = field(default_factory=dict)  # of a table with known keys
    any_key: "Rule | None" = None  # of a table whose keys the user names

    @property
    def holds_entries(self) -> bool:
        """Whether it is a list or a table that merges, so that `remove` can take from it."""
        return self.merge is not Merge.REPLACE

    def below(self, name: str) -> "Rule":
        return self.any_key or self.keys[name]


def _rule(annotation: Any, level: Level | None) -> Rule:
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else [annotation]
    level = next((mark for mark in marks if isinstance(mark, Level)), level)
    if merge := next((mark for mark in marks if isinstance(mark, Merge)), None):
        return Rule(level, merge)
    if get_origin(kind) is tuple:
        return Rule(level, Merge.APPEND)
    if get_origin(kind) is dict:
        return Rule(level, Merge.BY_KEY, any_key=_rule(get_args(kind)[1], level))
    if isinstance(kind, type) and issubclass(kind, Table):
        hints = get_type_hints(kind, include_extras=True)
        keys = {name: _rule(hints[name], level) for name in kind.__struct_fields__}
        return Rule(level, Merge.BY_KEY, keys)
    return Rule(level, Merge.REPLACE)


LAYER = _rule(Layer, None)


def rule_of(path: Sequence[str]) -> Rule:
    rule = LAYER
    for name in path:
        rule = rule.below(name)
    return rule
