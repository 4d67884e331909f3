"""An upstream version, and how each packaging system spells it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import packaging.version

from pkggen.errors import PkggenError

_VERSION = re.compile(
    r"v?(?P<numbers>\d{1,9}(?:\.\d{1,9}){0,7})(?:[-._~]?(?P<pre>(?:rc|alpha|beta|a|b)\.?\d{1,9}))?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Version:
    numbers: str  # 2.12.0
    pre: str = ""  # rc0

    @classmethod
    def parse(cls, text: str, where: str = "") -> Self:
        match = _VERSION.fullmatch(text.strip())
        if not match:
            raise PkggenError(
                f"{where}{': ' if where else ''}{text!r} is not a version",
                "write it like 2.11.0, v2.11.0 or 2.12.0-rc0",
            )
        return cls(match["numbers"], (match["pre"] or "").lower())

    def __str__(self) -> str:
        """As in a tag, without the v."""
        return self.format("-")

    def format(self, separator: str) -> str:
        """With `separator` before a pre-release: pacman sorts "" first, and dpkg "~"."""
        return f"{self.numbers}{separator}{self.pre}" if self.pre else self.numbers

    @cached_property
    def release(self) -> packaging.version.Version:
        """The release that this is, or is a candidate for."""
        return packaging.version.Version(self.numbers)

    @cached_property
    def pep440(self) -> packaging.version.Version:
        return packaging.version.Version(str(self))

    def __lt__(self, other: "Version") -> bool:
        # PEP 440 calls 1.3 and 1.3.0 equal; pacman and dpkg put the longer one last.
        return (self.pep440, self.numbers.count(".")) < (other.pep440, other.numbers.count("."))
