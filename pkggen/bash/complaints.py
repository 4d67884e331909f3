"""Asking bash whether it can parse a text. With -n, it runs nothing."""

import re
import shutil
from dataclasses import dataclass
from functools import lru_cache

from pkggen.bounded import run_bounded
from pkggen.errors import PkggenError

# An open here-document is only a warning to bash, though it swallows all that follows.
_COMPLAINT = re.compile(r"line (\d+): (?:(?!warning)|warning: (?=here-document))(.*)")
# With -n, bash does not run this either. It counts only outside a function.
_TURNS_EXTGLOB_ON = re.compile(r"(?m)^shopt .*\bextglob")
ADVICE = "correct it; if that is its last line, something above is never closed"


@dataclass(frozen=True)
class Complaint:
    line: int
    text: str


@lru_cache(maxsize=256)
def complaint_about(text: str, *, extglob: bool = True) -> Complaint | None:
    """Without `extglob`, a pattern like !(a) is a mistake, unless the text turns that on."""
    if not (bash := shutil.which("bash")):
        raise PkggenError("bash is not installed", "install bash")
    argv = [bash, "-O" if extglob or _TURNS_EXTGLOB_ON.search(text) else "+O", "extglob", "-n"]
    done = run_bounded(argv, {}, text.encode(errors="replace"))
    said = _COMPLAINT.search(done.stderr.decode(errors="replace"))
    if not said:
        return None
    return Complaint(min(int(said[1]), len(text.splitlines())), said[2])
