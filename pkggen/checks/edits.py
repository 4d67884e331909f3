"""Making an edit as the build will, and saying why one finds nothing."""

import os
import shutil
import subprocess

from pkggen.checks.case import did_you_mean, quoted
from pkggen.errors import PkggenError
from pkggen.plan.actions import Edit
from pkggen.shell.actions import sed_replacement

_SECONDS = 60


def edited(content: bytes, edit: Edit) -> bytes | None:
    """The file after the edit, or None if the edit finds nothing in it."""
    if not edit.is_pattern:
        find = edit.find.encode()
        return content.replace(find, edit.replace.encode()) if find in content else None
    # sed itself, since Python's patterns prefer the first alternative and POSIX's the longest.
    substitution = f"s\1{edit.find}\1{sed_replacement(edit.replace)}\1g"
    if not run_sed(content, "-E", "-n", f"\\\1{edit.find}\1="):
        return None
    return run_sed(content, "-E", substitution)


def run_sed(content: bytes, *arguments: str, locale: str = "C") -> bytes:
    if not shutil.which("sed"):
        raise PkggenError("sed is not installed, so no pattern was tried")
    try:
        done = subprocess.run(
            ["sed", *arguments],
            input=content,
            capture_output=True,
            env={**os.environ, "LC_ALL": locale},
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise PkggenError(f"a pattern took more than {_SECONDS} seconds") from None
    if done.returncode:
        raise BadPattern(done.stderr.decode(errors="replace").strip())
    return done.stdout


class BadPattern(Exception):
    """sed refuses the pattern, so the build would stop. The text is sed's own."""


def how_to_mend(content: bytes, edit: Edit, drop: str) -> str:
    """The fix for an edit that finds nothing. `drop` says how to be rid of it."""
    text, find, new = content.decode(errors="replace"), edit.find, edit.replace
    if edit.is_pattern:
        return f"correct the pattern, or {drop}"
    if find in text.replace("\r\n", "\n"):
        return r"the file's lines end in \r\n: write that in `find`"
    if len(new.strip()) > 3 and new in text:
        return f"it has {quoted(new)} already: {drop}"
    words = set(text.split()) if len(find.split()) == 1 else set()
    pieces = {line.strip() for line in text.splitlines()} | words
    return did_you_mean(find[:200], {p for p in pieces if len(p) <= 200}, drop)
