"""A library's dynamic symbols, one at a time.

pyelftools finds the tables, but takes most of a minute over the rows of a large C++ library.
"""

import os
import struct
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

from pkggen.build.elf import Elf, opened, sections

# Of each row: where its name is, its binding and type, and the section that defines it.
_ROWS = {32: "I8xBxH", 64: "IBxH16x"}
_LOCAL, _GLOBAL = 0, 1
_VERSION_NUMBER = 0x7FFF  # the other bit hides a version from the linker, but not from the loader
_ROWS_AT_ONCE = 4096


class Symbol(NamedTuple):
    name: str
    version: str  # like GLIBC_2.34, or empty
    library: str  # of a versioned import: the SONAME that it was linked from
    is_weak: bool

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


def imports(elf: Elf) -> Iterator[Symbol]:
    return _symbols(elf, defined=False)


def exports(elf: Elf) -> Iterator[Symbol]:
    return _symbols(elf, defined=True)


def _symbols(elf: Elf, defined: bool) -> Iterator[Symbol]:
    with opened(elf.path) as file:
        kinds = ("SHT_DYNSYM", "SHT_GNU_versym", "SHT_GNU_verdef", "SHT_GNU_verneed")
        numbers = sections(file)
        table, versym, *lists = (numbers.get(kind) for kind in kinds)
        if not table:
            return
        dynsym = file.get_section(table)
        descriptor, names = file.stream.fileno(), dynsym.stringtable["sh_offset"]
        versions = _versions(file, *lists)
        rows = _rows(file, dynsym, _ROWS[elf.bits])
        indexes = _rows(file, file.get_section(versym), "H") if versym else repeat((0,))
        for (name, info, section), (index,) in zip(rows, indexes, strict=False):
            if bool(section) == defined and (binding := info >> 4) != _LOCAL:
                version, library = versions.get(index & _VERSION_NUMBER, ("", ""))
                yield Symbol(_text(descriptor, names + name), version, library, binding != _GLOBAL)


def _versions(file: Any, verdef: int | None, verneed: int | None) -> dict[int, tuple[str, str]]:
    found = {}
    for version, names in _chain(file, verdef, "vd_next"):
        found[version["vd_ndx"]] = (next(names).name, "")
    for library, names in _chain(file, verneed, "vn_next"):
        found |= {name["vna_other"]: (name.name, library.name) for name in names}
    found.pop(1, None)  # This is the library's own name, and stands for no version.
    return found


def _chain(file: Any, section: int | None, link: str) -> Iterator[Any]:
    """It ends where the loader would end it. pyelftools trusts a count, which may be billions."""
    for entry, names in file.get_section(section).iter_versions() if section else ():
        yield entry, names
        if not entry[link]:
            return


def _rows(file: Any, section: Any, fields: str) -> Iterator[tuple[Any, ...]]:
    row = struct.Struct(("<" if file.little_endian else ">") + fields)
    start, step = section["sh_offset"], row.size * _ROWS_AT_ONCE
    end = min(start + section["sh_size"], file.stream_len)
    for offset in range(start, end, step):
        yield from row.iter_unpack(os.pread(file.stream.fileno(), min(step, end - offset), offset))


def _text(descriptor: int, offset: int, size: int = 512) -> str:
    text, ended, _ = os.pread(descriptor, size, offset).partition(b"\0")
    if ended or len(text) < size:
        return text.decode(errors="replace")
    return _text(descriptor, offset, size * 8)
