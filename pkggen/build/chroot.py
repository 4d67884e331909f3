"""What builds in a clean root share, whichever tool makes the root."""

import os
from collections.abc import Collection
from pathlib import Path

from pkggen.build import user
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.plan.output import Plan


def kept_home(work: Path, dependencies: Collection[str]) -> Path:
    """The builder's home, where Bazel keeps what it compiled in the root. No host build uses it.

    It is emptied when a dependency goes, since a cached action would not miss that one.
    """
    home, record = work / "root-home", work / "dependencies"
    before = record.read_text().splitlines() if record.is_file() else []
    if gone := sorted({*before} - {*dependencies}):
        say(f"note: nothing compiled earlier is used, since the build has lost {', '.join(gone)}")
        remove(home)
    record.write_text("".join(f"{name}\n" for name in dependencies))
    return user.make_folder(home)


def tunables(plan: Plan) -> dict[str, str]:
    """Those that the caller has set. Both tools would leave them outside the root."""
    runs = (run for part in (plan, *plan.components) for run in part.runs)
    names = (export.name for run in runs for export in run.exports if export.is_tunable)
    return {name: os.environ[name] for name in names if name in os.environ}
