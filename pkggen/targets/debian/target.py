"""Debian and Ubuntu: the debian/ folder of a source package."""

from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.targets.debian import changelog, layout
from pkggen.targets.debian.autopkgtest import autopkgtests
from pkggen.targets.debian.control import control
from pkggen.targets.debian.lint import lint
from pkggen.targets.debian.machines import by_architecture
from pkggen.targets.debian.people import warnings
from pkggen.targets.debian.rules import package_files, rules
from pkggen.targets.debian.script import script
from pkggen.targets.debian.upstream import copyright_file, readme, watch
from pkggen.targets.target import Previous, Target
from pkggen.targets.templating import render_template


def _render(plan: Plan, previous: Previous) -> dict[str, File]:
    for each in plan.per_machine:
        lint(each)
    texts = {
        "rules": rules(plan),
        "control": control(plan),
        "copyright": copyright_file(plan),
        "source/format": "3.0 (quilt)\n",
        "clean": f"{layout.WORK}/\n",
        "README.source": readme(plan),
        "watch": watch(plan),
        "lay-out": layout.script(plan),
        **_steps(plan),
        **by_architecture(plan, package_files),
        **autopkgtests(plan),
    }
    files = {
        f"debian/{name}": File(text.encode(), executable=text.startswith("#!"))
        for name, text in texts.items()
        if text
    }
    local = {source.name: File(source.path.read_bytes()) for source in plan.sources if source.path}
    return files | changelog.logs(plan, previous) | local


def _steps(plan: Plan) -> dict[str, str]:
    files = by_architecture(plan, lambda each: {"steps": script(each)})
    if "steps" not in files:
        files["steps"] = render_template("debian/steps-by-machine.j2", {}, plan.templates)
    return files


def _generated_part(name: str, content: bytes) -> bytes:
    return b"" if changelog.is_log(name) else content


TARGET = Target(_render, "sha256", lambda _plan: "debian/rules", _generated_part, warnings)
