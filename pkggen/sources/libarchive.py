"""The few calls of libarchive that pkggen needs, with its failures raised as BadContent.

They go through libarchive-c's `ffi`. Its own readers pass a failed CRC off as content.
"""

import ctypes
import locale
import logging
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

from pkggen.errors import PkggenError
from pkggen.sources.faults import BadContent, CutShort

CHUNK = 64 * 1024
NO_ARCHIVE = "it is not a tar or zip archive, nor any other that bsdtar unpacks"
# These are all of bsdtar's formats but mtree, which lists files and does not hold them.
ARCHIVES = ("tar", "zip", "7zip", "ar", "cab", "cpio", "iso9660", "lha", "rar", "rar5", "xar")
# The format "raw" gives whatever was compressed as a single entry.
RAW = ("raw", "empty")
_CUT = re.compile(r"truncated|premature end|no progress is possible|remaining data is less", re.I)

logging.getLogger("libarchive").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Header:
    kind: Literal["file", "symlink", "hardlink", "other"]
    name: str
    target: str  # A link points here.
    size: int  # The archive claims this size, or 0 if it does not know it yet.
    mode: int  # with the bits of the file's type
    mtime: int
    owner: int = 0  # the user's number

    @property
    def is_executable(self) -> bool:
        return self.kind == "file" and bool(self.mode & stat.S_IXUSR)


class Reader:
    """An open archive. `headers` moves from member to member, and `chunks` reads one."""

    def __init__(self, ffi: Any, archive: int, entry: int) -> None:
        self._ffi, self._archive, self._entry = ffi, archive, entry
        self._buffer = ctypes.create_string_buffer(CHUNK)

    @property
    def is_compressed(self) -> bool:
        return bool(self._ffi.filter_count(self._archive) > 1)

    @property
    def is_tar(self) -> bool:
        return bool(re.search(rb"tar|pax", self._ffi.format_name(self._archive)))

    @property
    def position(self) -> int:
        """How many bytes have been read, counted after decompression."""
        return int(self._ffi.filter_bytes(self._archive, 0))

    def headers(self) -> Iterator[Header]:
        while self._ffi.read_next_header2(self._archive, self._entry) != self._ffi.ARCHIVE_EOF:
            yield self._header()

    def chunks(self) -> Iterator[bytes]:
        while size := self._ffi.read_data(self._archive, self._buffer, CHUNK):
            if size < 0:  # Before 3.7, libarchive only warns of a failed CRC.
                raise self._ffi.archive_error(self._archive, size)
            yield ctypes.string_at(self._buffer, size)

    def _header(self) -> Header:
        ffi, entry = self._ffi, self._entry
        # libarchive gives no name where the locale cannot spell it.
        name = os.fsdecode(ffi.entry_pathname(entry) or b"")
        mode = ffi.entry_mode(entry)
        facts = (ffi.entry_size(entry), mode, ffi.entry_mtime(entry), ffi.entry_uid(entry))
        if target := ffi.entry_hardlink(entry):
            return Header("hardlink", name, os.fsdecode(target), *facts)
        if stat.S_ISLNK(mode):
            return Header("symlink", name, os.fsdecode(ffi.entry_symlink(entry) or b""), *facts)
        return Header("file" if name and stat.S_ISREG(mode) else "other", name, "", *facts)


@contextmanager
def reading(descriptor: int, formats: tuple[str, ...]) -> Iterator[Reader]:
    """Read an open file or pipe from where it stands, in any compression."""
    library = _load()
    ffi = library.ffi
    archive, entry = ffi.read_new(), ffi.entry_new()
    try:
        ffi.get_read_filter_function("all")(archive)
        for name in formats:
            ffi.get_read_format_function(name)(archive)
        ffi.read_open_fd(archive, descriptor, CHUNK)
        yield Reader(ffi, archive, entry)
    except library.ArchiveError as error:
        raise _fault(os.fsdecode(error.msg or "libarchive gives no reason")) from None
    finally:
        ffi.entry_free(entry)
        ffi.read_free(archive)


def _load() -> Any:
    """The library is loaded on use, so that only what reads an archive needs it."""
    try:
        import libarchive
    except (ImportError, OSError, AttributeError):  # Without the library, its symbols are missing.
        raise PkggenError(
            "cannot load libarchive, which pkggen needs to read an archive",
            "on Arch, run `pacman -S libarchive`; on Debian, `apt install libarchive-tools`\n"
            "with Homebrew, run `brew install libarchive`, and\n"
            '`export LIBARCHIVE="$(brew --prefix libarchive)/lib/libarchive.dylib"`',
        ) from None
    # libarchive spells names in the locale's encoding, and Python takes the C locale for UTF-8.
    if locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX"):
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    return libarchive


def _fault(reason: str) -> BadContent:
    if reason == "Unrecognized archive format":
        return BadContent(NO_ARCHIVE)
    if _CUT.search(reason):
        return CutShort("the archive is cut short")
    # The reason may quote a member's name, so control codes are dropped.
    return BadContent(f"the archive is damaged ({''.join(filter(str.isprintable, reason))})")
