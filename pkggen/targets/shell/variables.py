"""The variables that steps read. They are never exported: build systems read such names too."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields


@dataclass(frozen=True, kw_only=True)
class Variables:
    """A target's expression for each one, or None where its script has set it already."""

    stage: str | None  # what a variant's runs leave for its packages
    version: str | None
    python: str | None
    jobs: str | None
    destdir: str | None
    prefix: str | None
    libdir: str | None
    licensedir: str | None
    # The recipe's `sources`, like SOURCE_ICU, and whatever else the target offers.
    others: Mapping[str, str] = field(default_factory=dict)

    def read_by(self, code: Iterable[str], unless: Collection[str] = ()) -> dict[str, str]:
        """Those that the code names. A name needs no $, since $((JOBS + 1)) reads one too."""
        words = set(re.findall(r"\w+", "\n".join(code)))
        names = (each.name for each in fields(self) if each.name != "others")
        every = {**{name.upper(): getattr(self, name) for name in names}, **self.others}
        return {
            name: value
            for name, value in every.items()
            if value is not None and name in words and name not in unless
        }

    def assignments(self, code: Iterable[str], unless: Collection[str] = ()) -> list[str]:
        """These come before a run's exports, so that a recipe's `env` holds."""
        return [f"{name}={word}" for name, word in self.read_by(code, unless).items()]
