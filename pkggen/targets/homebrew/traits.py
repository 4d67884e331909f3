"""What a formula supports."""

from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.targets.homebrew.keys import OutputKeys
from pkggen.targets.traits import Traits


def _makedepends(plan: Plan) -> list[Relation]:
    keys = plan.table(OutputKeys)
    return [Relation.parse(text) for text in (*keys.macos.makedepends, *keys.linux.makedepends)]


def _depends(plan: Plan, _package: Package) -> list[Relation]:
    keys = plan.table(OutputKeys)
    return [Relation.parse(text) for text in (*keys.macos.depends, *keys.linux.depends)]


def _python(plan: Plan) -> Stated | None:
    version, origin = plan.table(OutputKeys).python, plan.origins.of("homebrew.python")
    return Stated(version, origin) if version and origin else None


TRAITS = Traits(
    systems=("Linux", "Darwin"),
    python=_python,
    more_makedepends=_makedepends,
    more_depends=_depends,
)
