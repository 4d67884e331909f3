"""Where a value came from, so that a message can point at it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Origin:
    file: str
    layer: int  # its number in the file; 0 for a value that comes from no recipe
    when: str = ""
    why: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    def at(self, line: int) -> "Origin":
        """Another line of the same layer."""
        return Origin(self.file, self.layer, self.when, self.why, line)

    @property
    def is_bundled(self) -> bool:
        return self.file.startswith("bundled ")


@dataclass(frozen=True)
class Stated:
    """A piece of text, with the layer that gave it."""

    text: str
    origin: Origin


@dataclass(frozen=True)
class Origins:
    """The origins of those values that are plain text, or lie in a table of keys."""

    of_keys: Mapping[str, Origin] = field(default_factory=dict)
    of_entries: Mapping[tuple[str, str], Origin] = field(default_factory=dict)

    def of(self, key: str, entry: str | None = None) -> Origin | None:
        """Where a dotted key was last set, or where an entry joined that list."""
        return self.of_keys.get(key) if entry is None else self.of_entries.get((key, entry))
