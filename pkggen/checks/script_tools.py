"""What upstream's own scripts run, where the build runs them, must be in `makedepends`."""

import posixpath
import re
from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.checks.bazel_targets import parts_of
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.checks.readers.programs import programs_of
from pkggen.checks.tree import Tree
from pkggen.checks.wheel_flags import source_of
from pkggen.plan.actions import WheelFolder, WheelScript

NAME = "tool"
_MAX_SCRIPT = 100_000  # characters. A longer one is generated, and looks for what it runs.
_SHELL = re.compile(r"#!.*\b(ba)?sh\b")
_STOPS_AT_A_FAILURE = re.compile(r"(?m)^(#!.* -\w*e|set (-\w*e|-o errexit))")


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    if case.traits.systems != ("Linux",):
        return
    for key, file in _scripts(case, tree):
        for program, package, is_sure in _lacking(case, file, tree.text(file) or "", "build"):
            runs = f"{file} {'runs' if is_sure else 'may run'} {program}"
            yield case.lacks(package, runs, case.origin_of(key), is_sure=is_sure)
    for call in case.commands:
        always_runs = call.phase and not (call.is_optional or call.conditions)
        if always_runs and (script := _run_by(case, call)):
            yield from _of_a_script(case, call, script, tree)


def _of_a_script(case: Case, call: Call, file: str, tree: Tree) -> Iterator[Finding]:
    """Only what it is sure to run is named, since most such scripts serve many systems."""
    text = tree.text(file) or ""
    is_python = file.endswith(".py")
    if len(text) > _MAX_SCRIPT or not (is_python or file.endswith(".sh") or _SHELL.match(text)):
        return
    stops = is_python or bool(_STOPS_AT_A_FAILURE.search(text))
    for program, package, is_sure in _lacking(case, file, text, call.phase):
        if is_sure:
            runs = f"{file} runs {program}"
            yield case.lacks(package, runs, str(call.origin), call.phase, is_sure=stops)


def _lacking(case: Case, file: str, text: str, phase: str) -> Iterator[tuple[str, str, bool]]:
    """Each program, its package, and whether it is sure to run."""
    for program, is_sure in programs_of(file, text).items():
        packages = case.traits.tools.get(program, "").split()
        is_downloaded = program == "bazel" and case.trace.bazel
        if packages and not (is_downloaded or case.has_for_the_build(packages, phase)):
            yield program, packages[0], is_sure


def _run_by(case: Case, call: Call) -> str | None:
    """The file of the tree that the call runs as a script."""
    if call.program in ("sh", "bash", "python", "python3") and call.argv[1:]:
        word = call.argv[1]
    elif "/" in call.argv[0]:
        word = call.argv[0]
    else:
        return None
    return None if word.startswith("-") else case.in_the_tree(call.path(word))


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
