"""Files, links and folders as values. A change makes new folders and shares all the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pkggen.checks.tree import Store, Tree


class Stored(NamedTuple):
    """A file as a source has it."""

    store: Store
    path: str


class Link(NamedTuple):
    target: str


class Size(NamedTuple):
    paths: int
    names: int  # the length of all the paths together
    written: int  # the bytes of the files that commands have changed


File = Stored | Path | bytes  # It is bytes once a command has changed it.


@dataclass(frozen=True, eq=False)
class Folder:
    entries: Mapping[str, "Node"] = field(default_factory=dict)
    original: "Folder | None" = None  # as it was before the first change
    unpacked: Tree | None = None  # the source, if the folder is all of one

    def get(self, path: str) -> "Node | None":
        """No link is followed."""
        node: Node | None = self
        for name in filter(None, path.split("/")):
            node = node.entries.get(name) if isinstance(node, Folder) else None
        return node

    def with_node(self, parts: Sequence[str], node: "Node | None") -> "Folder":
        """With the node at that path, and the folders that lead there. None removes a node."""
        name, *below = parts
        if below:
            inner = self.entries.get(name)
            node = (inner if isinstance(inner, Folder) else Folder()).with_node(below, node)
        entries = dict(self.entries)
        if node is None:
            entries.pop(name, None)
        else:
            entries[name] = node
        return Folder(entries, self.original or self)

    def merged(self, other: "Folder") -> "Folder":
        """As after `cp -r other/. this`."""
        if not self.entries:
            return other
        entries = dict(self.entries)
        for name, new in other.entries.items():
            old = entries.get(name)
            if isinstance(old, Folder) and isinstance(new, Folder):
                new = old.merged(new)
            entries[name] = new
        return Folder(entries, self.original or self)

    def stripped(self, levels: int) -> "Folder":
        """As after tar's --strip-components."""
        if not levels:
            return self
        result = Folder()
        for node in self.entries.values():
            if isinstance(node, Folder):
                result = result.merged(node.stripped(levels - 1))
        return result

    def walk(self, above: str = "") -> Iterator[tuple[str, "Node"]]:
        for name, node in self.entries.items():
            yield above + name, node
            if isinstance(node, Folder):
                yield from node.walk(f"{above}{name}/")

    @cached_property
    def size(self) -> Size:
        paths = names = written = 0
        for name, node in self.entries.items():
            inner = node.size if isinstance(node, Folder) else _NOTHING
            paths += 1 + inner.paths
            names += (1 + inner.paths) * (len(name) + 1) + inner.names
            written += len(node) if isinstance(node, bytes) else inner.written
        return Size(paths, names, written)

    @cached_property
    def tree(self) -> Tree:
        """For the checks. Copies of a source share what has been worked out about it."""
        if self.unpacked:
            return self.unpacked
        changes: dict[str, bytes | None] = {}
        if self.original and _add_changes(self.original, self, "", changes):
            return self.original.tree.changed(changes)
        store = _Gathered(dict(self.walk()))
        return Tree(store, {p: file for p, file in store.files.items() if isinstance(file, bytes)})


Node = File | Link | Folder
_NOTHING = Size(0, 0, 0)


def folder_of(tree: Tree) -> Folder:
    if not isinstance(known := tree.memo.get(Folder), Folder):
        known = tree.memo[Folder] = _unpacked(tree)
    return known


def _unpacked(tree: Tree) -> Folder:
    store = tree.store
    top: dict[str, Node] = {}
    entries = {"": top}  # of each folder, by its path

    def entries_of(folder: str) -> dict[str, Node]:
        if folder not in entries:
            above, _, name = folder.rpartition("/")
            entries[folder] = {}
            entries_of(above)[name] = Folder(entries[folder])
        return entries[folder]

    for path in store.sizes:
        folder, _, name = path.rpartition("/")
        entries_of(folder)[name] = Stored(store, path)
    for path, target in store.links.items():
        folder, _, name = path.rpartition("/")
        entries_of(folder)[name] = Link(target)
    for path in store.folders:
        entries_of(path)
    return Folder(top, unpacked=tree)


def read(file: File) -> bytes:
    if isinstance(file, Stored):
        return file.store.read(file.path)
    return file.read_bytes() if isinstance(file, Path) else file


def size_of(file: File) -> int:
    if isinstance(file, Stored):
        return file.store.sizes[file.path]
    return file.stat().st_size if isinstance(file, Path) else len(file)


def _add_changes(old: Folder, new: Folder, above: str, changes: dict[str, bytes | None]) -> bool:
    """False if they differ in more than the files that were written or removed."""
    for name in {**old.entries, **new.entries}:
        before, after = old.entries.get(name), new.entries.get(name)
        if before is after:
            continue
        if isinstance(before, Folder | None) and isinstance(after, Folder | None):
            if not _add_changes(before or Folder(), after or Folder(), f"{above}{name}/", changes):
                return False
        elif isinstance(after, bytes | None) and not isinstance(before, Link | Folder):
            changes[above + name] = after
        else:
            return False
    return True


class _Gathered:
    """A store whose files lie in other stores, or on disk."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self.files: dict[str, File] = {}
        self.links: dict[str, str] = {}
        self.folders: list[str] = []
        for path, node in nodes.items():
            if isinstance(node, Folder):
                self.folders.append(path)
            elif isinstance(node, Link):
                self.links[path] = node.target
            else:
                self.files[path] = node
        self.sizes = {path: size_of(file) for path, file in self.files.items()}

    def read(self, path: str) -> bytes:
        return read(self.files[path])

    def is_executable(self, path: str) -> bool:
        file = self.files[path]
        return isinstance(file, Stored) and file.store.is_executable(file.path)
