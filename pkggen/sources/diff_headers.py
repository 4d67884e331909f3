"""What the header lines of a patch say: which files it touches, and in what way."""

import codecs
import os
import posixpath
import re
from collections.abc import Iterator

INDENT = b" \t\fX"  # patch passes over these, which is what mail and shar add.
_START = rb"(?m)^[ \t\fX]*"
_NAMES = re.compile(
    _START + rb"(?:---|\+\+\+|\*\*\*|Index:|diff --git|(rename|copy) (?:from|to)) +([^\r\n]+)"
)
_QUOTED = re.compile(rb'"((?:\\.|[^"\\])*)"')
_UNSEEN = re.compile(
    _START + rb"(?:old mode 100755|(?:(?:new|deleted) file mode|index \S+) 120000)"
)
_RENAMED = re.compile(_START + rb"rename from .*")
_BINARY = re.compile(rb"(?m)^Binary files (.+) differ\r?$")
_NO_FILES = ("", "/dev/null")


def files_of(patch: bytes, strip: int, folder: str) -> set[str]:
    """Every path that it may touch, and perhaps a few more."""
    return {posixpath.normpath(posixpath.join(folder, name)) for name in _names(patch, strip)}


def renamed_files(patch: bytes, strip: int, folder: str) -> set[str]:
    """By their old names."""
    return files_of(b"\n".join(_RENAMED.findall(patch)), strip, folder)


def binary_files(patch: bytes) -> list[str]:
    """Those that it only says to differ. GNU patch passes over them in silence."""
    return [os.fsdecode(names) for names in _BINARY.findall(patch)]


def needs_git(patch: bytes) -> bool:
    return b"\nGIT binary patch" in patch


def has_unseen_changes(patch: bytes) -> bool:
    """Whether it changes a link or takes a run bit away. A trial shows neither."""
    return bool(_UNSEEN.search(patch))


def _names(patch: bytes, strip: int) -> Iterator[str]:
    """Every file that patch could take the headers to mean. One too many does no harm."""
    for is_of_git, rest in _NAMES.findall(patch):
        # git writes its rename and copy lines without its a/ and b/.
        dropped = max(0, strip - 1) if is_of_git else strip
        for name in map(os.fsdecode, _spellings(rest)):
            stripped = "/".join(re.split("/+", name)[dropped:])
            if name not in _NO_FILES and stripped:
                yield stripped


def _spellings(rest: bytes) -> list[bytes]:
    """A name may have spaces or quotes, and a date or a second name may follow it."""
    name = rest.partition(b"\t")[0].rstrip()
    quoted = [_unescaped(each) for each in _QUOTED.findall(name)]
    return [name, *name.split(), *re.split(rb" (?=b/)", name), *quoted]


def _unescaped(name: bytes) -> bytes:
    return re.sub(
        rb'\\([0-3][0-7]{2}|[abfnrtv"\\])',
        lambda match: codecs.decode(match[0], "unicode_escape").encode("latin-1"),
        name,
    )
