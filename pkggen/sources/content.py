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
from pkggen.sources.diffs import Hunk, parts_of
from pkggen.sources.faults import BadContent, CutShort, is_html
from pkggen.sources.network import MAX_PATCH, MIB
from pkggen.sources.progress import Watch

_HEAD = 64 * 1024
# Some servers answer 200, and put the real status in the body.
_STATUS = re.compile(rb"\s*(?:[45]\d\d:? [A-Za-z ]{1,40}|Not Found)\s*")
# How these begin: ELF, Mach-O for one machine and for several, and a script.
_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"#!")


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
            lines = BytesIO(patch_text(path, source.compressor)) if source.compressor else file
            _confirm_patch(lines)
        if isinstance(source, Archive):
            with closing(members(file, lambda _chunk: watch.raise_if_stopped())) as listed:
                for _ in listed:
                    pass


def patch_text(path: Path, program: str) -> bytes:
    """A patch as `patch` will get it, by way of the same compressor as in the build, if any."""
    if not program:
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


def _confirm_patch(lines: Iterable[bytes]) -> None:
    last = None
    for part in parts_of(lines):
        if isinstance(part, Hunk):
            last = part
    if last is None:
        raise BadContent("it is not a patch")
    if last.is_cut:
        raise CutShort("the patch is cut short")
