"""The bash inside a formula: the recipe's steps, and a function for each run and the keg."""

from itertools import count

from pkggen.bash import writing
from pkggen.plan.source import Source
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.shell import actions, steps
from pkggen.targets.shell.helpers import called

PACKAGE = "package"


def _locate(source: Source) -> str:
    return writing.under("SOURCES", writing.quote(source.name))


# brew unpacks the tree. Bazel's arguments come from Ruby, which knows the system and the jobs.
_DIALECT = actions.Dialect(_locate, bazel=lambda _bazel: ['bazel build "$@"'])


def build_functions(keg: Keg) -> dict[str, str]:
    """By a run's name. Runs like a.b and a-b are one identifier, so the later gets a number."""
    names: dict[str, str] = {}
    for run in keg.plan.runs:
        plain = writing.identifier(f"build_{run.name}") if run.name else "build"
        choices = (f"{plain}_{number}" if number > 1 else plain for number in count(1))
        names[run.name] = next(name for name in choices if name not in names.values())
    return names


def bodies(keg: Keg) -> dict[str, list[str]]:
    """The functions that `install` calls, by name. One with nothing to do is left out."""
    names = build_functions(keg)
    work = {names[run.name]: keg.left_to_bash(run) for run in keg.plan.runs}
    work[PACKAGE] = [action for package in keg.plan.packages for action in package.actions]
    return {name: body for name in work if (body := actions.script(work[name], _DIALECT))}


def script(keg: Keg) -> str:
    """Its arguments are a function's name, and that function's own. Empty if it has none."""
    functions = [writing.function(name, body) for name, body in bodies(keg).items()]
    if not functions:
        return ""
    # brew may have made every edit, and then no line calls their functions. All steps stay.
    code = "\n".join([*functions, *(step.function for step in keg.plan.steps)])
    definitions = called(code, steps.definitions([keg.plan])).values()
    return "\n\n".join(["set -e", *functions, *definitions, '"$@"\n'])
