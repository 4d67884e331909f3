"""Carrying a patch from one tree to another by git's three-way merge, on just its own files."""

import os
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from pkggen.checks.readers.patch import Trial
from pkggen.checks.tree import MAX_FILE, Tree
from pkggen.errors import PkggenError
from pkggen.fix.git import DIFF, git, names_in
from pkggen.maintain.git import FILE, PROGRAM, Blob

_CANDIDATES = 200  # git looks for a moved file among this many, by their content.
_DIFF_STARTS = re.compile(rb"(?m)^(?:diff -|Index: |--- .*\n\+\+\+ |\*\*\* .*\n--- )")
_COMMIT = re.compile(rb"(?m)^(?=From [0-9a-f]{40} )")
# A trial of a patch shows neither of these.
_UNSEEN = re.compile(rb"(?m)^(?:old mode 100755|(?:(?:new|deleted) file mode|index \S+) 120000)")

Files = Mapping[str, Blob]


@dataclass(frozen=True)
class Merge:
    text: bytes  # the patch for the new tree, with -p1; empty if that tree has all of it
    changes: Mapping[str, Blob | None]  # A conflict lies between git's markers.
    conflicts: tuple[str, ...]
    gone: tuple[str, ...]  # files that it changes, and that the new tree has under no name
    moved: tuple[str, ...]  # the new names of those that it followed


def rebase(patch: bytes, old: Tree, applied: Trial, new: Tree, labels: tuple[str, str]) -> Merge:
    """`applied` is its trial on the old tree. The labels name the new release and the patch."""
    if _UNSEEN.search(patch):
        raise PkggenError("it changes a link, or takes a run bit away")
    paths = [p for p, content in applied.changes.items() if content != old.read(p)]
    paths += applied.executables
    base = _files(old, paths)
    patched = {
        path: Blob(content, PROGRAM if path in applied.executables else FILE)
        for path in paths
        if (content := applied.changes[path]) is not None
    }
    missing = [path for path in base if not new.has(path)]
    theirs = _files(new, [*paths, *_candidates(missing, old, new)])
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        diff, changes, conflicts = _merged(Path(scratch), base, theirs, patched, patch, labels)
    gone = tuple(path for path in conflicts if path in missing)
    return Merge(
        text=header_of(patch) + diff if diff else b"",
        changes={path: blob for path, blob in changes.items() if path not in gone},
        conflicts=tuple(path for path in conflicts if path not in gone),
        gone=gone,
        moved=tuple(path for path in changes if path not in paths),
    )


def header_of(patch: bytes) -> bytes:
    """What stands before the diff; of a series of commits, before each."""
    return b"".join(_DIFF_STARTS.split(part, maxsplit=1)[0] for part in _COMMIT.split(patch))


def _files(tree: Tree, paths: Iterable[str]) -> dict[str, Blob]:
    return {path: Blob(content) for path in paths if (content := tree.read(path)) is not None}


def _candidates(missing: Iterable[str], old: Tree, new: Tree) -> Iterator[str]:
    """Where each file may have gone: to a new file of its name, or to one in its folder."""
    for path in missing:
        folder, name = posixpath.split(path)
        alike = [
            other
            for other, size in new.store.sizes.items()
            if other.endswith(name) or other.startswith(folder)
            if folder == posixpath.dirname(other) or name == posixpath.basename(other)
            if size <= MAX_FILE and not old.has(other)
        ]
        yield from get_close_matches(path, alike, _CANDIDATES, cutoff=0)


def _merged(
    folder: Path, base: Files, new: Files, patched: Files, patch: bytes, labels: tuple[str, str]
) -> tuple[bytes, dict[str, Blob | None], list[str]]:
    """The diff from the new tree to the merge, the files that it changes, and the conflicts."""
    git(folder, "init", "--quiet", "--bare", "--template=")
    commits = [_commit("base", base), _commit("new", new), _commit("patched", patched)]
    git(folder, "fast-import", "--quiet", stdin=b"".join(commits))
    merge = ("merge-tree", "--stdin", "--name-only", "--no-messages")
    _, result, *conflicts = names_in(git(folder, *merge, stdin=b"new patched\n"))
    renames = "--find-renames" if re.search(rb"(?m)^rename from ", patch) else "--no-renames"
    diff = git(folder, *DIFF, renames, "new", result)
    listing = git(folder, "diff", "--raw", "-z", "--no-renames", "--no-abbrev", "new", result)
    changes: dict[str, Blob | None] = {}
    for mode, name, path in re.findall(r":\d+ (\d+) \w+ (\w+) \w\0([^\0]+)", os.fsdecode(listing)):
        content = git(folder, "cat-file", "blob", name) if int(mode) else None
        if content is not None and path in conflicts:
            content = _labelled(content, labels)
        changes[path] = None if content is None else Blob(content, mode)
    return diff, changes, conflicts


def _labelled(content: bytes, labels: tuple[str, str]) -> bytes:
    for marker, label in zip((b"<<<<<<< new", b">>>>>>> patched"), labels, strict=True):
        content = content.replace(marker, marker[:8] + os.fsencode(label))
    return content


def _commit(branch: str, files: Files) -> bytes:
    """In the language of git fast-import. The branches other than the base start from it."""
    stream = f"commit refs/heads/{branch}\ncommitter pkggen <> 0 +0000\ndata 0\n".encode()
    if branch != "base":
        stream += b"from refs/heads/base\ndeleteall\n"
    for path, blob in files.items():
        quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
        stream += f'M {blob.mode} inline "{quoted}"\ndata {len(blob.content)}\n'.encode()
        stream += blob.content + b"\n"
    return stream + b"\n"
