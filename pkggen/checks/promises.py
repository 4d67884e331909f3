"""A variable that makes a variant what its name says must have that value."""

from collections.abc import Iterator

from pkggen.bash.values import is_known
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, unchecked

NAME = "variable"


def check(case: Case) -> Iterator[Finding]:
    for name, wanted in case.keys.variables.must_be.items():
        export = case.env.get(name)
        value = export.value if export else ""
        if value == wanted:
            continue
        may_be_set = not (export or (case.trace.is_complete and case.build.compile))
        if may_be_set or not is_known(value):
            yield unchecked(f"{name} must be {wanted}, and the text does not give its value")
            continue
        origin = str(export.origin) if export else case.origin_of("check.variables.must_be")
        found = f"is {value}" if value else "is not set"
        message = f"{name} {found}, so the packages are not the variant that they are named for"
        fix = f"set it to {wanted}, or build another variant"
        yield Finding("error", name, message, fix, origin=origin)
