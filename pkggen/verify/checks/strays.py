"""No file is left over from the build, or is one that many packages would have to share."""

import re
import stat
from collections.abc import Iterator

from pkggen.checks.finding import Finding, Severity
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_SITE = r"/usr/lib/python3[^/]*/(site|dist)-packages"
_SHARED = "is made for the whole system, so it conflicts with any other package's"
_TOO_COMMON = "has a name that other projects ship by mistake too, and would conflict with theirs"
_LEFT_OVER = "is left over from the build"
_KINDS: dict[str, tuple[Severity, str]] = {
    r"/usr/share/info/dir(\.gz|\.old)?": ("error", _SHARED),
    r"/usr/(lib|share)/.*/perllocal\.pod": ("error", _SHARED),
    r"/usr/share/applications/mimeinfo\.cache": ("error", _SHARED),
    r"/usr/share/icons/hicolor/icon-theme\.cache": ("error", _SHARED),
    r"/usr/share/glib-2\.0/schemas/gschemas\.compiled": ("error", _SHARED),
    r"/usr/share/mime/(mime\.cache|globs2?|magic|aliases|subclasses|types)": ("error", _SHARED),
    r"/etc/(ld\.so\.cache|passwd|group|shadow)|/var/lib/scrollkeeper": ("warning", _SHARED),
    rf"{_SITE}/(easy-install\.pth|__init__\.py|site\.py)": ("error", _SHARED),
    rf"{_SITE}/(tests?|docs?|examples?|benchmarks?|build|scripts|src)": ("warning", _TOO_COMMON),
    rf"{_SITE}/(README|LICEN[CS]E|CHANGELOG|COPYING|NOTICE)[^/]*": ("warning", _TOO_COMMON),
    r".*/(\.git|\.svn|\.hg|\.doctrees|\.pytest_cache|CMakeFiles)": ("warning", _LEFT_OVER),
    r".*/[^/]+\.(orig|rej|swp)": ("warning", _LEFT_OVER),
    r"(?s:.*\n.*)": ("error", "has a line break in its name, which makepkg and dpkg refuse"),
}
_ANY = re.compile("|".join(f"(?:{pattern})" for pattern in _KINDS))


def check(installed: Installed) -> Iterator[Verdict]:
    yield Verdict("stray", "no stray file", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    for path, entry in installed.root.entries.items():
        if not (stat.S_ISREG(entry.mode) or stat.S_ISDIR(entry.mode) or stat.S_ISLNK(entry.mode)):
            yield Finding("warning", path, f"{path} is a device, a pipe or a socket")
        elif _ANY.fullmatch(path):
            severity, why = next(kind for each, kind in _KINDS.items() if re.fullmatch(each, path))
            yield Finding(severity, path, f"{path} {why}", "leave it out of the package")
