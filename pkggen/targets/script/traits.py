"""What a build script supports."""

from collections.abc import Iterator

from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.targets.script.keys import OutputKeys
from pkggen.targets.traits import Traits


def _macos_configs(plan: Plan) -> Iterator[tuple[str, Stated]]:
    key = "script.macos_configs"
    for config in plan.table(OutputKeys).macos_configs:
        yield key, Stated(config, plan.origins.of_entries[key, config])


def _expects(plan: Plan) -> Iterator[Stated]:
    for path in plan.table(OutputKeys).expects:
        yield Stated(path, plan.origins.of_entries["script.expects", path])


TRAITS = Traits(
    systems=("Linux", "Darwin"),
    takes_checkouts=True,
    makes_wheels=True,
    expects=_expects,
    more_configs=_macos_configs,
)
