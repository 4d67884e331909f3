"""The trees that a PKGBUILD builds, and which of its commands reach each one.

A tree is a folder of $srcdir. A copy of one has had all that was done to the original until then.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pkggen.bash.calls import Call
from pkggen.bash.values import SRCDIR, is_known
from pkggen.trace import arguments, usage
from pkggen.trace.usage import Pipe

_TAKE_A_SOURCE = ("cmake", "meson", "arch-meson", "make")
_VERBS = ("setup", "compile", "test", "install")
_FOR_A_BUILD = re.compile(r"_?build")


@dataclass(frozen=True, eq=False)
class Tree:
    # Its folder, then each that it is a copy of. There is none if nothing tells which is the tree.
    names: tuple[str, ...]
    # Those of prepare(), build() and check(), and every export. Each has the name that the tree
    # has by then.
    pipes: Mapping[Pipe, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def inside(self, path: str) -> str | None:
        """An absolute path as it is called from the top of the tree, if it lies there."""
        if top_of(path) not in self.names:
            return None
        return path.removeprefix(f"{SRCDIR}/").partition("/")[2] or "."

    def as_seen_by(self, pipe: Pipe) -> "Tree":
        """With only the folder that is the tree when the command runs."""
        return Tree((self.pipes.get(pipe, self.name),) if self.names else ())


class Copy(NamedTuple):
    """A command fills a folder of $srcdir whole."""

    new: str
    old: str  # empty where it unpacks an archive


@dataclass(frozen=True)
class Trees:
    built: tuple[Tree, ...]
    copies: Mapping[Pipe, Copy]  # the commands that make them
    preparing: tuple[Pipe, ...]  # These only remove or make a folder that a tree is then put in.
    idle: tuple[Pipe, ...]  # These change a tree after its last copy, and nothing builds that tree.


def top_of(path: str) -> str:
    """The folder or file of $srcdir that an absolute path lies in."""
    return path.split("/")[2] if path.startswith(f"{SRCDIR}/") else ""


def tops(calls: Iterable[Call]) -> list[str]:
    """The names in $srcdir that the calls run in, or that one of their words may mean."""
    paths = []
    for call in calls:
        paths.append(call.folder)
        for word in call.words:
            value = word.partition("=")[2]
            paths += [call.path(part) for part in (word, value) if part]
    return [top for top in map(top_of, paths) if top and is_known(top)]


def find_trees(calls: Sequence[Call], files: Collection[str]) -> Trees:
    """`files` are the sources that are no folders."""
    pipes = usage.pipes(call for call in calls if call.phase in ("prepare", "build", "check"))
    copies = {pipe: copy for pipe in pipes if (copy := _copy_made_by(pipe, files))}
    originals = {new: old for new, old in copies.values() if old and old != new}
    lineages = [_lineage(name, originals) for name in _built(calls, copies)]
    if not lineages:
        return Trees((Tree((), dict.fromkeys(pipes, "")),), {}, (), ())
    names = {name for lineage in lineages for name in lineage}
    copies = {pipe: copy for pipe, copy in copies.items() if copy.new in names}
    to_be_made = {copy.new for copy in copies.values()}
    had: dict[str, dict[Pipe, str]] = {name: {} for name in names}
    shared, preparing = set(), []
    for pipe in pipes:
        if copy := copies.get(pipe):
            had[copy.new] |= had.get(copy.old, {})
            to_be_made.discard(copy.new)
        elif _only_prepares(pipe, to_be_made):
            preparing.append(pipe)
        elif reached := _reached(pipe, names):
            for name in reached:
                had[name][pipe] = name
        else:
            shared.add(pipe)
    built = []
    for lineage in lineages:
        own = had[lineage[0]]
        in_order = (pipe for pipe in pipes if pipe in shared or pipe in own)
        built.append(Tree(lineage, {pipe: own.get(pipe, lineage[0]) for pipe in in_order}))
    used = {*copies, *preparing}.union(*(tree.pipes for tree in built))
    idle = tuple(pipe for pipe in pipes if pipe not in used)
    return Trees(tuple(built), copies, tuple(preparing), idle)


def source_folder(tree: Tree) -> str:
    """The tree's, unless the build is outside its source and only names that, as `cmake -S`."""
    calls = [call for pipe in tree.pipes for call in pipe]
    made = {top_of(c.path(w)) for c in calls if arguments.makes_folders(c) for w in c.argv[1:]}

    def is_a_source(name: str) -> bool:
        return bool(name) and is_known(name) and not (name in made or _FOR_A_BUILD.match(name))

    if is_a_source(tree.name) or len(tree.names) > 1 or any(map(usage.is_bazel_build, calls)):
        return tree.name
    for call in calls:
        if call.program in _TAKE_A_SOURCE:
            for before, word in pairwise(call.argv):
                is_a_path = not (word.startswith("-") or "=" in word or word in _VERBS)
                is_named = before in ("-S", "-C") or (call.program != "make" and before[:1] != "-")
                if is_a_path and is_named and is_a_source(top := top_of(call.path(word))):
                    return top
    return tree.name


def _copy_made_by(pipe: Pipe, files: Collection[str]) -> Copy | None:
    call = pipe[0]
    if len(pipe) > 1 or call.depth:
        return None
    if unpacked := arguments.extraction(call):
        is_whole = unpacked.strip and _is_top(unpacked.folder)
        return Copy(top_of(unpacked.folder), "") if is_whole else None
    copy = arguments.transfer(call)
    if not copy or call.program not in ("cp", "mv", "rsync") or len(copy.sources) > 1:
        return None
    copies_the_content = copy.sources[0].endswith(("/.", "/"))
    old, new = call.path(copy.sources[0]), call.path(copy.destination)
    if copy.is_into != copies_the_content or top_of(old) in files:
        return None
    return Copy(top_of(new), top_of(old)) if _is_top(old) and _is_top(new) else None


def _is_top(path: str) -> bool:
    return posixpath.dirname(path) == SRCDIR and is_known(path)


def _lineage(name: str, originals: Mapping[str, str]) -> tuple[str, ...]:
    names = [name]
    while (original := originals.get(names[-1])) and original not in names:
        names.append(original)
    return tuple(names)


def _built(calls: Sequence[Call], copies: Mapping[Pipe, Copy]) -> list[str]:
    """The copies that are built, and the folders where Bazel runs; or else the one main folder."""
    work = [call for call in calls if _is_work_on_a_tree(call) and (call,) not in copies]
    compiling = [call for call in work if call.phase == "build"] or work
    copied = {name for copy in copies.values() for name in copy}
    names = [top for top in tops(compiling) if top in copied]
    names += [top_of(call.folder) for call in compiling if usage.is_bazel_build(call)]
    if found := _known(names):
        return found
    patched = [patch.folder for pipe in usage.pipes(calls) if (patch := arguments.patching(pipe))]
    entered = [call.folder for call in calls]
    return _known(map(top_of, [*patched, *entered]))[:1]


def _known(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name and is_known(name)]


def _is_work_on_a_tree(call: Call) -> bool:
    return call.phase != "prepare" and not (usage.is_quiet((call,)) or usage.is_export(call))


def _only_prepares(pipe: Pipe, trees: Collection[str]) -> bool:
    """Whether it only removes or makes the folders that these trees will be put in."""
    call = pipe[0]
    if len(pipe) > 1 or call.program not in ("rm", "mkdir") or call.written:
        return False
    paths = [call.path(word) for word in arguments.operands(call)[0]]
    return bool(paths) and all(_is_top(path) and top_of(path) in trees for path in paths)


def _reached(pipe: Pipe, trees: set[str]) -> set[str]:
    """The trees that it works on. There is none for a command that concerns them all."""
    if usage.is_export(pipe[0]):
        return set()
    if patch := arguments.patching(pipe):
        return trees & {top_of(patch.folder)}
    here = top_of(pipe[0].folder)
    if here not in trees:
        return trees.intersection(tops(pipe))
    last = pipe[-1]
    named = {top_of(last.path(word)) for word in arguments.files_named(last) or ["."]}
    return trees & named or {here}
