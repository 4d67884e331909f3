"""A variable that makes a variant what its name says must have that value."""

from collections.abc import Iterator

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.tree import Tree

NAME = "variable"


def check(case: Case, _tree: Tree | None) -> Iterator[Result]:
    for name, wanted in case.keys.variables.must_be.items():
        export = case.env.get(name)
        value = export.value if export else ""
        if value == wanted:
            continue
        if case.plan.is_read and not value:
            yield Unchecked(NAME, f"{name} must be {wanted}, and the text does not give its value")
            continue
        stated = case.run.origins.of("check.variables.must_be") or case.plan.source.origin
        found = f"is {value}" if value else "is not set"
        message = f"{name} {found}, so the packages are not the variant that they are named for"
        fix = f"set it to {wanted}, or build another variant"
        yield Finding(
            "variable", "error", name, str(export.origin if export else stated), message, fix
        )
