"""A model of $srcdir: what the sources unpack to, and what the commands so far have made of it.

Paths start in $srcdir. One is unknown once a command that is not modelled may have changed it.
"""

import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from pkggen.bash.values import SRCDIR, is_known
from pkggen.checks.simulation.nodes import Folder, Link, Node
from pkggen.checks.tree import Tree, is_under, resolve_links
from pkggen.sources.network import MIB

NOT_HAD = "its source was not had"
ALREADY_SAID = "it is not there, as another finding says"
# Eight copies of a large tree, as a PKGBUILD with many variants makes, have 300,000 paths.
MAX_PATHS = 1_000_000
MAX_NAMES = 128 * MIB
MAX_CHANGED = 256 * MIB
MAX_SECONDS = 120  # on the processor, the tools' included


class TooMuch(Exception):
    """The commands have taken $srcdir past a limit. The text says which."""


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def inside(path: str) -> str | None:
    """An absolute path as it is called from $srcdir; None if it is elsewhere, or computed."""
    if not (f"{path}/".startswith(f"{SRCDIR}/") and is_known(path)):
        return None
    return path.removeprefix(SRCDIR).lstrip("/")


@dataclass(frozen=True)
class Unknown:
    path: str  # It is empty for all of $srcdir.
    why: str
    # True where the files are as a rule still what they were: after a program of build(), which
    # adds to a tree, and where a patch was left out. What then works there is believed, and what
    # fails is not.
    is_likely_unchanged: bool = False


@dataclass
class Srcdir:
    root: Folder = field(default_factory=Folder)
    archives: Mapping[str, Folder] = field(default_factory=dict)  # what each unpacks to, by name
    unknowns: dict[Unknown, None] = field(default_factory=dict)  # in the order that they came
    may_have_more_sources: bool = False  # One that was not had unpacks to folders of unknown names.
    why_more_files: str = ""  # Once a program has run, a file that is missing may be its work.
    left_out: dict[str, frozenset[str]] = field(default_factory=dict)  # patches, with their files
    _started: float = field(default_factory=_cpu_seconds)

    def snapshot(self) -> Self:
        return replace(self, unknowns=dict(self.unknowns))

    def require_room(self) -> None:
        """Raises TooMuch. Call it between any two pieces of work that a script can repeat."""
        size = self.root.size
        if _cpu_seconds() - self._started > MAX_SECONDS:
            raise TooMuch(f"the commands take more than the limit of {MAX_SECONDS} s")
        if size.written > MAX_CHANGED:
            raise TooMuch(f"the changed files are over the limit of {MAX_CHANGED // MIB} MiB")
        if size.paths + len(self.unknowns) > MAX_PATHS:
            raise TooMuch(f"$srcdir would have more than the limit of {MAX_PATHS:,} paths")
        if size.names > MAX_NAMES:
            raise TooMuch(f"$srcdir's names would be over the limit of {MAX_NAMES // MIB} MiB")

    def resolve(self, path: str) -> str | None:
        """The path with its links followed; None if they loop or leave $srcdir."""
        return resolve_links(path, self._target_of)

    def _target_of(self, path: str) -> str | None:
        node = self.root.get(path)
        return node.target if isinstance(node, Link) else None

    def get(self, path: str) -> Node | None:
        real = self.resolve(path)
        return None if real is None else self.root.get(real)

    def unknown_at(self, path: str) -> Unknown | None:
        """The gravest reason why what is there, or is missing, may be other than it seems."""
        real = self.resolve(path)
        if real is None:
            return Unknown(path, "a link leads out of $srcdir")
        found = [each for each in self.unknowns if is_under(real, each.path)]
        if self.root.get(real) is None:
            if self.may_have_more_sources and real.partition("/")[0] not in self.root.entries:
                found.insert(0, Unknown(real, NOT_HAD))
            if self.why_more_files:
                found.append(Unknown(real, self.why_more_files, is_likely_unchanged=True))
        return min(found, key=lambda each: each.is_likely_unchanged, default=None)

    def forget(self, path: str, why: str, *, is_likely_unchanged: bool = False) -> None:
        """What is there is unknown from now on."""
        real = self.resolve(path)
        if real is None:
            return
        # What was not had has been named once, and stays the only reason.
        earlier = self.unknown_at(real)
        if real and earlier and earlier.why == NOT_HAD:
            self.unknowns[earlier] = None
        else:
            self.unknowns[Unknown(real, why, is_likely_unchanged)] = None

    def put(self, path: str, node: Node | None) -> None:
        """None removes what is there. A folder adds to one that is there already."""
        folder, name = posixpath.split(path)
        real_folder = self.resolve(folder)
        if real_folder is None:
            return
        path = posixpath.join(real_folder, name)
        top = path.partition("/")[0]
        if real_folder and (unknown := self.unknown_at(top)) and unknown.why == NOT_HAD:
            self.unknowns[replace(unknown, path=top)] = None
        old = self.root.get(path)
        if isinstance(old, Folder) and isinstance(node, Folder):
            node = old.merged(node)
        elif node is None:
            self.unknowns = {each: None for each in self.unknowns if not is_under(each.path, path)}
        if path:
            self.root = self.root.with_node(path.split("/"), node)
        else:
            self.root = node if isinstance(node, Folder) else Folder()

    def copy(self, old: str, new: str, node: Node) -> None:
        """`node` is what lies at `old`, or stands for it."""
        self.put(new, node)
        real_old, real_new = self.resolve(old), self.resolve(new)
        if real_old is None or real_new is None:
            return
        for each in self._unknowns_below(real_old):
            path = posixpath.join(real_new, each.path).rstrip("/")
            self.unknowns[replace(each, path=path)] = None

    def tree_at(self, folder: str) -> Tree | None:
        """For the checks of a tree. None if it was not had."""
        node, unknown = self.get(folder), self.unknown_at(folder)
        if not (isinstance(node, Folder) and node.entries) or (unknown and unknown.why == NOT_HAD):
            return None
        unknowns = self._unknowns_below(self.resolve(folder) or "")
        why = {each.path: each.why for each in reversed(unknowns) if not each.is_likely_unchanged}
        return replace(node.tree, unknown=why)

    def _unknowns_below(self, folder: str) -> list[Unknown]:
        """With their paths from that folder."""
        found = []
        for each in self.unknowns:
            if is_under(folder, each.path):
                found.append(replace(each, path=""))
            elif is_under(each.path, folder):
                found.append(replace(each, path=each.path.removeprefix(folder).lstrip("/")))
        return found
