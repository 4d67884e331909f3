"""Installing built packages in a scratch root, and using them.

A target's module here defines VERIFIER, which installs; the checks are the same for all.
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

from pkggen.build.verify.files import check_files
from pkggen.build.verify.installed import Verifier
from pkggen.build.verify.programs import check_programs
from pkggen.build.verify.result import Result
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.targets import TARGETS
from pkggen.targets.traits import traits_of


def verifier_of(package: Path) -> Verifier:
    globs = {glob: target for target in TARGETS for glob in traits_of(target).package_files}
    for glob, target in globs.items():
        if fnmatchcase(package.name, glob):
            verifier: Verifier = import_module(f"{__name__}.{target}").VERIFIER
            return verifier
    raise PkggenError(f"{package} is not a package", f"give {' or '.join(globs)} files")


def verify(plan: Plan, packages: Sequence[Path], python: Path | None) -> Iterator[Result]:
    """Each result as it is known. Variants exclude each other, so each gets its own root."""
    verifier = verifier_of(packages[0])
    by_name = {verifier.identify(path).name: path for path in packages}
    yield from verifier.inspect(plan, by_name)
    for variant in plan.variants:
        present = {p.name: by_name[p.name] for p in variant.packages if p.name in by_name}
        if not present:
            continue
        # /tmp is often in memory, and too small for a large package.
        place = None if "TMPDIR" in os.environ else "/var/tmp"
        with tempfile.TemporaryDirectory(prefix="pkggen-verify-", dir=place) as scratch:
            result, installed = verifier.install(plan, variant, present, Path(scratch), python)
            yield result
            if installed:
                yield from check_files(installed)
                yield from check_programs(installed, Path(scratch))
