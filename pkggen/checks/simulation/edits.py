"""Making an edit as the build will, and saying why one finds nothing."""

import os
import shutil

from pkggen.bounded import FILE_MIB, OverLimit, run_bounded
from pkggen.checks.advice import did_you_mean, quoted
from pkggen.errors import PkggenError
from pkggen.plan.actions import Edit
from pkggen.sources.network import MIB
from pkggen.targets.shell.actions import sed_replacement


def edited(content: bytes, edit: Edit) -> bytes | None:
    """The file after the edit, or None if the edit finds nothing in it."""
    if not edit.is_pattern:
        return _replaced(content, edit.find.encode(), edit.replace.encode())
    if "\1" in edit.find + edit.replace:
        # It ends the substitution, and sed would take the rest for commands to run.
        raise BadPattern("pkggen, as it has the character U+0001")
    # sed itself, since Python's patterns prefer the first alternative and POSIX's the longest.
    substitution = f"s\1{edit.find}\1{sed_replacement(edit.replace)}\1g"
    if not run_sed(content, "-E", "-n", f"\\\1{edit.find}\1="):
        return None
    return run_sed(content, "-E", substitution)


def _replaced(content: bytes, old: bytes, new: bytes) -> bytes | None:
    count = content.count(old)
    if len(content) + count * (len(new) - len(old)) > FILE_MIB * MIB:
        raise OverLimit(f"an edit makes a file of more than the limit of {FILE_MIB} MiB")
    return content.replace(old, new) if count else None


def run_sed(content: bytes, *arguments: str, locale: str = "C") -> bytes:
    if not shutil.which("sed"):
        raise PkggenError("sed is not installed, so no pattern was tried")
    done = run_bounded(
        ["sed", *arguments], {**os.environ, "LC_ALL": locale, "LANGUAGE": "C"}, content
    )
    if done.returncode:
        raise BadPattern(done.stderr.decode(errors="replace").strip())
    return done.stdout


class BadPattern(Exception):
    """sed refuses the pattern, so the build would stop. The text is sed's own."""


def how_to_fix(content: bytes, edit: Edit, drop: str) -> str:
    """The fix for an edit that finds nothing. `drop` says how to be rid of it."""
    text, find, new = content.decode(errors="replace"), edit.find, edit.replace
    if edit.is_pattern:
        return f"correct the pattern, or {drop}"
    if find in text.replace("\r\n", "\n"):
        return r"the file's lines end in \r\n: write that in `find`"
    if len(new.strip()) > 3 and new in text:
        return f"it has {quoted(new)} already: {drop}"
    pieces = {line.strip() for line in text.splitlines()}
    if len(find.split()) == 1:
        pieces.update(text.split())
    return did_you_mean(find[:200], {p for p in pieces if len(p) <= 200}, drop)
