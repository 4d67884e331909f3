"""A text of bash, and the place in it that a message should name."""

import re
from dataclasses import dataclass
from functools import cached_property

from pkggen.plan.origin import Origin

_WORD = re.compile(r"[\w./+-]+")


@dataclass(frozen=True, eq=False)
class Script:
    """A PKGBUILD, a recipe's step, or an install script."""

    name: str  # how messages name the file
    text: str

    def origin(self, line: int, word: str = "") -> Origin:
        """That line. With a word, the nearest line that has it, as it may come by a variable."""
        lines = self._lines_with(word)
        if lines:
            line = min(lines, key=lambda other: _distance(line, other))
        return Origin(self.name, 0, line=max(line, 1))

    @cached_property
    def code(self) -> str:
        """Without its comments, and with each line in its place."""
        return re.sub(r"(?m)(^|[ \t])#.*", "", self.text)

    def _lines_with(self, word: str) -> list[int]:
        parts = _WORD.findall(word)
        if not parts:
            return []
        rarest = min((self._lines_by_word.get(part, []) for part in parts), key=len)
        return [number for number in rarest if word in self._lines[number - 1]]

    @cached_property
    def _lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def _lines_by_word(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, line in enumerate(self._lines, 1):
            for word in set(_WORD.findall(line)):
                found.setdefault(word, []).append(number)
        return found


def _distance(start: int, line: int) -> int:
    """A long array or command goes on below the line where it starts, so below counts as nearer."""
    return line - start if line >= start else 4 * (start - line)
