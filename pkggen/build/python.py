"""The Python that a package is built for."""

import shutil
from pathlib import Path

from pkggen.build import user
from pkggen.build.process import output_of
from pkggen.errors import PkggenError

_SYSTEM = ("/usr/bin/python", "/usr/bin/python3")
ASK_VERSION = ("-c", "import sys; print('%d.%d' % sys.version_info[:2])")


def system_python() -> Path | None:
    """Not the one that runs pkggen, which may be a virtual environment's."""
    return next((Path(found) for name in _SYSTEM if (found := shutil.which(name))), None)


def python_version(python: Path) -> str:
    """Like 3.11; empty if it is no Python that runs here."""
    return output_of([python, *ASK_VERSION])


def python_for_builder(given: Path | None) -> Path:
    """The one given, or where the builder cannot run it, another of the same version."""
    python = given or system_python()
    if python is None or not (version := python_version(python)):
        raise PkggenError(
            f"{python or _SYSTEM[0]} is no Python that runs", "name one with --python"
        )
    for candidate in (python, python.resolve(), Path(f"/usr/bin/python{version}")):
        # Only running it tells: a virtual environment's copy may have its library out of reach.
        if output_of([candidate, "-I", *ASK_VERSION], **user.identity()) == version:
            return candidate
    raise PkggenError(
        f"--python: the user that builds, nobody, cannot run {python}",
        "name one in a folder that any user can reach",
    )
