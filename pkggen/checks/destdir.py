"""A build system must install into the package's folder, and must not take that for its prefix."""

import re
from collections.abc import Iterator

from pkggen.bash.calls import Call
from pkggen.bash.values import PKGDIR, is_known, shown
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Severity
from pkggen.checks.readers.build_systems import MAKEFILES
from pkggen.checks.tree import Tree

NAME = "destdir"
# By a pattern for the command: how it is told the package's folder.
_INSTALLERS = {
    r"(make|ninja) (.* )?install( .*)?": 'DESTDIR="$pkgdir"',
    r"cmake --install .*|meson install.*": 'DESTDIR="$pkgdir"',
    r"python3? -m installer .*": '--destdir="$pkgdir"',
    r"python3? setup\.py install.*": '--root="$pkgdir"',
}
_AS_THE_PREFIX = re.compile(rf"(?i)(--|-DCMAKE_INSTALL_)?prefix(:PATH)?={re.escape(PKGDIR)}\b.*")


def check(case: Case, tree: Tree | None) -> Iterator[Finding]:
    if not (case.traits.goes_to_aur and case.trace.is_complete):
        return
    for call in case.commands:
        if call.phase and not call.origin.is_bundled:
            yield from _as_the_prefix(case, call, tree)
        if call.phase.startswith("package_") and not call.conditions:
            yield from _into_the_system(case, call)


def _as_the_prefix(case: Case, call: Call, tree: Tree | None) -> Iterator[Finding]:
    word = next(filter(_AS_THE_PREFIX.fullmatch, call.argv), None)
    if not word:
        return
    if call.program == "make":  # A Makefile that knows no DESTDIR leaves no other way.
        folder = case.in_the_tree(call.folder)
        paths = [f"{folder}/{name}".lstrip("/") for name in MAKEFILES if folder is not None]
        if not (tree and any("DESTDIR" in (tree.text(path) or "") for path in paths)):
            return
    elif not (call.program.endswith("configure") or call.program in ("cmake", "meson")):
        return
    message = f"{shown(word)} may put the package's folder into the files that are installed"
    fix = 'give the real prefix, and install with DESTDIR="$pkgdir"'
    yield Finding("warning", call.program, message, fix, origin=str(call.origin))


def _into_the_system(case: Case, call: Call) -> Iterator[Finding]:
    command = " ".join([call.program, *call.argv[1:]])
    option = next((o for each, o in _INSTALLERS.items() if re.fullmatch(each, command)), None)
    settings = [*call.words, *call.env.values()]
    is_told = (
        any(PKGDIR in word or "DESTDIR=" in word for word in settings) or "DESTDIR" in call.env
    )
    if not option or is_told or not is_known(*call.argv):
        return
    # The build may have been given a folder of its own to install into.
    elsewhere = [word for each in case.build.calls if each is not call for word in each.words]
    if any(
        re.search(r"(?i)(prefix|root|dir)\S*=.*/?\$", shown(word))
        for word in (*elsewhere, *settings)
    ):
        return
    is_named_anywhere = any(PKGDIR in word for word in elsewhere) or "pkgdir" in case.code
    severity: Severity = "warning" if is_named_anywhere else "error"
    message = f"`{call}` installs into the system, and not into the package"
    yield Finding(severity, call.program, message, f"give it {option}", origin=str(call.origin))
