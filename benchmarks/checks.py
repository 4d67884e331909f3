"""Run verify's checks that start no program, on packages that are unpacked already.

Usage: python -m benchmarks.checks FOLDER [--against], where `unpack` has filled FOLDER.
With --against, the release is also compared with itself.
"""

import pickle
import sys
from pathlib import Path

from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.verify.arch import VERIFIER
from pkggen.verify.checks import AGAINST_EARLIER, OF_CODE, OF_FILES, OF_PYTHON
from pkggen.verify.installed import Installed, Release, Toolchain
from pkggen.verify.references import references_in
from pkggen.verify.result import results
from pkggen.verify.unpack import unpack as unpack_packages
from pkggen.version import Version


def unpack(folder, paths, variant):
    packages = tuple(map(VERIFIER.read, paths))
    folder.mkdir(parents=True, exist_ok=True)
    release = Release(packages, unpack_packages(packages, folder / "root"))
    (folder / "release").write_bytes(pickle.dumps((release, variant)))


def main(folder, against):
    stored = (folder / "release").read_bytes()
    release, name = pickle.loads(stored)
    first = release.packages[0]
    at = Version.parse(first.version)
    [variant] = resolve(
        Workspace(folder), first.base, at=at, variants=[name], prebuilt=True
    ).variants
    installed = Installed(
        release=release,
        earlier=pickle.loads(stored)[0] if against else None,  # a copy, which is read anew
        variant=variant,
        layout=VERIFIER.layout(release.machine),
        catalogue=None,
        is_native=False,
        trust="none",
        toolchain=Toolchain(),
        scratch=folder,
        scripts=VERIFIER.scripts,
        references=references_in(release.root, VERIFIER.layout(release.machine), release.packages),
        untidied=None,
    )
    for module in (*OF_FILES, *OF_CODE, *OF_PYTHON, *AGAINST_EARLIER):
        for verdict in module.check(installed):
            for result in results(name, verdict, variant.verification.waivers):
                assert result.status != "failed", result


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--against" in sys.argv)
