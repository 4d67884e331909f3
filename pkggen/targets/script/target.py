"""One build.sh that needs no pkggen, and builds a recipe and its components into wheels."""

from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.targets.script.document import SCRIPT, build_script
from pkggen.targets.target import Previous, Target


def _render(plan: Plan, _previous: Previous) -> dict[str, File]:
    local = {source.name: File(source.path.read_bytes()) for source in plan.sources if source.path}
    return {SCRIPT: File(build_script(plan).encode(), executable=True)} | local


TARGET = Target(_render, "sha256", lambda _plan: SCRIPT)
