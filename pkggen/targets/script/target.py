"""One build.sh that needs no pkggen, and builds a recipe and its components into wheels."""

from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.targets.script.document import SCRIPT, build_script
from pkggen.targets.script.stack import Folders
from pkggen.targets.target import Previous, Target


def script_files(plan: Plan, folders: Folders) -> dict[str, File]:
    local = {source.name: File(source.path.read_bytes()) for source in plan.sources if source.path}
    return {SCRIPT: File(build_script(plan, folders).encode(), executable=True)} | local


def _render(plan: Plan, _previous: Previous) -> dict[str, File]:
    return script_files(plan, {})


TARGET = Target(_render, "sha256", lambda _plan: SCRIPT)
