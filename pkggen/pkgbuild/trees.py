"""The trees that a PKGBUILD builds, and which of its commands reach each one.

A tree is a folder of $srcdir. A copy of one has had all that was done to the original until then.
"""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pkggen.bash.calls import Call
from pkggen.bash.shell import join
from pkggen.bash.values import SRCDIR, is_known
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.usage import Pipe


@dataclass(frozen=True)
class Tree:
    # Its folder, then each that it is a copy of. There is none if nothing tells which is the tree.
    names: tuple[str, ...]
    pipes: tuple[Pipe, ...]  # of prepare(), build() and check(); every export is among them

    @property
    def name(self) -> str:
        return next(iter(self.names), "")

    def inside(self, path: str) -> str | None:
        """An absolute path as it is called from the top of the tree, if it lies there."""
        if top_of(path) not in self.names:
            return None
        return path.split("/", 3)[3] if path.count("/") > 2 else "."


@dataclass(frozen=True)
class Trees:
    built: tuple[Tree, ...]
    idle: tuple[Pipe, ...]  # These change a tree after its last copy, and nothing builds that tree.


def top_of(path: str) -> str:
    """The folder or file of $srcdir that an absolute path lies in."""
    return path.split("/")[2] if path.startswith(f"{SRCDIR}/") else ""


def tops(calls: Iterable[Call]) -> Iterator[str]:
    """The names in $srcdir that the calls run in, or that one of their words may mean."""
    for call in calls:
        words = (
            part for word in call.words for part in dict.fromkeys([word, word.partition("=")[2]])
        )
        for path in (call.folder, *(call.path(word) for word in words if word)):
            if (top := top_of(path)) and is_known(top):
                yield top


def find_trees(calls: Sequence[Call], files: Collection[str]) -> Trees:
    """`files` are the sources that are no folders."""
    every = usage.pipes(call for call in calls if call.phase in ("prepare", "build", "check"))
    copies = {pipe: made for pipe in every if (made := _made(pipe, files))}
    originals = {new: old for new, old in copies.values() if old and old != new}
    lineages = [_lineage(name, originals) for name in _built(calls, every, copies)]
    known = {name for lineage in lineages for name in lineage}
    had: dict[str, set[Pipe]] = {name: set() for name in known}
    shared = set()
    for pipe in every:
        new, old = copies.get(pipe, ("", ""))
        if new in known:
            had[new] |= had.get(old, set())
        elif _clears(pipe, known):
            continue
        elif not usage.is_export(pipe[0]) and (reached := _reached(pipe, known)):
            for name in reached:
                had[name].add(pipe)
        else:
            shared.add(pipe)
    built = [
        Tree(lineage, tuple(pipe for pipe in every if pipe in shared or pipe in had[lineage[0]]))
        for lineage in lineages
    ]
    used = {pipe for tree in built for pipe in tree.pipes}
    idle = (p for p in every if p not in used and any(p in each for each in had.values()))
    return Trees(
        tuple(built) or (Tree((), tuple(every)),), tuple(p for p in idle if not usage.is_quiet(p))
    )


def _made(pipe: Pipe, files: Collection[str]) -> tuple[str, str] | None:
    """The folder of $srcdir that a command fills whole, and the one that it copies, if any."""
    call = pipe[0]
    if pipe[1:]:
        return None
    if (unpacked := usage.extraction(call)) and unpacked.strip:
        return (top_of(unpacked.folder), "") if _is_top(unpacked.folder) else None
    copy = usage.transfer(call) if call.program in ("cp", "mv", "rsync") else None
    if not copy or copy.sources[1:] or copy.is_into != copy.sources[0].endswith(("/.", "/")):
        return None
    old, new = call.path(copy.sources[0]), call.path(copy.destination)
    if _is_top(old) and _is_top(new) and top_of(old) not in files:
        return top_of(new), top_of(old)
    return None


def _is_top(path: str) -> bool:
    return posixpath.dirname(path) == SRCDIR and is_known(path)


def _lineage(name: str, originals: Mapping[str, str]) -> tuple[str, ...]:
    names = [name]
    while (original := originals.get(names[-1])) and original not in names:
        names.append(original)
    return tuple(names)


def _built(
    calls: Sequence[Call], every: Sequence[Pipe], copies: Mapping[Pipe, tuple[str, str]]
) -> list[str]:
    """The copies that are built, and the folders where Bazel runs; or else the one main folder."""
    copied = {name for pair in copies.values() for name in pair}
    work = [c for c in calls if c.phase != "prepare" and not usage.is_quiet((c,))]
    work = [call for call in work if not (usage.is_export(call) or (call,) in copies)]
    compiling = [call for call in work if call.phase == "build"] or work
    names = [top for top in tops(compiling) if top in copied]
    names += (top_of(call.folder) for call in compiling if usage.is_bazel_build(call))
    if found := [name for name in dict.fromkeys(names) if name and is_known(name)]:
        return found
    patched = (patch.folder for pipe in every if (patch := usage.patching(pipe)))
    entered = (call.folder for call in calls)
    return [top for path in (*patched, *entered) if (top := top_of(path)) and is_known(top)][:1]


def _clears(pipe: Pipe, trees: Collection[str]) -> bool:
    """Whether it only removes or makes the folders that trees will be put in."""
    call = pipe[0]
    paths = [call.path(word) for word in usage.operands(call)[0]]
    return call.program in ("rm", "mkdir") and all(
        _is_top(path) and top_of(path) in trees for path in paths
    )


def _reached(pipe: Pipe, trees: Collection[str]) -> set[str]:
    if patch := usage.patching(pipe):
        return {top_of(patch.folder)} & {*trees}
    if (here := top_of(pipe[0].folder)) in trees:
        words = usage.files_named(pipe[-1]) or ["."]
        return {top_of(join(pipe[-1].folder, word)) for word in words} & {*trees} or {here}
    return {*tops(pipe)} & {*trees}
