"""How Debian spells a Plan's version and machine."""

from pkggen.plan.output import Plan

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "s390x": "s390x"}


def architecture(plan: Plan) -> str:
    return ARCHITECTURES[plan.machine]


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
    epoch = max(package.scope.keys.epoch for package in plan.packages)
    return f"{epoch}:{file_version(plan)}" if epoch else file_version(plan)
