"""The bash inside a formula: the recipe's steps, and a function for each run and the keg."""

from dataclasses import replace

from msgspec import structs

from pkggen.plan.output import Run
from pkggen.plan.source import Source
from pkggen.recipe.keys.layer import Bazel
from pkggen.shell import bash
from pkggen.targets import steps
from pkggen.targets.homebrew.keg import Keg


def build_function(run: Run) -> str:
    return bash.identifier(f"build_{run.name}" if run.name else "build")


def bodies(keg: Keg) -> dict[str, list[str]]:
    """The functions that `install` calls, by name. One with nothing to do is left out."""
    found = {build_function(run): _build(run, steps.shared_env(keg.runs)) for run in keg.runs}
    lines = (steps.install_lines(package, _locate) for package in keg.plan.packages)
    found["package"] = [line for package in lines for line in package]
    return {name: body for name, body in found.items() if body}


def script(keg: Keg) -> str:
    """Its arguments are a function's name, and that function's own. Empty if it has none."""
    functions = [bash.function(name, body) for name, body in bodies(keg).items()]
    parts = ["set -e", *functions, *steps.definitions(keg.plan).values(), '"$@"\n']
    return "\n\n".join(parts) if functions else ""


def _locate(source: Source) -> str:
    return bash.under("SOURCES", bash.quote(source.name))


def _build(run: Run, shared: dict[str, str]) -> list[str]:
    own = {key: value for key, value in run.scope.keys.env.items() if key not in shared}
    prepare = [line for action in steps.prepare_actions(run, _locate) for line in action]
    return [*prepare, *steps.exports(own, run.scope.keys.tunable), *_build_lines(run)]


def _build_lines(run: Run) -> list[str]:
    """Bazel's arguments come from Ruby, which knows the system and the number of jobs."""
    if not run.scope.keys.bazel.targets:
        return steps.build_lines(run)
    keys = structs.replace(run.scope.keys, bazel=Bazel(targets=("ARGUMENTS",)))
    lines = steps.build_lines(replace(run, scope=replace(run.scope, keys=keys)))
    return ['bazel build "$@"' if line == "bazel build ARGUMENTS" else line for line in lines]
