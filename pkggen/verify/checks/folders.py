"""No file lies in a folder that the distribution has as a link, forbids, or never searches."""

import stat
from collections.abc import Iterator
from fnmatch import filter as matching

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.layout import FORBIDDEN, OF_THE_ADMINISTRATOR
from pkggen.verify.result import Verdict, some

_USUAL = ("/bin", "/boot", "/etc", "/lib", "/opt", "/sbin", "/srv", "/usr", "/var")


def check(installed: Installed) -> Iterator[Verdict]:
    yield Verdict("folder", "files are in the distribution's folders", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    layout, entries = installed.layout, installed.root.entries
    for folder, target in layout.links.items():
        if folder in entries and folder not in installed.root.links:
            message = f"{folder} is a link of the base system{_holding(installed, folder)}"
            yield Finding("error", folder, message, f"install into {target}")
    for folder, reason in FORBIDDEN.items():
        if holding := _holding(installed, folder):
            yield Finding("error", folder, f"{folder} {reason}{holding}")
    for glob, right in layout.unsearched.items():
        for folder in matching(entries, glob):
            if folder.count("/") > glob.count("/"):  # Its * has matched several folders.
                continue
            message = f"nothing looks in {folder}{_holding(installed, folder)}"
            yield Finding("warning", folder, message, f"install into {right}")
    for folder, right in OF_THE_ADMINISTRATOR.items():
        if folder in entries and (holding := _holding(installed, folder)):
            message = f"{folder} is for the administrator's own files{holding}"
            yield Finding("warning", folder, message, f"install into {right}")
    known = {*_USUAL, *FORBIDDEN, *layout.links, *layout.unsearched}
    for path in (path for path in entries if path.count("/") == 1 and path not in known):
        yield Finding("warning", path, f"{path} is no usual folder{_holding(installed, path)}")


def _holding(installed: Installed, folder: str) -> str:
    entries = installed.root.entries.items()
    inside = [p for p, e in entries if p.startswith(f"{folder}/") and not stat.S_ISDIR(e.mode)]
    return f", and the package puts {some(inside)} there" if inside else ""
