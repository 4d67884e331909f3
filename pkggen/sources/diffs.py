"""Telling a patch's diffs from its prose, wherever GNU patch would find one."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO

from pkggen.sources.diff_headers import INDENT

_NAMES = re.compile(rb"--- |\+\+\+ |\*\*\* |diff -|Index: |={60,}\s|index \w+\.\.")
_GIT_HEADER = re.compile(
    rb"(old|new|new file|deleted file) mode |(rename|copy) (from|to) |(dis)?similarity index "
)
_UNIFIED = re.compile(rb"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
# How each other kind of hunk begins, and what its later lines look like.
_OTHER_KINDS = (
    (
        re.compile(rb"\*{15}"),
        re.compile(rb"(\*\*\*|---) [\d,]+ [*-]{4}|[ +!\\-][ \t]|[ +!-]?\r?\n"),
    ),
    (re.compile(rb"\d+(,\d+)?[acd]\d+(,\d+)?\r?\n"), re.compile(rb"[<>\\]\s|---\r?\n")),
    (re.compile(rb"GIT binary patch"), re.compile(rb"(literal|delta) \d|[A-Za-z]\S{5,}\s*$|\s*$")),
)
_SIGNATURE = re.compile(rb"(?m)^-- \r?\n\d+\.\d+.*\s*")  # with which git ends a commit
_COMMIT = re.compile(rb"(?m)^(?=From [0-9a-f]{40} )")


@dataclass
class Hunk:
    """One change. Only a unified hunk has its lines here, each with its sign."""

    names: bytes  # the lines that name its file
    is_unified: bool = False
    lines: list[bytes] = field(default_factory=list)
    is_cut: bool = False

    def side(self, signs: bytes) -> list[bytes]:
        """The lines that have one of these signs, without it."""
        return [line[1:] for line in self.lines if line[0] in signs]


class _Lines:
    """Lines, with a look at the next one. That is empty at the end."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._rest = iter(lines)
        self.next = next(self._rest, b"").removeprefix(codecs.BOM_UTF8)

    def take(self) -> bytes:
        line, self.next = self.next, next(self._rest, b"")
        return line


def parts_of(patch: Iterable[bytes]) -> Iterator[Hunk | bytes]:
    """From a patch's lines, its changes and the lines of prose around them."""
    lines = _Lines(patch)
    pending: list[bytes] = []  # These name a file if a change follows, and else are prose.
    names = b""
    while line := lines.take():
        text = line.lstrip(INDENT)
        indent = line.removesuffix(text)
        if _NAMES.match(text):
            pending.append(line)
            continue
        named = b"".join(pending) or names
        if named and (hunk := _hunk(named, text, indent, lines)):
            names, pending = named, []
            yield hunk
        elif b"diff --git " in named and _GIT_HEADER.match(text):
            names, pending = named, []
            yield Hunk(named)
        else:
            yield from (*pending, line)
            pending = []
    yield from pending


def hunks_of(patch: bytes) -> list[Hunk]:
    return [part for part in parts_of(BytesIO(patch)) if isinstance(part, Hunk)]


def prose_of(patch: bytes) -> bytes:
    """All that its author wrote before, between and after the diffs.

    A file with no diff has none. It may be anything, such as a link to a private file.
    """
    parts = list(parts_of(BytesIO(patch)))
    lines = [part for part in parts if isinstance(part, bytes)]
    prose = _SIGNATURE.sub(b"", b"".join(lines))
    if len(lines) == len(parts) or not prose.strip():
        return b""
    if patch.startswith(codecs.BOM_UTF8):
        prose = codecs.BOM_UTF8 + prose
    return prose.removesuffix(b"\n") + b"\n"


def commits_of(patch: bytes) -> list[bytes]:
    """The parts of a series from `git format-patch`. Any other patch is one part."""
    return [commit for commit in _COMMIT.split(patch) if hunks_of(commit)] or [patch]


def _hunk(names: bytes, first: bytes, indent: bytes, lines: _Lines) -> Hunk | None:
    """The hunk that starts with this line, if one does."""
    if counts := _UNIFIED.match(first):
        old, new = (int(count or 1) for count in counts.groups())
        return _unified(names, old, new, indent, lines)
    if first.startswith(b"@@ -") and not first.endswith(b"\n"):
        return Hunk(names, is_cut=True)
    for start, body in _OTHER_KINDS:
        if start.match(first):
            while lines.next and body.match(lines.next.removeprefix(indent)):
                lines.take()
            return Hunk(names)
    return None


def _unified(names: bytes, old: int, new: int, indent: bytes, lines: _Lines) -> Hunk:
    """`old` and `new` say how many lines each side has."""
    hunk = Hunk(names, is_unified=True)
    while lines.next and (old > 0 or new > 0):
        line = lines.next.removeprefix(indent) or b" "
        if line[0] in b"\t\r\n":  # A mailer or an editor ate the space before it.
            line = b" " + line
        if line[0] not in b" +-\\":
            return hunk
        lines.take()
        # patch drops a last line that has no newline. It can do without context, and no more.
        if line[0] != ord(" ") and not line.endswith(b"\n"):
            break
        if line[0] in b" -":
            old -= 1
        if line[0] in b" +":
            new -= 1
        hunk.lines.append(line)
    hunk.is_cut = old > 0 or new > 0
    if lines.next.removeprefix(indent).startswith(b"\\"):
        lines.take()
    return hunk
