"""What an ELF file tells the dynamic linker."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from elftools.common.exceptions import ELFError
from elftools.common.utils import struct_parse
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS
from elftools.elf.sections import StringTableSection

# As `uname -m` names them. What is not here, such as a GPU, has no dynamic linker to ask.
_MACHINES = {
    ("EM_X86_64", 64): "x86_64",
    ("EM_386", 32): "i686",
    ("EM_AARCH64", 64): "aarch64",
    ("EM_ARM", 32): "armv7l",
    ("EM_S390", 64): "s390x",
    ("EM_PPC64", 64): "ppc64le",
    ("EM_RISCV", 64): "riscv64",
}
_PAGE = 4096


class DamagedElf(Exception):
    """It starts as an ELF file, and cannot be read as one."""


@dataclass(frozen=True, eq=False)
class Elf:
    """A program or a shared library."""

    path: Path
    machine: str
    bits: int
    is_program: bool
    soname: str | None
    needed: tuple[str, ...]
    rpath: tuple[str, ...]
    runpath: tuple[str, ...]
    has_executable_stack: bool
    has_text_relocations: bool


@dataclass(frozen=True)
class Extent:
    """What stripping may take from an ELF file of any kind."""

    sections: frozenset[str]
    payload: int  # how many bytes follow all that its headers describe, as in a self-extractor
    is_for_a_gpu: bool


def read_elf(path: Path) -> Elf | None:
    """None for any other file, an object file or code for a GPU among them."""
    with path.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            return None
    with opened(path) as file:
        machine = _MACHINES.get((file["e_machine"], file.elfclass))
        if not machine or file["e_type"] not in ("ET_EXEC", "ET_DYN"):
            return None
        segments = _headers(file, file.structs.Elf_Phdr, "ph", file.num_segments())
        if any(
            each.p_offset + each.p_filesz > file.stream_len for each in segments if each.p_filesz
        ):
            raise DamagedElf("it is cut short")
        by_type = {segment.p_type: segment for segment in segments}
        tags = _tags(file, "PT_DYNAMIC" in by_type)

    def texts(kind: str) -> list[str]:
        return [getattr(tag, kind) for tag in tags if hasattr(tag, kind)]

    numbers = {tag.entry.d_tag: tag.entry.d_val for tag in tags}
    stack = by_type.get("PT_GNU_STACK")
    return Elf(
        path=path,
        machine=machine,
        bits=file.elfclass,
        # Only a program has DT_DEBUG. A library may name an interpreter too, as libc does.
        is_program=file["e_type"] == "ET_EXEC" or "DT_DEBUG" in numbers,
        soname=next(iter(texts("soname")), None),
        needed=tuple(texts("needed")),
        rpath=tuple(place for text in texts("rpath") if text for place in text.split(":")),
        runpath=tuple(place for text in texts("runpath") if text for place in text.split(":")),
        # On x86, glibc takes a file that does not say for one that wants it.
        has_executable_stack=(
            bool(stack.p_flags & P_FLAGS.PF_X) if stack else machine in ("x86_64", "i686")
        ),
        has_text_relocations=(
            "DT_TEXTREL" in numbers
            or bool(numbers.get("DT_FLAGS", 0) & ENUM_DT_FLAGS["DF_TEXTREL"])
        ),
    )


def extent_of(path: Path) -> Extent:
    with opened(path) as file:
        headers = _headers(file, file.structs.Elf_Shdr, "sh", file.num_sections())
        segments = _headers(file, file.structs.Elf_Phdr, "ph", file.num_segments())
        ends = [file["e_shoff"] + len(headers) * file["e_shentsize"]]
        ends += [h.sh_offset + h.sh_size for h in headers if h.sh_type != "SHT_NOBITS"]
        ends += [segment.p_offset + segment.p_filesz for segment in segments]
        names = set()
        if headers:
            table = file.get_section(file.get_shstrndx())
            if isinstance(table, StringTableSection):
                names = {table.get_string(header.sh_name) for header in headers}
        file.stream.seek(min(max(ends), file.stream_len))
        is_padding = (
            not file.stream.read(_PAGE + 1).strip(b"\0") and file.stream_len <= max(ends) + _PAGE
        )
        payload = 0 if is_padding else file.stream_len - max(ends)
        return Extent(frozenset(names), payload, file["e_machine"] == "EM_AMDGPU")


def has_symbol(stream: BinaryIO, name: str) -> bool:
    with _read(stream) as file:
        number = sections(file).get("SHT_SYMTAB")
        return bool(number and file.get_section(number).get_symbol_by_name(name))


def elf_or_none(path: Path) -> Elf | None:
    """For a file that is only a candidate, and so may be missing or damaged."""
    try:
        # A package can name any path. Those in /proc have no size, and reading one may block.
        return read_elf(path) if path.is_file() and path.stat().st_size else None
    except (OSError, DamagedElf):
        return None


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream, _read(stream) as file:
        yield file


@contextmanager
def _read(stream: BinaryIO) -> Iterator[Any]:
    try:
        yield ELFFile(stream)
    # pyelftools lets the others through where a file's offsets are nonsense.
    except (ELFError, struct.error, OSError, ValueError, OverflowError, AssertionError) as error:
        raise DamagedElf(str(error)) from error


def sections(file: Any) -> dict[str, int]:
    """The number of a section of each type.

    pyelftools' own iterators load the hash table on the way, which grows with the library.
    """
    headers = _headers(file, file.structs.Elf_Shdr, "sh", file.num_sections())
    return {header.sh_type: number for number, header in enumerate(headers)}


def _headers(file: Any, layout: Any, kind: str, count: int) -> list[Any]:
    start, size = file[f"e_{kind}off"], file[f"e_{kind}entsize"]
    return [struct_parse(layout, file.stream, start + size * number) for number in range(count)]


def _tags(file: Any, is_dynamic: bool) -> list[Any]:
    if not is_dynamic:
        return []
    if number := sections(file).get("SHT_DYNAMIC"):
        return list(file.get_section(number).iter_tags())
    return [tag for segment in file.iter_segments("PT_DYNAMIC") for tag in segment.iter_tags()]
