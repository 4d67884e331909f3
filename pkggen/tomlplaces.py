"""On which line a TOML file has each of its values. tomllib does not tell."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

_STRING = r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}|"(?:[^"\\]|\\.)*"'
_LITERAL = r"'{3}[\s\S]*?'{3,5}|'[^']*'"
_TOKEN = re.compile("|".join([_STRING, _LITERAL, r"#.*|[\[\]{},=\n]", r"[^\s\[\]{},=\"'#]+"]))
_AFTER_A_VALUE = ("\n", ",", "]", "}")


@dataclass(frozen=True)
class Place:
    """Where a value starts, and where those inside it do, by their keys or their indexes."""

    line: int = 0  # 0 for a value that no file has
    inside: dict[str | int, "Place"] = field(default_factory=dict)

    def of(self, *path: str | int) -> "Place":
        """Of a value that is not written, this gives the line of what would hold it."""
        place = self
        for step in path:
            place = place.inside.get(step) or Place(place.line)
        return place

    def in_file(self, label: str) -> str:
        return f"{label}, line {self.line}" if self.line else label


def places_in(text: str) -> Place:
    """The text must be one that tomllib has taken."""
    return _Reader(text).file()


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(f"{text}\n"):
        if not token.startswith("#"):
            yield token, line
        line += token.count("\n")


class _Reader:
    def __init__(self, text: str) -> None:
        self.rest = _tokens(text)
        self.advance()

    def advance(self) -> None:
        self.token, self.line = next(self.rest, ("", 0))

    def file(self) -> Place:
        table = top = Place()
        while self.token:
            if self.token == "[":
                table = self.heading(top)
            elif self.token != "\n":
                self.pair(table)
            self.advance()
        return top

    def heading(self, table: Place) -> Place:
        self.advance()
        if is_of_a_list := self.token == "[":
            self.advance()
        *above, last = self.key("]")
        for name in above:
            table = self.enter(table, name)
            # Below a list of tables, a heading goes on in the latest of them.
            table = table.inside.get(len(table.inside) - 1, table)
        table = self.enter(table, last)
        while self.token != "\n":
            self.advance()
        return self.enter(table, len(table.inside)) if is_of_a_list else table

    def pair(self, table: Place) -> None:
        for name in self.key("="):
            table = self.enter(table, name)
        self.advance()
        self.value(table)

    def key(self, end: str) -> list[str]:
        written = ""
        while self.token != end:
            written += self.token
            self.advance()
        if '"' not in written and "'" not in written:
            return written.split(".")
        names, table = [], tomllib.loads(f"[{written}]")
        while table:
            [(name, table)] = table.items()
            names.append(name)
        return names

    def value(self, place: Place) -> None:
        if end := {"[": "]", "{": "}"}.get(self.token):
            self.advance()
            while self.token != end:
                if self.token in ("\n", ","):
                    self.advance()
                elif end == "]":
                    self.value(self.enter(place, len(place.inside)))
                else:
                    self.pair(place)
            self.advance()
        while self.token not in _AFTER_A_VALUE:
            self.advance()

    def enter(self, place: Place, step: str | int) -> Place:
        return place.inside.setdefault(step, Place(self.line))
