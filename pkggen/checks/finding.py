"""What a check says, whether of a recipe, of a PKGBUILD, or of a built package."""

from dataclasses import KW_ONLY, dataclass, field
from fnmatch import fnmatchcase
from typing import Literal

from pkggen.checks.remedy import Remedy

# An error is certain, and a warning is not. What could not be decided is unchecked. A note only
# tells something, and a finding that is waived has the reason as its message.
Severity = Literal["error", "warning", "unchecked", "note", "waived"]


@dataclass(frozen=True)
class Finding:
    severity: Severity
    subject: str  # what a waiver names
    message: str
    fix: str = ""
    _: KW_ONLY
    check: str = ""  # Whatever runs a check gives its findings its name, if they have none.
    origin: str = ""  # the file and line that set it
    output: str = ""
    variants: tuple[str, ...] = ()
    remedy: Remedy | None = field(default=None, compare=False)
    # A fix that `--fix` would make if it were sure, and why it is not.
    unfixed: tuple[str, str] | None = field(default=None, compare=False)

    def is_about(self, pattern: str) -> bool:
        """Whether a waiver's subject names it. In that, * matches any text."""
        return self.subject == pattern or fnmatchcase(self.subject, pattern)

    def as_json(self) -> dict[str, object]:
        keys = ("check", "severity", "subject", "origin", "message", "fix", "output", "variants")
        return {key: getattr(self, key) for key in keys}


def unchecked(message: str, check: str = "") -> Finding:
    return Finding("unchecked", "", message, check=check)
