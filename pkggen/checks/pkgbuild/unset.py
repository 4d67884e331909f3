"""Where a PKGBUILD uses variables that it never sets. They are empty, so its Trace lacks them."""

from collections.abc import Iterator

from pkggen.bash.builtins import may_change_anything
from pkggen.bash.values import is_known
from pkggen.checks import unset
from pkggen.checks.finding import Finding
from pkggen.errors import PkggenError
from pkggen.pkgbuild.fields import is_read_by_makepkg
from pkggen.pkgbuild.following import Pkgbuild, follow
from pkggen.pkgbuild.srcinfo import SrcInfo

_PATHS = ("source", "url", "install", "changelog", "noextract", "backup")


def check(pkgbuild: Pkgbuild) -> Iterator[Finding]:
    known = {*unset.OF_MAKEPKG, *unset.given_in(pkgbuild.text)}
    names = [name for name in pkgbuild.read - known if name.isidentifier() and not name.isupper()]
    names = [name for name in names if name != "_" and not is_read_by_makepkg(name)]
    if not (names and pkgbuild.is_complete):
        return
    # Read again with those left open, it shows each place that they reach.
    try:
        marked = follow(pkgbuild.script, SrcInfo({}, {}), pkgbuild.machine, unknown=names)
    except PkggenError:
        return
    uses = list(_in_fields(marked))
    if not any(may_change_anything(call.argv) for call in marked.calls):
        uses += unset.uses_in(marked.calls)
    yield from (
        each for each in unset.findings(uses, pkgbuild.text, known) if each.subject in names
    )


def _in_fields(pkgbuild: Pkgbuild) -> Iterator[unset.Use]:
    for key, values in pkgbuild.written.base.items():
        if key.partition("_")[0] in _PATHS:
            for value in values:
                if not is_known(value):
                    yield unset.Use(value, pkgbuild.origin_of(key))
