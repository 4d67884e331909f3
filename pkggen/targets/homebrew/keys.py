"""The `homebrew` table of a layer."""

from typing import Annotated

from msgspec import field

from pkggen.plan.targets import TargetKeys
from pkggen.schema import Inside, Level, Lines, Text, Variable, doc
from pkggen.tomlfile import Table, matching

_Python = Annotated[str, matching(r"(?:3\.[0-9]{1,3})?", 'a Python release, like "3.13"')]


class System(Table, frozen=True):
    """One formula serves macOS and Linux, so `when` cannot tell them apart."""

    depends: Annotated[Lines, doc("Formulas needed at run time, on this system alone")] = ()
    makedepends: Annotated[Lines, doc("Formulas needed to build, on this system alone")] = ()
    path: Annotated[
        tuple[Inside, ...],
        doc('Folders under opt/ to put first on PATH, like "coreutils/libexec/gnubin"'),
    ] = ()
    env: Annotated[dict[Variable, Text], doc("Exported for the build, on this system alone")] = (
        field(default_factory=dict)
    )


class OutputKeys(Table, frozen=True):
    python: Annotated[
        _Python, doc('The release that $PYTHON is, like "3.13"; by default any python3')
    ] = ""
    from_macos: Annotated[Lines, doc("Those of the dependencies to write as uses_from_macos")] = ()
    macos: Annotated[System, doc("What holds on macOS alone")] = System()
    linux: Annotated[System, doc("What holds on Linux alone")] = System()


class RunKeys(Table, frozen=True):
    dylib_targets: Annotated[bool, doc("On macOS, Bazel's target NAME.so is NAME.dylib")] = False


class PackageKeys(Table, frozen=True):
    wheel: Annotated[bool, doc("Keep the staged wheel in pkgshare, and test it in a venv")] = False
    caveats: Annotated[Text, doc("What brew prints after it installs the formula")] = ""


KEYS = TargetKeys({Level.OUTPUT: OutputKeys, Level.RUN: RunKeys, Level.PACKAGE: PackageKeys})
