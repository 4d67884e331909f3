"""The verdict of one check."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

_SHOWN = 10


@dataclass(frozen=True)
class Result:
    subject: str  # a package, or the variant whose packages were installed together
    check: str
    status: Literal["passed", "failed", "not run"]
    detail: str = ""  # what is wrong, or how to make it run


def judged(subject: str, check: str, faults: Iterable[str]) -> Result:
    found = list(faults)
    more = [f"and {len(found) - _SHOWN} more"] if len(found) > _SHOWN else []
    return Result(subject, check, "failed" if found else "passed", "\n".join(found[:_SHOWN] + more))
