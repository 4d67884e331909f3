"""A relation to another package, in pacman's spelling or in dpkg's."""

import re
from dataclasses import dataclass, field
from typing import Self

from pkggen.plan.origin import Origin

_ONE = re.compile(
    r"""(?P<name>[^\s<>=:(]+) (?P<qualifier>:[a-z0-9-]+)?
        (?: (?P<short>[<>]=?|=) (?P<short_version>\S*)
          | \s*\( \s* (?P<long><<|>>|[<>]=?|=) \s* (?P<long_version>[^\s)]+) \s* \) )?
        (?P<restrictions>\s.*)?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Relation:
    """Like `a>=1.2`, `a: what it adds`, or `a:native (>= 1.2) [amd64] | b`."""

    text: str  # as it was written, less the reason
    name: str
    operator: str = ""  # <, <=, =, >= or >, whichever way it was spelled
    version: str = ""
    qualifier: str = ""  # like :native
    restrictions: str = ""  # like " [amd64] <!nocheck>"
    alternatives: tuple["Relation", ...] = ()  # those that follow a |
    reason: str = ""  # what an optional dependency adds
    is_versioned: bool = True  # False for a name that is provided with no version
    origin: Origin | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, entry: str, origin: Origin | None = None) -> Self:
        """Any text will do, since each target refuses what its own tools would."""
        text, _, reason = entry.partition(": ")
        first, *others = (choice.strip() for choice in text.split("|"))
        match = _ONE.fullmatch(first)
        if not match:
            return cls(text, first, reason=reason, origin=origin)
        return cls(
            text,
            match["name"],
            operator=(match["short"] or match["long"] or "").replace("<<", "<").replace(">>", ">"),
            version=match["short_version"] or match["long_version"] or "",
            qualifier=match["qualifier"] or "",
            restrictions=match["restrictions"] or "",
            alternatives=tuple(cls.parse(other, origin) for other in others),
            reason=reason,
            origin=origin,
        )

    def __str__(self) -> str:
        return f"{self.text}: {self.reason}" if self.reason else self.text

    @property
    def is_library(self) -> bool:
        """Like `libz.so`, to which makepkg adds the SONAME's version and the word size."""
        return self.name.endswith(".so")

    @property
    def choices(self) -> tuple["Relation", ...]:
        return (self, *self.alternatives)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(choice.name for choice in self.choices)
