"""Whether a tree has a patch's effect.

That a patch comes off in reverse, or that git merges it to nothing, shows only that some place
looks right. That place may be a twin of the real one, and what the patch deletes may have moved.
Each function here gives a reason for such a doubt, or nothing.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, groupby, pairwise

from pkggen.checks.tree import Tree
from pkggen.errors import PkggenError
from pkggen.sources.diffs import Hunk, hunks_of

_WORD = re.compile(rb"[\w\x80-\xff]")
_ALONE = rb"(?m)^[ \t]*%b\s*?(?:$|#|//|/\*)"
_COMMON = 3  # A line that more files have, such as a licence's, tells nothing about a move.
_FEW = 8  # To look for more lines than this, it is quicker to split each file.
_SHOWN = 60  # characters of a line

Lines = Sequence[bytes]  # Each is without its indent, since that changes when code moves.
Pairs = Counter[tuple[bytes, bytes]]  # how often each two lines follow one another
Holders = Mapping[bytes, set[str]]  # for each line, the files that have it


@dataclass(frozen=True)
class Change:
    """Some files, before and after a patch."""

    before: Mapping[str, bytes]
    after: Mapping[str, bytes]


def doubt_by_hunks(hunks: Mapping[str, Sequence[Hunk]], tree: Tree) -> str:
    """With only the patch to go by. It has come off these files with no fuzz."""
    deleted: list[Lines] = []
    places: list[Lines] = []
    results = [_side(hunk, b" +") for hunk in chain(*hunks.values())]
    for path, in_file in hunks.items():
        lines = _lines(tree.read(path) or b"")
        rest = _without(lines, [_side(hunk, b" +") for hunk in in_file])
        for hunk in in_file:
            if tree.has(path) and (doubt := _doubt_in_file(hunk, lines, rest)):
                return f"{path} {doubt}"
            deleted += _deleted_by(hunk)
            if tree.has(path):
                places.append(_side(hunk, b" -"))
    holders = _holders(set(_worded(chain(*deleted, *places))), tree, hunks)
    for place in places:
        for path in sorted({path for line in _telling(place, holders) for path in holders[line]}):
            content = tree.read(path) or b""
            # A patch only quotes the place. In $srcdir, this very one lies beside the tree.
            if not hunks_of(content) and _has_place_like(place, _without(_lines(content), results)):
                return f"{path} has lines like those that the patch changes"
    for path, in_file in hunks.items():
        removed = (line for hunk in in_file for line in _side(hunk, b"-"))
        if not (tree.has(path) or _telling(removed, holders)):
            return _untraceable(path)
    return _moved(deleted, holders, None)


def doubt_by_history(ours: Change, rebased: Change, old: Tree, new: Tree) -> str:
    """`ours` is what the patch did to the old tree, and `rebased` what is left to do to the new.

    Upstream has done the rest only if the result has each added line beside its neighbours as
    often as the old result had, and no deleted line more often, there or in another file.
    """
    sides = (ours.before, ours.after, rebased.before, rebased.after)
    if lacking := _lacking_line(*map(_pairs, sides)):
        return f"the lines around {_shown(lacking)} are not as it left them"

    before, after, upstream, result = map(_counts, sides)
    text_after, text_now = _squeezed(*ours.after.values()), _squeezed(*rebased.after.values())
    gone = set()
    for line, removed in (before - after).items():
        if upstream[line] - result[line] < removed:
            core = _squeezed(line)
            if result[line] > after[line] or text_now.count(core) > text_after.count(core):
                return f"it deletes {_shown(line)}, which may only have moved"
            gone.add(line)

    deletions = list(_deletions(ours, gone))
    holders = _holders(set(chain(*deletions)), new, {*ours.before, *ours.after, *rebased.before})
    for path in sorted(ours.before.keys() - ours.after.keys()):
        lines = _worded(_lines(ours.before[path]))
        is_renamed = bool(lines) and gone.isdisjoint(lines)
        if not (new.has(path) or is_renamed or _telling(gone.intersection(lines), holders)):
            return _untraceable(path)
    return _moved(deletions, holders, old)


def _lacking_line(before: Pairs, after: Pairs, upstream: Pairs, result: Pairs) -> bytes | None:
    """A line that the patch gave a neighbour, which neither the merge nor upstream has done."""
    for pair, added in (after - before).items():
        if result[pair] - upstream[pair] < added and result[pair] < after[pair]:
            return max(pair, key=len)
    return None


def _doubt_in_file(hunk: Hunk, lines: Lines, rest: Lines) -> str:
    """`rest` is the file without the places that look as the patch would leave them."""
    if not _worded(_side(hunk, b" ")) and _side(hunk, b" +") != lines:
        return "has too little around the change to tell where the patch belongs"
    text = _squeezed(*rest)
    for line in chain(*_deleted_by(hunk)):
        if _squeezed(line) in text:
            return f"still has {_shown(line)}"
    if _has_place_like(_side(hunk, b" -"), rest):
        return "has the lines that the patch changes in another place too"
    return ""


def _deleted_by(hunk: Hunk) -> Iterator[Lines]:
    """The runs of lines that it deletes, and neither replaces nor puts elsewhere."""
    added = set(_side(hunk, b"+"))
    for _, run in groupby(hunk.lines, lambda line: line.startswith(b" ")):
        part = replace(hunk, lines=list(run))
        if not _worded(_side(part, b"+")):
            yield [line for line in _worded(_side(part, b"-")) if line not in added]


def _has_place_like(place: Lines, lines: Lines) -> bool:
    """Whether half of the place's lines stand together, if perhaps among as many new ones."""
    wanted = set(_worded(place))
    for start, line in enumerate(lines):
        if line in wanted:
            found = wanted.intersection(lines[start : start + 2 * len(place)])
            if 2 * len(found) >= len(wanted):
                return True
    return False


def _without(lines: Lines, places: Iterable[Lines]) -> list[bytes]:
    """The lines, blank wherever they are one of the places."""
    rest = list(lines)
    for place in filter(None, places):
        for start, line in enumerate(lines):
            end = start + len(place)
            if line == place[0] and lines[start:end] == place:
                rest[start:end] = [b""] * len(place)
    return rest


def _moved(runs: Iterable[Lines], holders: Holders, old: Tree | None) -> str:
    """A run of deleted lines has moved to a file that has gained half of its telling ones."""
    for run in runs:
        telling = _telling(run, holders)
        for path in sorted({path for line in telling for path in holders[line]}):
            gained = {line for line in telling if path in holders[line]}
            if old:
                gained -= set(_lines(old.read(path) or b""))
            if 2 * len(gained) >= len(telling):
                return f"what it deletes may have moved to {path}"
    return ""


def _untraceable(path: str) -> str:
    return f"{path} had no distinctive line, so pkggen cannot tell whether it has moved"


def _telling(lines: Iterable[bytes], holders: Holders) -> set[bytes]:
    return {line for line in _worded(lines) if len(holders[line]) <= _COMMON}


def _holders(lines: set[bytes], tree: Tree, but: Collection[str]) -> Holders:
    """For each line, the other files of the tree that have it."""
    key = ("holders", frozenset(lines))
    if not isinstance(in_store := tree.memo.get(key), dict):
        in_store = tree.memo[key] = _search(lines, Tree(tree.store), tree.store.sizes)
    in_changes = _search(lines, tree, tree.changes)
    return {
        line: (in_store[line].difference(tree.changes) | in_changes[line]).difference(but)
        for line in lines
    }


def _search(lines: set[bytes], tree: Tree, paths: Iterable[str]) -> dict[bytes, set[str]]:
    found: dict[bytes, set[str]] = {line: set() for line in lines}
    if not lines:
        return found
    for path in paths:
        with suppress(PkggenError):  # It is too large to be a source file.
            for line in _held(lines, tree.read(path) or b""):
                found[line].add(path)
    return found


def _held(lines: set[bytes], content: bytes) -> Iterable[bytes]:
    """Those of the lines that the file has. Among a few, one counts if it has gained a comment."""
    if len(lines) > _FEW:
        return lines.intersection(_lines(content))
    held = []
    for line in lines:
        if line in content and re.search(_ALONE % re.escape(line), content):
            held.append(line)
    return held


def _deletions(change: Change, gone: set[bytes]) -> Iterator[Lines]:
    """The runs of these lines that nothing replaces. Only their absence shows that it is done."""
    for path, content in change.before.items():
        lines, left = _worded(_lines(content)), _worded(_lines(change.after.get(path, b"")))
        for kind, start, end, _, _ in SequenceMatcher(None, lines, left).get_opcodes():
            if kind == "delete":
                yield [line for line in lines[start:end] if line in gone]


def _counts(files: Mapping[str, bytes]) -> Counter[bytes]:
    return Counter(line for content in files.values() for line in _worded(_lines(content)))


def _pairs(files: Mapping[str, bytes]) -> Pairs:
    pairs = (pair for content in files.values() for pair in pairwise(_lines(content)))
    return Counter(filter(_worded, pairs))


def _side(hunk: Hunk, signs: bytes) -> list[bytes]:
    return [line.strip() for line in hunk.side(signs)]


def _lines(content: bytes) -> list[bytes]:
    return list(map(bytes.strip, content.splitlines()))


def _squeezed(*texts: bytes) -> bytes:
    """In this form a line is still found once it is wrapped anew, or has gained a comment."""
    return b"".join(texts).translate(None, b" \t\r\n,;\\")


def _worded(lines: Iterable[bytes]) -> list[bytes]:
    """Without blank lines and lone brackets, which stand everywhere."""
    return list(filter(_WORD.search, lines))


def _shown(line: bytes) -> str:
    text = line.decode(errors="replace")
    if len(text) > _SHOWN:
        text = f"{text[:_SHOWN]}..."
    return f"`{text}`"
