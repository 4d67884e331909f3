"""A Plan that stops where Bazel has analysed each run, and so compiles nothing.

Any builder can build such a Plan. Its trees lie where the full build's will, so Bazel finds
what it downloaded and worked out there.
"""

import re
from dataclasses import replace
from pathlib import Path

from pkggen.bash import writing
from pkggen.build.log import ANALYSIS
from pkggen.build.request import Request
from pkggen.build.status import say
from pkggen.plan.actions import Action, Bazel, Step, WheelFolder, WheelScript
from pkggen.plan.origin import Origin, Stated
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run, Variant
from pkggen.targets.shell.helpers import called

_ORIGIN = Origin("pkggen's analysis", 0)
# With these a step can reach what an earlier run compiled, or what a component did.
_OF_EARLIER_RUNS = r"\$\{?(STAGE|TREES)\b"
_OF_COMPONENTS = r"\$\{?COMPONENTS\b"
# An adopted PKGBUILD's steps may use these too, but its prepare() only finds the sources there.
_BESIDE_THE_TREE = r"\$\{?srcdir\b|(?<![\w./])\.\./"


def is_wanted(plan: Plan, request: Request) -> bool:
    """Unless the command line decides: whether a Bazel run would wait for another's compile."""
    if request.analyze is not None:
        return request.analyze
    runs = [run for part in (*plan.components, plan) for run in part.runs]
    compiles = [run for run in runs if run.bazel or run in plan.runs]
    return any(run.bazel for run in compiles[1:])


def up_to_analysis(plan: Plan) -> Plan:
    """It says which runs it has to leave unanalysed."""
    return replace(
        plan.alone,
        variants=tuple(_variant(plan, variant) for variant in plan.variants),
        components=tuple(map(up_to_analysis, plan.components)),
    )


def _variant(plan: Plan, variant: Variant) -> Variant:
    runs = tuple(_run(plan, variant, run) for run in variant.runs)
    packages = tuple(replace(package, install=(), patches=()) for package in variant.packages)
    return replace(variant, runs=runs, packages=packages)


def _run(plan: Plan, variant: Variant, run: Run) -> Run:
    words = (plan.recipe, "" if variant.name == "default" else variant.name, run.name)
    name = " ".join(filter(None, words))
    actions = [_without_building(action) for action in run.actions if not _needs_a_compile(action)]
    for index, action in enumerate(actions):
        if isinstance(action, Step) and _may_need_an_earlier_compile(plan, variant, run, action):
            say(f"note: {name} is not analysed: {action.file} may need what is compiled before it")
            return replace(run, actions=tuple(actions[:index]))
    if not run.bazel:
        say(f"note: {name} has no Bazel targets, so it is only prepared and configured")
    actions.insert(len(run.preparation), _announcement(name))
    return replace(run, actions=tuple(actions))


def _may_need_an_earlier_compile(plan: Plan, variant: Variant, run: Run, step: Step) -> bool:
    patterns = [_OF_COMPONENTS] if plan.components else []
    if run is not variant.runs[0]:
        patterns.append(_OF_EARLIER_RUNS)
        if step.phase == "configure":
            patterns.append(_BESIDE_THE_TREE)
    helpers = {helper.function: helper.text for helper in variant.helpers}
    code = "\n".join([step.text, *called(step.text, helpers).values()])
    return any(re.search(pattern, code) for pattern in patterns)


def _needs_a_compile(action: Action) -> bool:
    if isinstance(action, Step):
        return action.phase in ("build", "check")
    return isinstance(action, WheelScript | WheelFolder)


def _without_building(action: Action) -> Action:
    if isinstance(action, Bazel):
        return replace(action, flags=(*action.flags, Stated("--nobuild", _ORIGIN)))
    return action


def _announcement(name: str) -> Step:
    """The log's reader takes its line for a stage, so progress and errors name the run."""
    function = f"_announce_{name.encode().hex()}"
    text = f"echo {writing.quote(f'==> Starting {ANALYSIS} {name}...')}\n"
    return Step("configure", function, function, text, Path(function), _ORIGIN)
