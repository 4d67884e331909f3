"""Packaging has not damaged what was built.

`build` keeps a copy of each file that makepkg's tidying might harm. Without those, only the marks
that stripping leaves on some kinds of file can tell.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pkggen.build.elf import DamagedElf, Extent, extent_of
from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_FIX = "add !strip to options; in Debian, leave the file out of dh_strip with -X"
_APPIMAGE_SECTIONS = {".upd_info", ".sha256_sig"}


def check(installed: Installed) -> Iterator[Verdict]:
    copies = dict(_copies(installed))
    if copies or installed.root.of_any_elf:
        yield Verdict("strip", "packaging has damaged nothing", _findings(installed, copies))


def _copies(installed: Installed) -> Iterator[tuple[str, Path]]:
    if not installed.untidied:
        return
    for package in installed.release.packages:
        folder = installed.untidied / package.name
        for copy in sorted(folder.rglob("*")):
            if copy.is_file() and not copy.is_symlink():
                yield f"/{copy.relative_to(folder)}", copy


def _findings(installed: Installed, copies: dict[str, Path]) -> Iterator[Finding]:
    root = installed.root
    for path in copies:
        # A recipe names the files that it wants, and Arch drops these on purpose.
        if path.endswith(".a") and path not in root.entries and not installed.variant:
            fix = "to ship it, add staticlibs to options"
            yield Finding("warning", path, f"makepkg has dropped {path}", fix)
    for path in root.of_any_elf:
        with suppress(DamagedElf):  # The check of its machine says so.
            now = extent_of(root.at(path))
            yield from _of_a_file(path, extent_of(copies[path]) if path in copies else None, now)


def _of_a_file(path: str, before: Extent | None, now: Extent) -> Iterator[Finding]:
    is_an_appimage = path.lower().endswith(".appimage") or now.sections >= _APPIMAGE_SECTIONS
    if before and before.payload > now.payload:
        message = f"strip has cut off the {before.payload:,} bytes that followed the code in {path}"
        yield Finding("error", path, message, _FIX)
    elif is_an_appimage and not now.payload and "runtime" not in path.rpartition("/")[2]:
        yield Finding("error", path, f"{path} is an AppImage that has lost its content", _FIX)
    elif now.is_for_a_gpu and ".symtab" not in now.sections:
        message = f"{path} is GPU code without the table of symbols by which it is loaded"
        was_stripped = before and ".symtab" in before.sections
        yield Finding("error" if was_stripped else "warning", path, message, _FIX)
