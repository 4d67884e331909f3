"""Carrying a patch from one tree to another by git's three-way merge, on just its own files."""

import os
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from pkggen.checks.effect import Change
from pkggen.checks.readers.patch import Trial
from pkggen.checks.tree import MAX_FILE, Tree
from pkggen.editing.git import FILE, PROGRAM, Blob
from pkggen.errors import PkggenError
from pkggen.release.fix.git import DIFF, git, names_in
from pkggen.sources.diff_headers import has_unseen_changes

_CANDIDATES = 200  # git looks for a moved file among this many, by their content.
_RENAME = re.compile(r"R\d+\0[^\0]+\0([^\0]+)")

Files = Mapping[str, Blob]


@dataclass(frozen=True)
class Merge:
    diff: bytes  # for the new tree, with -p1; empty if git finds nothing left to do
    changes: Mapping[str, Blob | None]  # A conflict lies between git's markers.
    conflicts: tuple[str, ...]
    gone: tuple[str, ...]  # files that it changes, and that the new tree has under no name
    moved: tuple[str, ...]  # the new names of those that it followed
    ours: Change  # what the patch did to the old tree
    rebased: Change  # what the merge does to those files of the new one

    def as_trial(self, details: Iterable[str] = ()) -> Trial:
        contents: dict[str, bytes | None] = dict.fromkeys(self.changes)
        programs = set()
        for path, blob in self.changes.items():
            if blob:
                contents[path] = blob.content
                if blob.mode == PROGRAM:
                    programs.add(path)
        return Trial("fails", tuple(details), contents, executables=frozenset(programs))


def rebase(patch: bytes, old: Tree, applied: Trial, new: Tree, labels: tuple[str, str]) -> Merge:
    """`applied` is its trial on the old tree. The labels name the new release and the patch."""
    if has_unseen_changes(patch):
        raise PkggenError("it changes a link, or takes a run bit away")
    paths = [p for p, content in applied.changes.items() if content != old.read(p)]
    paths += applied.executables
    base, patched = _files(old, paths), {}
    for path in paths:
        if (content := applied.changes[path]) is not None:
            is_program = path in applied.executables or _is_program(old, path)
            patched[path] = Blob(content, PROGRAM if is_program else FILE)
    missing = [path for path in base if not new.has(path)]
    theirs = _files(new, [*paths, *_candidates(missing, old, new)])
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        diff, changes, conflicts = _merged(Path(scratch), base, theirs, patched, patch, labels)
        if missing:
            listing = git(Path(scratch), "diff", "--name-status", "-z", "-M", "base", "new")
            followed = [*paths, *_RENAME.findall(os.fsdecode(listing))]
            theirs = _files(new, followed)
    gone = tuple(path for path in conflicts if path in missing)
    return Merge(
        diff=diff,
        changes={path: blob for path, blob in changes.items() if path not in gone},
        conflicts=tuple(path for path in conflicts if path not in gone),
        gone=gone,
        moved=tuple(path for path in changes if path not in paths),
        ours=Change(_contents(base), _contents(patched)),
        rebased=Change(_contents(theirs), _contents({**theirs, **changes})),
    )


def _files(tree: Tree, paths: Iterable[str]) -> dict[str, Blob]:
    files = {}
    for path in paths:
        if (content := tree.read(path)) is not None:
            files[path] = Blob(content, PROGRAM if _is_program(tree, path) else FILE)
    return files


def _is_program(tree: Tree, path: str) -> bool:
    return path in tree.store.sizes and tree.store.is_executable(path)


def _contents(files: Mapping[str, Blob | None]) -> dict[str, bytes]:
    return {path: blob.content for path, blob in files.items() if blob}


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
