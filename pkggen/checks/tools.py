"""A program that the build runs must come from the base system, or from one of its dependencies."""

import posixpath
from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.bash.values import computed, shown
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.plan.source import GitSource, Repository
from pkggen.trace import usage

NAME = "tool"
_MODULES = ("build", "installer", "pip", "pytest")  # as in `python -m build`


def check(case: Case) -> Iterator[Finding]:
    yield from _for_the_sources(case)
    # A script that looks for a program is ready to do without it.
    optional = {name for call in case.commands for name in usage.looked_for(call)}
    for call in sorted(case.commands, key=lambda call: bool(call.conditions)):
        if call.is_optional or not call.phase:
            continue
        for command, packages in _needs(case, call):
            if command in optional or case.has_for_the_build(packages, call.phase):
                continue
            runs = f"{posixpath.basename(call.script.name)} runs {command}"
            is_sure = not call.conditions
            yield case.lacks(packages[0], runs, str(call.origin), call.phase, is_sure=is_sure)


def _for_the_sources(case: Case) -> Iterator[Finding]:
    if not case.traits.goes_to_aur:
        return
    for source in (each.source for each in case.trace.inputs):
        if isinstance(source, GitSource | Repository):
            system = source.key.partition("+")[0].partition(":")[0]
            packages = case.traits.tools.get(system, "").split()
            if packages and not case.has_for_the_build(packages):
                needed_by = f"{shown(source.name)} is fetched with {system}"
                yield case.lacks(packages[0], needed_by, source.origin)


def _needs(case: Case, call: Call) -> Iterator[tuple[str, list[str]]]:
    """Each program that the call starts, with the packages that would do."""
    for program in usage.programs_run(call):
        packages = case.traits.tools.get(program, "").split()
        if packages and not _is_among_the_sources(case, call, program):
            yield program, packages
    prefix = case.traits.python_prefix
    match [call.program, *call.argv[1:]]:
        case ["python" | "python3", "-m", module, *_] if prefix and module in _MODULES:
            yield f"python -m {module}", [f"{prefix}{module}", f"{prefix}{module}-*"]


def _is_among_the_sources(case: Case, call: Call, program: str) -> bool:
    if program == "bazel" and case.trace.bazel:
        return True
    paths = [call.env.get("PATH", ""), *(a for a in call.assignments if a.startswith("PATH="))]
    if all(path in ("", computed("$PATH")) for path in paths):
        return False
    return any(program in each.source.name.lower() for each in case.trace.inputs)
