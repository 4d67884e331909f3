"""Asking bash whether it can parse a text. With -n, it runs nothing."""

import re
import shutil
from dataclasses import dataclass
from functools import lru_cache

from pkggen.bounded import run_bounded
from pkggen.errors import PkggenError

# An open here-document is only a warning to bash, though it swallows all that follows.
_COMPLAINT = re.compile(r"line (\d+): (?:(?!warning)|warning: (?=here-document))(.*)")


@dataclass(frozen=True)
class Complaint:
    line: int
    text: str


@lru_cache(maxsize=256)
def complaint_about(text: str) -> Complaint | None:
    if not (bash := shutil.which("bash")):
        raise PkggenError("bash is not installed", "install bash")
    argv = [bash, "-O", "extglob", "-n"]  # makepkg turns extglob on.
    done = run_bounded(argv, {}, text.encode(errors="replace"))
    said = _COMPLAINT.search(done.stderr.decode(errors="replace"))
    if not said:
        return None
    return Complaint(min(int(said[1]), len(text.splitlines())), said[2])
