"""What a distribution adds to the shared checks. A target's module defines VERIFIER as one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

from pkggen.checks.finding import Finding
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.targets import TARGETS
from pkggen.plan.variant import Package, Variant
from pkggen.sources.catalogue import Catalogue
from pkggen.targets.traits import traits_of
from pkggen.verify.installed import Installed, Toolchain
from pkggen.verify.layout import Layout
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Verdict

Check = Callable[[Installed], Iterator[Verdict]]


@dataclass(frozen=True, kw_only=True)
class Verifier:
    read: Callable[[Path], PackageFile]
    # Compares a package's fields with the recipe's.
    metadata: Callable[[Plan, Package, PackageFile], Verdict]
    # Checks all the packages of a build together, those that exclude each other too.
    together: Callable[[Sequence[PackageFile]], Iterator[Verdict]] = lambda _packages: iter(())
    # The packages of a variant that those of these names cannot be checked without.
    companions: Callable[[Variant, Collection[str]], set[str]] = lambda _variant, _names: set()

    # What the package manager says against installing these together. It gets a scratch folder.
    relations: Callable[[Sequence[PackageFile], Path], list[Finding]] = lambda _packages, _: []
    # What the package manager would run of a package, and verify never does.
    scripts: Callable[[PackageFile], list[str]]
    install_title: str

    # These take the packages' machine.
    layout: Callable[[str], Layout]
    is_native: Callable[[str], bool]
    # With --dbpath, and a test for the paths that matter.
    catalogue: Callable[[str, Path | None, Callable[[str], bool]], Catalogue | None]

    toolchain: Callable[[Plan, Path | None], Toolchain]  # for the Python of --python
    checks: tuple[Check, ...] = ()


def verifier_of(package: Path) -> Verifier:
    globs = {glob: target for target in TARGETS for glob in traits_of(target).package_files}
    for glob, target in globs.items():
        if fnmatchcase(package.name, glob):
            verifier: Verifier = import_module(f"pkggen.verify.{target}").VERIFIER
            return verifier
    raise PkggenError(f"{package} is not a package", f"give {' or '.join(globs)} files")
