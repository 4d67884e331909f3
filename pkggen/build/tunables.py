"""The variables that a recipe leaves to whoever builds."""

import os

from pkggen.plan.output import Plan


def tunables(plan: Plan) -> dict[str, str]:
    """Those that the caller has set. makechrootpkg and sbuild would leave them outside the root."""
    runs = (run for part in (plan, *plan.components) for run in part.runs)
    names = (export.name for run in runs for export in run.exports if export.is_tunable)
    return {name: os.environ[name] for name in names if name in os.environ}
