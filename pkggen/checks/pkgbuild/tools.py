"""A program that the build runs must come from base-devel, or from one of its dependencies."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from pkggen.checks.finding import Finding, Result, Severity
from pkggen.checks.readers.packages import Repositories
from pkggen.errors import PkggenError
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.relation import Relation
from pkggen.targets.arch.traits import TOOLS

_MODULES = ("build", "installer", "pip", "pytest")  # as in `python -m build`


def check(reading: Reading, repositories: Repositories) -> Iterator[Result]:
    script = reading.script
    keys = ("depends", "makedepends", "checkdepends")
    have = {
        Relation.parse(e).name for key in keys for e in script.info.all(key, "", script.machine)
    }
    try:
        is_sure = script.is_complete and have <= repositories.official.keys()
        have = repositories.brought_by(have | {"base-devel"})
    except PkggenError:
        is_sure = False
    severity: Severity = "error" if is_sure else "warning"
    needs = {packages: (what, origin) for packages, what, origin in reversed(list(_needs(reading)))}
    for packages, (what, origin) in reversed(needs.items()):
        package, *others = packages.split()
        if not any(fnmatchcase(name, glob) for name in have for glob in (package, *others)):
            message = f"{what}, and makedepends lacks {package}"
            fix = f"add {package} to makedepends"
            fix += "" if is_sure else ", unless another dependency brings it"
            yield Finding("tool", severity, package, origin, message, fix)


def _needs(reading: Reading) -> Iterator[tuple[str, str, str]]:
    """The packages that would do, what needs one of them, and where."""
    for source in reading.script.info.sources(reading.script.machine):
        system = (source.url or "").partition("+")[0].partition(":")[0]
        if source.is_repository and system in TOOLS:
            origin = reading.sources[source.name].origin
            yield TOOLS[system], f"{source.name} is fetched with {system}", origin
    for call in reading.script.calls:
        is_downloaded = call.program == "bazel" and reading.plan.bazel
        if call.conditions or call.may_fail or is_downloaded or call.program not in TOOLS:
            continue
        origin = str(reading.script.at(call.line))
        yield TOOLS[call.program], f"the build runs {call.program}", origin
        match call.argv:
            case [_, "-m", module, *_] if module in _MODULES and call.program.startswith("python"):
                packages = f"python-{module} python-{module}-*"
                yield packages, f"the build runs python -m {module}", origin
