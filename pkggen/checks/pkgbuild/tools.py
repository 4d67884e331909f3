"""A program that the build runs must come from base-devel, or from one of its dependencies."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from pkggen.checks.finding import Finding, Result, Severity
from pkggen.checks.readers.packages import Repositories
from pkggen.errors import PkggenError
from pkggen.pkgbuild.reading import Reading
from pkggen.plan.relation import Relation

# For each program: its package, and then others that surely bring it.
_PACKAGES = {
    **{name: name for name in ("patchelf", "unzip", "zip", "rsync", "scons", "doxygen")},
    **{name: name for name in ("chrpath", "dos2unix", "wget", "npm", "yarn", "swig", "ant")},
    **dict.fromkeys(("cmake", "ctest"), "cmake *-cmake extra-cmake-modules"),
    **dict.fromkeys(("meson", "arch-meson"), "meson meson-python"),
    **dict.fromkeys(("python", "python3"), "python python-* cython meson scons"),
    "ninja": "ninja meson",
    "git": "git",
    "svn": "subversion",
    "hg": "mercurial",
    "bazel": "bazel bazel* bazelisk*",
    "cargo": "cargo rust rustup cargo-*",
    "go": "go gcc-go go-*",
    "pip": "python-pip",
    "mvn": "maven",
}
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
        if source.is_repository and system in _PACKAGES:
            origin = reading.sources[source.name].origin
            yield _PACKAGES[system], f"{source.name} is fetched with {system}", origin
    for call in reading.script.calls:
        is_downloaded = call.program == "bazel" and reading.plan.bazel
        if call.conditions or call.may_fail or is_downloaded or call.program not in _PACKAGES:
            continue
        origin = str(reading.script.at(call.line))
        yield _PACKAGES[call.program], f"the build runs {call.program}", origin
        match call.argv:
            case [_, "-m", module, *_] if module in _MODULES and call.program.startswith("python"):
                packages = f"python-{module} python-{module}-*"
                yield packages, f"the build runs python -m {module}", origin
