"""What makepkg 7.1 refuses in a PKGBUILD, before it downloads anything.

A value that only running the file would tell is not judged.
"""

from collections.abc import Iterator

from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.lint import functions, kinds, values
from pkggen.pkgbuild.lint.refusal import Refusal


def refusals(pkgbuild: Pkgbuild) -> Iterator[Refusal]:
    """There are none for a file in which `source` or `eval` may declare anything."""
    if pkgbuild.is_complete:
        yield from functions.refusals(pkgbuild)
        yield from kinds.refusals(pkgbuild)
        yield from values.refusals(pkgbuild)
