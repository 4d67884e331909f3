"""What upstream's own scripts run to make the wheel must be in `makedepends`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from pkggen.checks.bazel_targets import parts_of
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.checks.readers.programs import programs_of
from pkggen.checks.tree import Tree
from pkggen.checks.wheel_flags import source_of
from pkggen.plan.actions import WheelFolder, WheelScript

NAME = "tool"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if case.traits.systems != ("Linux",):
        return
    for key, file in _scripts(case, tree):
        for program, is_sure in programs_of(file, tree.text(file) or "").items():
            packages = case.traits.tools.get(program, "").split()
            if not packages or case.has_for_the_build(packages):
                continue
            if is_sure:
                yield case.lacks(packages[0], f"{file} runs {program}", case.origin_of(key))
            else:
                finding = case.lacks(packages[0], f"{file} may run {program}", case.origin_of(key))
                yield replace(finding, severity="warning", remedy=None)


def _scripts(case: Case, tree: Tree) -> Iterator[tuple[str, str]]:
    """Each with the key that brings it into the build."""
    wheel = case.build.wheel
    if isinstance(wheel, WheelScript):
        yield "wheel.script", source_of(wheel, tree)
    elif isinstance(wheel, WheelFolder):
        for file in _makers_of(wheel, case, tree):
            yield "wheel.folder", file


def _makers_of(wheel: WheelFolder, case: Case, tree: Tree) -> Iterator[str]:
    """A rule makes the wheel. Its tool is the script of its package that runs `bdist_wheel`."""
    packages = {parts_of(target.text)[0] for target in case.bazel.targets}
    for package in sorted(packages):
        if not f"{wheel.folder}/".startswith(f"bazel-bin/{package}/"):
            continue
        rules = tree.text(f"{package}/BUILD") or tree.text(f"{package}/BUILD.bazel") or ""
        for name in dict.fromkeys(re.findall(r'"([\w./-]+\.(?:py|sh))"', rules)):
            file = posixpath.join(package, name)
            if "bdist_wheel" in (tree.text(file) or "") and name != "setup.py":
                yield file
