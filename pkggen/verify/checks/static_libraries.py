"""A static library holds machine code, and not only what a compiler keeps for LTO."""

import io
import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pkggen.build.elf import DamagedElf, has_symbol
from pkggen.checks.finding import Finding
from pkggen.sources.faults import BadContent
from pkggen.sources.libarchive import reading
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict

_OF_GCC = "__gnu_lto_slim"  # It marks an object that has nothing else.
_OF_LLVM = b"BC\xc0\xde"
_FIX = "compile it with -ffat-lto-objects, or turn LTO off, as options=(!lto) does"


def check(installed: Installed) -> Iterator[Verdict]:
    root = installed.root
    paths = [p for p in root.files if p.endswith(".a") and root.head(p, 8) == b"!<arch>\n"]
    if paths:
        yield Verdict("static-library", "static libraries have code", _findings(installed, paths))


def _findings(installed: Installed, paths: list[str]) -> Iterator[Finding]:
    for path in paths:
        compiler = _bytecode_in(installed.root.at(path))
        says = f"{path} has objects with only {compiler}'s LTO bytecode"
        if compiler == "gcc":
            message = f"{says}, which strip deletes and no other gcc can link"
            yield Finding("error", path, message, _FIX)
        elif compiler:  # Libraries for a GPU or for WebAssembly are shipped so on purpose.
            yield Finding("warning", path, f"{says}, which only its own linker can use", _FIX)


def _bytecode_in(library: Path) -> str:
    """The compiler whose bytecode is all that one of its objects has."""
    with library.open("rb") as stream, suppress(BadContent, DamagedElf):
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(_OF_GCC.encode()) < 0 and content.find(_OF_LLVM) < 0:
                return ""
        with reading(stream.fileno(), ("ar",)) as reader:
            for _ in reader.headers():
                member = b"".join(reader.chunks())
                if member.startswith(_OF_LLVM):
                    return "LLVM"
                may_be_slim = member.startswith(b"\x7fELF") and _OF_GCC.encode() in member
                if may_be_slim and has_symbol(io.BytesIO(member), _OF_GCC):
                    return "gcc"
    return ""
