"""What adoption tells the maintainer, with what needs a decision first."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pkggen.bash.values import shown


@dataclass
class Report:
    to_decide: list[str] = field(default_factory=list)  # what is lost, or may build differently
    differs: list[str] = field(default_factory=list)  # what is meant to differ
    advice: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)

    def suggest(self, what: str, why: str, how: str) -> None:
        reason = " ".join(why.split()).rstrip(".")
        because = f" ({reason})" if reason else ""
        self.advice.append(f"the recipe would {what}{because}; for that, {how}")

    def by_heading(self) -> dict[str, list[str]]:
        parts = {
            "needs your decision": self.to_decide,
            "differs": self.differs,
            "advice": self.advice,
            "kept": self.kept,
        }
        return {heading: list(dict.fromkeys(map(shown, lines))) for heading, lines in parts.items()}


def line_list(numbers: Sequence[int]) -> str:
    """Like "line 4", or "lines 4, 7 and 9"."""
    *others, last = map(str, numbers)
    return f"lines {', '.join(others)} and {last}" if others else f"line {last}"
