"""What makes the real tools start sooner. It changes nothing of what they do to a build."""

import functools
from pathlib import Path

from tests.support import real

_LIBRARY = Path("/usr/share/makepkg")
# Bazel's server lives for seconds here, which never repays the optimising compiler.
FOR_BAZEL = {"JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"}


@functools.cache
def without_makepkgs_lint():
    """Variables with which makepkg does not lint the PKGBUILD, twice for each build.

    That takes seconds, and the tests that run `makepkg --printsrcinfo` have it judge each form.
    """

    def fill(folder):
        for path in _LIBRARY.glob("*"):
            if path.name != "lint_pkgbuild.sh":
                (folder / path.name).symlink_to(path)
        # pkgver() has its result checked by a function of the lint.
        text = f"source {_LIBRARY}/lint_pkgbuild.sh\nlint_pkgbuild() {{ :; }}\n"
        (folder / "lint_pkgbuild.sh").write_text(text)

    # The first is for makepkg 7.1. Before 6.1 only its library can be changed, under this name.
    return {"MAKEPKG_LINT_PKGBUILD": "0", "LIBRARY": str(real.cached("makepkg-library", fill))}
