"""Ruby's value for each of the variables that steps read."""

from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.shell.variables import Variables
from pkggen.targets.homebrew.keys import OutputKeys
from pkggen.targets.homebrew.ruby import string


def python_program(plan: Plan) -> str:
    return f"python{plan.table(OutputKeys).python or 3}"


def staged(source: Source) -> str:
    """Where `install` puts a resource."""
    return f"work/{string(f'sources/{source.name}')}"


def variables_of(plan: Plan) -> Variables:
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
