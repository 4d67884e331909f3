"""Confirming that bytes are what their source says: a whole archive, a patch, never a web page."""

import re
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pkggen.plan.source import Archive, PatchFile, Source
from pkggen.sources.archive import members
from pkggen.sources.faults import BadContent, CutShort, is_html
from pkggen.sources.progress import Watch

_HEAD = 64 * 1024
_HUNK = re.compile(rb"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
# These changes have no unified hunk: git's own kinds, and a context diff's.
_OTHER_CHANGE = re.compile(
    rb"(rename to|copy to|new mode|new file mode|deleted file mode) |GIT binary patch|\*{15}\s"
)


def confirm(path: Path, kind: type[Source], watch: Watch) -> None:
    """Raise BadContent unless the file is of this kind. Its content decides, not its name."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
        file.seek(0)
        if not head:
            raise CutShort("it is empty")
        if is_html(head):
            raise BadContent("it is an HTML page")
        if kind is PatchFile and not _count_changes(file):
            raise BadContent("it is not a patch")
        if kind is Archive:
            with closing(members(file, lambda _chunk: watch.raise_if_stopped())) as listed:
                for _ in listed:
                    pass


def _count_changes(lines: Iterable[bytes]) -> int:
    """Count a patch's changes, and refuse a last hunk that lacks lines."""
    changes = old = new = 0
    named = False
    for line in lines:
        if (old > 0 or new > 0) and line[0] in b" +-\\\t\r\n":
            if line.endswith(b"\n"):
                if line[0] not in b"+\\":
                    old -= 1
                if line[0] not in b"-\\":
                    new -= 1
            continue
        old = new = 0
        if line.startswith((b"+++ ", b"*** ", b"diff --git ")):
            named = True
        elif named and (hunk := _HUNK.match(line)):
            old, new = (int(count or 1) for count in hunk.groups())
            changes += 1
        elif named and _OTHER_CHANGE.match(line):
            changes += 1
    if old > 0 or new > 0:
        raise CutShort("the patch is cut short")
    return changes
