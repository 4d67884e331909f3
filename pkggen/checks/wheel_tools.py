"""What upstream's own scripts run to make the wheel must be in `makedepends`."""

import posixpath
import re
from collections.abc import Iterator

from pkggen.checks.bazel_targets import parts_of
from pkggen.checks.case import Case, has_any
from pkggen.checks.finding import Finding, Result
from pkggen.checks.readers.programs import programs_of
from pkggen.checks.remedy import AddPackage
from pkggen.checks.tree import Tree
from pkggen.checks.wheel_flags import source_of
from pkggen.plan.actions import WheelFolder, WheelScript

NAME = "tool"


def check(case: Case, tree: Tree) -> Iterator[Result]:
    if case.traits.systems != ("Linux",):
        return
    have = case.with_indirect(case.makedepends)
    for key, file in _scripts(case, tree):
        origin = str(case.run.origins.of(key) or case.plan.source.origin)
        for program, is_sure in programs_of(file, tree.text(file) or "").items():
            packages = case.traits.tools.get(program, "").split()
            if packages and not has_any(have, packages):
                yield _finding(case, origin, file, program, packages[0], is_sure)


def _scripts(case: Case, tree: Tree) -> Iterator[tuple[str, str]]:
    """Each with the key that brings it into the build."""
    for action in case.run.actions:
        if isinstance(action, WheelScript):
            yield "wheel.script", source_of(action, tree)
        elif isinstance(action, WheelFolder):
            for file in _makers_of(action, case, tree):
                yield "wheel.folder", file


def _makers_of(wheel: WheelFolder, case: Case, tree: Tree) -> Iterator[str]:
    """A rule makes the wheel. Its tool is the script of its package that runs `bdist_wheel`."""
    packages = {parts_of(target.text)[0] for target in case.run.stated_bazel.targets}
    for package in sorted(packages):
        if not f"{wheel.folder}/".startswith(f"bazel-bin/{package}/"):
            continue
        rules = tree.text(f"{package}/BUILD") or tree.text(f"{package}/BUILD.bazel") or ""
        for name in dict.fromkeys(re.findall(r'"([\w./-]+\.(?:py|sh))"', rules)):
            file = posixpath.join(package, name)
            if "bdist_wheel" in (tree.text(file) or "") and name != "setup.py":
                yield file


def _finding(
    case: Case, origin: str, file: str, program: str, package: str, is_sure: bool
) -> Finding:
    lacks, fix = f"{program}, and makedepends lacks {package}", case.add("makedepends", package)
    if not is_sure:
        return Finding("tool", "warning", package, origin, f"{file} may run {lacks}", fix)
    remedy = AddPackage("makedepends", package)
    return Finding("tool", "error", package, origin, f"{file} runs {lacks}", fix, remedy=remedy)
