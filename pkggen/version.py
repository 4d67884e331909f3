"""An upstream version, and how each packaging system spells it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import packaging.version

from pkggen.errors import PkggenError

_VERSION = re.compile(
    r"v?(?P<numbers>\d{1,9}(?:\.\d{1,9}){0,7})"
    r"(?:[-._~]?(?P<pre>(?:rc|alpha|beta|a|b)\.?\d{1,9})"
    r"|(?P<post>(?:p|pl|\.post)\d{1,9})"
    r"|(?!\.x$)\.?(?P<letters>z?[a-z]))?",  # but 2.11.x is a series
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class Version:
    numbers: str  # 2.12.0
    pre: str = ""  # rc0
    post: str = ""  # what marks a later release of the same numbers: the w of 1.1.1w, or p1

    @classmethod
    def parse(cls, text: str, where: str = "") -> Self:
        match = _VERSION.fullmatch(text.strip())
        if not match:
            raise PkggenError(
                f"{where}{': ' if where else ''}{text!r} is not a version",
                "write it like 2.11.0, v2.11.0, 2.12.0-rc0, 1.1.1w or 9.3p1",
            )
        post = match["post"] or match["letters"] or ""
        return cls(match["numbers"], (match["pre"] or "").lower(), post)

    def __str__(self) -> str:
        """As in a tag, without the v."""
        return self.format("-")

    def format(self, separator: str) -> str:
        """With `separator` before a pre-release, such as the "~" that dpkg sorts first."""
        return f"{self.numbers}{separator}{self.pre}" if self.pre else self.numbers + self.post

    @property
    def pkgver(self) -> str:
        """pacman sorts 1.0rc1 before 1.0, as it should. To sort after, a letter needs a dot."""
        return f"{self.numbers}.{self.post}" if self.post.isalpha() else self.format("")

    @cached_property
    def release(self) -> packaging.version.Version:
        """The release that this is, or is a candidate for."""
        return packaging.version.Version(self.numbers)

    @cached_property
    def pep440(self) -> packaging.version.Version:
        """PEP 440 has no 1.1.1w or 9.3p1, so there such an ending is a local version."""
        is_local = self.post and not self.post.startswith(".")
        return packaging.version.Version(f"{self.numbers}+{self.post}" if is_local else str(self))

    def __lt__(self, other: "Version") -> bool:
        return self._rank < other._rank

    @property
    def _rank(self) -> tuple[packaging.version.Version, int, int, str]:
        public = packaging.version.Version(self.pep440.public)
        # PEP 440 calls 1.3 and 1.3.0 equal; pacman and dpkg put the longer one last.
        # By length first, p10 follows p9, and za follows z.
        return public, self.numbers.count("."), len(self.post), self.post
