"""Ruby's value for each of the variables that steps read."""

from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.targets.homebrew.keys import OutputKeys
from pkggen.targets.homebrew.ruby import string
from pkggen.targets.shell.variables import Variables


def python_program(plan: Plan) -> str:
    return f"python{plan.table(OutputKeys).python or 3}"


def staged(source: Source) -> str:
    """Where `install` puts a resource."""
    return f"work/{string(f'sources/{source.name}')}"


def variables_read_by(script: str, plan: Plan) -> dict[str, str]:
    """STAGE is always among them, since a step may source a file of the tree that reads it."""
    read, exported = _variables(plan).read_by(["STAGE", script]), _of_one_system(plan)
    return {
        name: f"ENV.fetch({string(name)}, {value})" if name in exported else value
        for name, value in read.items()
    }


def overwrites(name: str, plan: Plan) -> bool:
    """Whether the script's own assignment would take the place of this entry of ENV."""
    return name in _variables(plan).read_by([name], unless=_of_one_system(plan))


def _of_one_system(plan: Plan) -> set[str]:
    keys = plan.table(OutputKeys)
    return {*keys.macos.env, *keys.linux.env}


def _variables(plan: Plan) -> Variables:
    extras = {extra.variable: staged(extra.source) for extra in plan.extras}
    return Variables(
        stage='work/"stage"',
        version="version",
        python=f'which("{python_program(plan)}")',
        jobs="ENV.make_jobs",
        destdir='""',
        prefix="prefix",
        libdir="lib",
        licensedir="prefix",
        others={"SOURCES": 'work/"sources"', **extras},
    )
