"""$srcdir on paper: what the sources unpack to, and what the commands so far have made of it.

Paths start in $srcdir. A path is in doubt once a command that was not understood may have
changed it.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pkggen.bash.values import SRCDIR, is_known
from pkggen.checks.tree import Store, Tree
from pkggen.errors import PkggenError
from pkggen.sources.network import MIB

NOT_HAD = "its source was not had"
# Eight copies of a large tree, as a PKGBUILD with many variants makes, have 300,000 paths.
MAX_PATHS = 1_000_000
MAX_NAMES = 128 * MIB
MAX_CHANGED = 256 * MIB
MAX_SECONDS = 120  # on the processor, the tools' included

_T = TypeVar("_T")


class TooMuch(Exception):
    """The commands have taken $srcdir past a limit. The text says which."""


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def inside(path: str) -> str | None:
    """An absolute path as it is called from $srcdir; None if it is elsewhere, or computed."""
    is_inside = f"{path}/".startswith(f"{SRCDIR}/") and is_known(path)
    return path.removeprefix(SRCDIR).lstrip("/") if is_inside else None


@dataclass(frozen=True)
class Doubt:
    path: str  # It is empty for all of $srcdir.
    why: str
    # The checks of a recipe go on without a patch that is left out, and without what build() runs.
    stops_checks: bool


@dataclass(frozen=True)
class _Gathered:
    """A store whose files lie in other stores, or on disk."""

    places: Mapping[str, tuple[Store, str] | Path]
    links: Mapping[str, str]
    doubts: tuple[Doubt, ...] = ()

    @cached_property
    def sizes(self) -> Mapping[str, int]:
        return {
            path: place.stat().st_size if isinstance(place, Path) else place[0].sizes[place[1]]
            for path, place in self.places.items()
        }

    def read(self, path: str) -> bytes:
        for doubt in self.doubts:
            if is_under(path, doubt.path):
                raise PkggenError(f"{path} was not read, since {doubt.why}")
        place = self.places[path]
        return place.read_bytes() if isinstance(place, Path) else place[0].read(place[1])

    def is_executable(self, path: str) -> bool:
        place = self.places[path]
        return not isinstance(place, Path) and place[0].is_executable(place[1])


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def _moved(named: Mapping[str, _T], old: str, new: str) -> dict[str, _T]:
    """The entries that are `old` or lie below it, under their new names."""
    return {
        f"{new}/{path.removeprefix(old).lstrip('/')}".strip("/"): value
        for path, value in named.items()
        if is_under(path, old)
    }


@dataclass
class Srcdir:
    store: _Gathered = field(default_factory=lambda: _Gathered({}, {}))
    changes: dict[str, bytes | None] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)  # Those that were made, and may be empty.
    doubts: list[Doubt] = field(default_factory=list)
    has_more: bool = False  # whether a source that was not had unpacks to folders of unknown names
    _memos: dict[str, dict[object, object]] = field(default_factory=dict)
    _started: float = field(default_factory=_cpu_seconds)

    def require_room(self) -> None:
        """Raises TooMuch. Call it between any two pieces of work that a PKGBUILD can repeat."""
        if _cpu_seconds() - self._started > MAX_SECONDS:
            raise TooMuch(f"the commands take more than the limit of {MAX_SECONDS} s")
        if sum(len(content or b"") for content in self.changes.values()) > MAX_CHANGED:
            raise TooMuch(f"the changed files are over the limit of {MAX_CHANGED // MIB} MiB")

    def _require_room_for(self, paths: Collection[str], folder: str) -> None:
        """For these paths once more, below the folder."""
        self.require_room()
        present = self._paths
        if len(present) + len(paths) > MAX_PATHS:
            raise TooMuch(f"$srcdir would have more than the limit of {MAX_PATHS:,} paths")
        if sum(map(len, (*present, *paths))) + len(paths) * len(folder) > MAX_NAMES:
            raise TooMuch(f"$srcdir's names would be over the limit of {MAX_NAMES // MIB} MiB")

    @property
    def _paths(self) -> list[str]:
        in_doubt = (doubt.path for doubt in self.doubts)
        return [*self.store.places, *self.store.links, *self.changes, *self.folders, *in_doubt]

    @property
    def tree(self) -> Tree:
        return Tree(self.store, self.changes)

    def tree_at(self, folder: str, original: str) -> Tree | str:
        """The tree, or else why it is not known. Copies share what is worked out about them."""
        doubts = tuple(self._doubts_in(folder, "", only_stopping=True))
        if of_all := [doubt.why for doubt in doubts if not doubt.path]:
            return of_all[0]
        places, links = _moved(self.store.places, folder, ""), _moved(self.store.links, folder, "")
        store = _Gathered(places, links, doubts)
        changes = _moved(self.changes, folder, "")
        sure = {p: c for p, c in changes.items() if not any(is_under(p, d.path) for d in doubts)}
        return Tree(store, sure, self._memos.setdefault(original, {})) if store.places else NOT_HAD

    def add_file(self, path: str, file: Path) -> None:
        self.store = _Gathered({**self.store.places, path: file}, self.store.links)

    def unpack(self, store: Store, folder: str, strip: int = 0) -> None:
        self._require_room_for([*store.sizes, *store.links], folder)
        self._keep_doubt(folder)

        def placed(paths: Mapping[str, object]) -> Iterator[tuple[str, str]]:
            for path in (path for path in paths if path.count("/") >= strip):
                yield f"{folder}/{path.split('/', strip)[-1]}".lstrip("/"), path

        self.store = _Gathered(
            {**self.store.places, **{new: (store, old) for new, old in placed(store.sizes)}},
            {**self.store.links, **{new: store.links[old] for new, old in placed(store.links)}},
        )

    def copy(self, old: str, new: str) -> None:
        self._require_room_for([path for path in self._paths if is_under(path, old)], new)
        self._keep_doubt(old, is_original=True)
        self._keep_doubt(new)
        places, links = _moved(self.store.places, old, new), _moved(self.store.links, old, new)
        self.store = _Gathered({**self.store.places, **places}, {**self.store.links, **links})
        kept = {path: content for path, content in self.changes.items() if path not in places}
        self.changes = kept | _moved(self.changes, old, new)
        self.folders |= _moved(dict.fromkeys(self.folders), old, new).keys()
        self.doubts += list(self._doubts_in(old, new))

    def remove(self, path: str) -> None:
        def without(named: Mapping[str, _T]) -> dict[str, _T]:
            return {each: value for each, value in named.items() if not is_under(each, path)}

        self.store = _Gathered(without(self.store.places), without(self.store.links))
        self.changes = without(self.changes)
        self.folders = {folder for folder in self.folders if not is_under(folder, path)}

    def is_folder(self, path: str) -> bool:
        real, present = (
            self.tree.resolve(path),
            (p for p, c in self.changes.items() if c is not None),
        )
        below = (*self.store.places, *self.store.links, *present, *(f"{f}/" for f in self.folders))
        return real == "" or any(each.startswith(f"{real}/") for each in below)

    def doubt_about(self, path: str) -> str:
        """Why what is there may not be as it seems; empty if it is."""
        top = path.partition("/")[0]
        if self.has_more and top and not (self.tree.has(top) or self._is_unpacked(top)):
            return NOT_HAD
        for doubt in self.doubts:
            if is_under(path, doubt.path) or is_under(doubt.path, path):
                return doubt.why
        return "" if self.tree.resolve(path) is not None else "a link leads out of $srcdir"

    def _keep_doubt(self, path: str, *, is_original: bool = False) -> None:
        """A folder that was not had stays unknown, whatever is put in it or copied from it."""
        top, below, _ = path.partition("/")
        if (below or is_original) and top not in self.folders and self.doubt_about(top) == NOT_HAD:
            self.doubts.append(Doubt(top, NOT_HAD, stops_checks=True))

    def _is_unpacked(self, top: str) -> bool:
        return any(path.startswith(f"{top}/") for path in self.store.places)

    def _doubts_in(self, old: str, new: str, *, only_stopping: bool = False) -> Iterator[Doubt]:
        for doubt in (d for d in self.doubts if d.stops_checks or not only_stopping):
            paths = [new] if is_under(old, doubt.path) else _moved({doubt.path: None}, old, new)
            yield from (Doubt(path, doubt.why, doubt.stops_checks) for path in paths)
