"""How Debian spells a Plan's version and machine, and names that must not collide."""

from collections.abc import Iterable
from itertools import count

from pkggen.bash.writing import identifier
from pkggen.plan.output import Plan

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "s390x": "s390x", "any": "all"}


def architecture(plan: Plan) -> str:
    return ARCHITECTURES[plan.machine]


def is_independent(plan: Plan) -> bool:
    """Whether the same packages serve every machine."""
    return plan.machine == "any"


def triplet(plan: Plan) -> str:
    """The GNU type, which for these machines is the multiarch folder's name too."""
    return f"{plan.machine}-linux-gnu"


def cross_compiler_package(plan: Plan, gcc: str) -> str:
    return f"g++-{gcc}-{triplet(plan).replace('_', '-')}"


def upstream_version(plan: Plan) -> str:
    return plan.version.format("~")


def file_version(plan: Plan) -> str:
    """As in file names, which have no epoch."""
    return f"{upstream_version(plan)}-{plan.release}"


def full_version(plan: Plan) -> str:
    return f"{plan.epoch}:{file_version(plan)}" if plan.epoch else file_version(plan)


def distinct(names: Iterable[str]) -> list[str]:
    """A name gets a number where it differs from an earlier one only in its punctuation."""
    found: dict[str, str] = {}
    for name in names:
        candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
        free = next(each for each in candidates if identifier(each) not in found)
        found[identifier(free)] = free
    return list(found.values())
