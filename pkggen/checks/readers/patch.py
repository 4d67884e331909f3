"""Trying a patch as the build will: with GNU patch, on copies of just the files that it names."""

import posixpath
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pkggen.bounded import OverLimit, run_bounded
from pkggen.checks.effect import doubt_by_hunks
from pkggen.checks.report import Outcome
from pkggen.checks.tree import MAX_FILE, Tree
from pkggen.errors import PkggenError
from pkggen.sources.content import patch_text
from pkggen.sources.diff_headers import binary_files, files_of, has_unseen_changes, renamed_files
from pkggen.sources.diffs import Hunk, commits_of, hunks_of
from pkggen.sources.faults import BadContent
from pkggen.sources.network import MIB

_ROOM = 256 * MIB
_LEVELS = range(8)
_AS_THE_BUILD = ("-N", "--batch")
_BACKWARDS = ("-R", "--force", "--fuzz=0")
BINARY_FIX = "take the binary file out of the patch, and bring it in with copy_to"
_FIXES = {
    "git binary diffs are not supported": BINARY_FIX,
    "Only garbage": "give the plain text of a diff",
    "malformed patch|unexpectedly ends": "make it anew: it was cut short, or edited by hand",
    "different line endings": "make it anew from this tree, keeping the file's line endings",
}


@dataclass(frozen=True)
class Trial:
    outcome: Outcome
    details: tuple[str, ...] = ()  # These name the files and hunks that failed or needed fuzz.
    changes: Mapping[str, bytes | None] = field(default_factory=dict)
    fix: str = ""  # It is set if the patch is at fault, so that no other version would take it.
    strip: int | None = None  # It fails, and would apply at this strip level.
    skipped: tuple[str, ...] = ()  # patch passes over these binary files in silence.
    executables: frozenset[str] = frozenset()  # It gives these changed files the run bit.
    doubt: str = ""  # It fails and comes off in reverse, but this is why it may not be merged.


class _Done(NamedTuple):
    status: int
    log: str
    changes: dict[str, bytes | None]
    executables: frozenset[str]


class _Step(NamedTuple):
    """A commit of a patch, between the trees that it would lead from and to."""

    commit: bytes
    before: Tree
    after: Tree


def read_patch(file: Path, compressor: str) -> bytes:
    if file.stat().st_size > MAX_FILE:
        raise PkggenError(f"it is over the limit of {MAX_FILE // MIB} MiB")
    try:
        return patch_text(file, compressor)
    except BadContent as error:
        raise PkggenError(str(error), "supply it as plain text") from None


def try_patch(
    tree: Tree, patch: bytes, strip: int, folder: str, options: Sequence[str] = ()
) -> Trial:
    real = tree.resolve(folder.rstrip("/"))
    if real is None or not tree.holds(real):
        return Trial("fails", (f"the tree has no folder {folder.rstrip('/')}",))
    folder = real
    status, log, changes, executables = _run(tree, folder, patch, strip, (*_AS_THE_BUILD, *options))
    details = tuple(dict.fromkeys(_details(log, tree, strip, folder)))
    if status == 0:
        fuzz = tuple(line for line in details if "needs fuzz" in line)
        skipped = tuple(binary_files(patch))
        outcome: Outcome = "applies with fuzz" if fuzz else "applies"
        return Trial(outcome, fuzz, changes, skipped=skipped, executables=executables)
    problems = tuple(line for line in details if "needs fuzz" not in line)
    steps = _taken_off(tree, patch, strip, folder)
    doubt = next(filter(None, (_doubt(step, strip, folder) for step in steps)), "")
    if steps and not doubt:
        return Trial("already applied")
    for other in (level for level in _LEVELS if level != strip):
        if _files(tree, folder, patch, other) and _run(tree, folder, patch, other).status == 0:
            reason = f"it is made for patch -p{other}, not -p{strip}"
            return Trial("fails", (reason,), strip=other)
    fix = next((fix for words, fix in _FIXES.items() if re.search(words, log)), "")
    return Trial("fails", problems or tuple(log.splitlines()[-1:]), fix=fix, doubt=doubt)


def _taken_off(tree: Tree, patch: bytes, strip: int, folder: str) -> list[_Step]:
    """Its commits from last to first, if each comes off in turn; else none."""
    steps = []
    for commit in reversed(commits_of(patch.removesuffix(b"\n") + b"\n")):
        done = _run(tree, folder, commit, strip, _BACKWARDS)
        if done.status:
            return []
        steps.append(_Step(commit, tree.changed(done.changes), tree))
        tree = steps[-1].before
    return steps


def _doubt(step: _Step, strip: int, folder: str) -> str:
    """Why the tree may lack the effect of a commit that came off it."""
    commit, before, after = step
    if has_unseen_changes(commit) or binary_files(commit):
        return "it changes a link, a run bit or a binary file"
    again = _run(before, folder, commit, strip)
    if again.status or any(after.read(path) != made for path, made in again.changes.items()):
        return "once it is reversed, it applies in another place"
    for path in sorted(again.executables):
        if not (path in after.store.sizes and after.store.is_executable(path)):
            return f"{path} lacks the run bit"
    hunks: dict[str, list[Hunk]] = {path: [] for path in again.changes}
    for hunk in hunks_of(commit):
        paths = files_of(hunk.names, strip, folder) & hunks.keys()
        if hunk.is_unified and paths:
            hunks[max(sorted(paths), key=after.has)].append(hunk)
        elif b"diff --git " not in hunk.names:
            return "it is not a unified diff, so its places are not known"
    renamed = renamed_files(commit, strip, folder)
    return doubt_by_hunks({p: found for p, found in hunks.items() if p not in renamed}, after)


def merge_patch(tree: Tree, patch: bytes, strip: int, folder: str) -> Trial:
    """As much of it as applies. A hunk that does not is left between conflict markers."""
    done = _run(tree, folder, patch, strip, ("--merge", "--force", "--reject-file=-"))
    details = tuple(dict.fromkeys(_details(done.log, tree, strip, folder)))
    return Trial("fails", details, done.changes, executables=done.executables)


def _files(tree: Tree, folder: str, patch: bytes, strip: int) -> set[str]:
    paths = files_of(patch, strip, folder)
    return {path for path in paths if tree.has(path) and not path.startswith("../")}


def _run(
    tree: Tree, folder: str, patch: bytes, strip: int, options: Sequence[str] = _AS_THE_BUILD
) -> _Done:
    program = shutil.which("gpatch") or shutil.which("patch")
    if not program:
        raise PkggenError("patch is not installed", "install GNU patch")
    paths = _files(tree, folder, patch, strip)
    _require_room(tree, paths, patch)
    with tempfile.TemporaryDirectory(prefix="pkggen-") as temporary:
        root, file = Path(temporary, "tree"), Path(temporary, "patch")
        file.write_bytes(patch)
        (root / folder).mkdir(parents=True)
        for path in paths:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            if path in tree.store.links:
                (root / path).symlink_to(tree.store.links[path])
            else:
                (root / path).write_bytes(tree.read(path) or b"")
        result = run_bounded(
            [program, f"-p{strip}", *options, "--no-backup-if-mismatch", "-i", file],
            {"LC_ALL": "C", "QUOTING_STYLE": "literal", "TMPDIR": temporary},
            folder=root / folder,
        )
        changes: dict[str, bytes | None] = dict.fromkeys(paths - tree.store.links.keys())
        files = [found for found in root.rglob("*") if found.is_file() and not found.is_symlink()]
        changes |= {str(found.relative_to(root)): found.read_bytes() for found in files}
        executables = [str(f.relative_to(root)) for f in files if f.stat().st_mode & stat.S_IXUSR]
    log = (result.stdout + result.stderr).decode(errors="replace")
    return _Done(result.returncode, log, changes, frozenset(executables))


def _require_room(tree: Tree, paths: set[str], patch: bytes) -> None:
    sizes = [len(tree.read(path) or b"") for path in paths]
    # One line of a git patch can copy a whole file.
    if sum(sizes) + patch.count(b"copy from ") * max(sizes, default=0) > _ROOM:
        raise OverLimit(f"its files are over the limit of {_ROOM // MIB} MiB")


def _details(log: str, tree: Tree, strip: int, folder: str) -> Iterator[str]:
    """What patch said, one line for each file or hunk that was not as expected."""
    file = named = ""
    for line in log.splitlines():
        if match := re.match(r"patching (?:file|symbolic link) (.+?)(?: \(\w.* from .*\))?$", line):
            file = posixpath.join(folder, match[1])
        elif match := re.match(r"Hunk #(\d+) FAILED at (\d+)( \(.*\))?", line):
            yield f"{file}: hunk {match[1]} fails at line {match[2]}{match[3] or ''}"
        elif match := re.match(r"Hunk #(\d+) succeeded at (\d+) with (fuzz \d+)", line):
            yield f"{file}: hunk {match[1]} needs {match[3]} at line {match[2]}"
        elif "previously applied" in line:
            yield f"{file}: hunk 1 fits only in reverse"
        elif match := re.match(r"\|(?:---|\+\+\+|diff --git \S+) (?!/dev/null)([^\t]+)", line):
            named = match[1]
        elif line.startswith("No file to patch"):
            yield _absent(tree, named, strip, folder)
        elif match := re.match(r"The next patch would (.*),", line):
            file = match[1]
        elif match := re.match(r"(which .*)!", line):
            yield f"it would {file}, {match[1]}"
        elif re.match(r"\S*patch: |File |Not deleting|Cannot |Ignoring |Invalid ", line):
            yield re.sub(r"^\S*patch: \** ?", "", line)


def _absent(tree: Tree, named: str, strip: int, folder: str) -> str:
    if not (rest := named.split("/")[strip:]):
        return f"strip = {strip} leaves nothing of the name {named}"
    path = posixpath.join(folder, *rest)
    return f"the tree has no {path}{tree.moved(path)}"
