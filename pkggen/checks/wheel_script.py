"""What makes the wheel must be there after Bazel: in the tree, or from one of the targets."""

import posixpath
from collections.abc import Iterator

from pkggen.checks.advice import did_you_mean
from pkggen.checks.bazel_targets import parts_of
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked
from pkggen.checks.tree import Tree
from pkggen.plan.actions import WheelFolder, WheelScript
from pkggen.trace import usage

NAME = "wheel-script"
_BUILT = "bazel-bin/"


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    wheel = case.build.wheel
    if isinstance(wheel, WheelScript):
        yield from _script(case, tree, posixpath.normpath(wheel.script))
    elif isinstance(wheel, WheelFolder):
        yield from _folder(case, posixpath.normpath(wheel.folder))


def _script(case: Case, tree: Tree, script: str) -> Iterator[Finding]:
    if not script.startswith(_BUILT):
        may_be_made = script.startswith("bazel-") or posixpath.basename(script) in case.code
        if not (tree.has(script) or may_be_made):
            message = f"the tree has no {script}{tree.moved(script)}"
            yield _finding(case, "wheel.script", script, message, "correct its path")
        return
    built = {posixpath.join(_BUILT, *label) for label in _labels(case)}
    if script in built or _has_wildcard(case, script):
        return
    folder, name = posixpath.split(script.removeprefix(_BUILT))
    file = tree.text(f"{folder}/BUILD") or tree.text(f"{folder}/BUILD.bazel") or ""
    is_named = f'"{name}"' in file or f"'{name}'" in file
    is_beside = any(package == folder for package, _ in _labels(case))
    if (is_named and is_beside) or _bazel_ran_before(case):
        yield unchecked(f"{script} is not built by name, though another target may build it")
    else:
        add = case.advice.add("bazel.targets", f"//{folder}:{name}")
        fix = add if is_named else did_you_mean(script, built, "correct its path", cutoff=0.9)
        yield _finding(case, "wheel.script", script, f"no target of the build makes {script}", fix)


def _folder(case: Case, folder: str) -> Iterator[Finding]:
    packages = (posixpath.join(_BUILT, package, "") for package, _ in _labels(case))
    is_filled = any(f"{folder}/".startswith(package) for package in packages)
    if folder.startswith(_BUILT) and not (
        is_filled or _has_wildcard(case, folder) or _bazel_ran_before(case)
    ):
        message = f"no target of the build writes to {folder}"
        fix = "correct the folder, or build the wheel's target"
        yield _finding(case, "wheel.folder", folder, message, fix)


def _labels(case: Case) -> list[tuple[str, str]]:
    targets = (entry.text for entry in case.bazel.targets)
    return [parts_of(target) for target in targets if not target.startswith("-")]


def _has_wildcard(case: Case, path: str) -> bool:
    """Whether a target like //a:all or //a/... may make the file."""
    return any(
        path.startswith(posixpath.join(_BUILT, folder.removesuffix("..."), ""))
        for folder, name in _labels(case)
        if folder.endswith("...") or name in ("all", "*", "all-targets")
    )


def _bazel_ran_before(case: Case) -> bool:
    calls = filter(usage.is_bazel, case.commands_before_bazel)
    return any("build" in call.argv or "run" in call.argv for call in calls)


def _finding(case: Case, key: str, path: str, message: str, fix: str) -> Finding:
    origin = case.origin_of(key)
    return Finding("error", path, message, fix, origin=origin)
