"""Confirming that bytes are what their source says: a whole archive, a patch, never a web page."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import closing
from io import BytesIO
from pathlib import Path

from pkggen.plan.source import Archive, PatchFile, Program, Source
from pkggen.sources.archive import members
from pkggen.sources.faults import BadContent, CutShort, is_html
from pkggen.sources.network import MAX_PATCH, MIB
from pkggen.sources.progress import Watch

_HEAD = 64 * 1024
# Some servers answer 200, and put the real status in the body.
_STATUS = re.compile(rb"\s*(?:[45]\d\d:? [A-Za-z ]{1,40}|Not Found)\s*")
# How these begin: ELF, Mach-O for one machine and for several, and a script.
_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"#!")
_HUNK = re.compile(rb"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
# These changes have no unified hunk: git's own kinds, and a context diff's.
_OTHER_CHANGE = re.compile(
    rb"(rename to|copy to|new mode|new file mode|deleted file mode) |GIT binary patch|\*{15}\s"
)


def confirm(path: Path, source: Source, watch: Watch) -> None:
    """Raise BadContent unless the file is of the source's kind. Its name does not decide."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
        file.seek(0)
        if not head:
            raise CutShort("it is empty")
        if is_html(head):
            raise BadContent("it is an HTML page")
        if _STATUS.fullmatch(head):
            raise BadContent(f'it says only "{head.decode().strip()}"')
        if isinstance(source, Program) and not head.startswith(_PROGRAMS):
            raise BadContent("it is not a program")
        if isinstance(source, PatchFile):
            lines = BytesIO(patch_text(path, source)) if source.compressor else file
            if not _count_changes(lines):
                raise BadContent("it is not a patch")
        if isinstance(source, Archive):
            with closing(members(file, lambda _chunk: watch.raise_if_stopped())) as listed:
                for _ in listed:
                    pass


def patch_text(path: Path, source: Source) -> bytes:
    """A patch as `patch` will get it, by way of the same program as in the build."""
    if not (isinstance(source, PatchFile) and (program := source.compressor)):
        return path.read_bytes()
    if not shutil.which(program):
        raise BadContent(f"it needs {program}, which is not installed")
    argv = [program, "-cd", "--", str(path)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        text = process.stdout.read(MAX_PATCH + 1) if process.stdout else b""
    if len(text) > MAX_PATCH:
        raise BadContent(f"it unpacks to more than the limit of {MAX_PATCH // MIB} MiB")
    if process.returncode:
        raise BadContent(f"{program} cannot decompress it")
    return text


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
