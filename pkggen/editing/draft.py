"""A workspace with changes that are not written yet, and that can be resolved all the same."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import File
from pkggen.recipe.workspace import Workspace
from pkggen.sources.lock import Lock


@dataclass
class Draft:
    """It lies in a folder of links to the real files, in which each changed one is a copy."""

    root: Path  # the real one
    mirror: Path
    lock: Lock  # It lies over the workspace's own.
    changed: dict[str, bytes] = field(default_factory=dict)  # by their paths from the root
    before: dict[str, bytes | None] = field(default_factory=dict)  # what those files held

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.root, self.mirror, self.lock)

    def read(self, name: str) -> bytes | None:
        path = self.mirror / name
        return path.read_bytes() if path.is_file() else None

    def write(self, name: str, content: bytes) -> None:
        self.before.setdefault(name, self.read(name))
        self.changed[name] = content
        _place(self.mirror, name, content)

    def add(
        self, folder: Path, stem: str, ending: str, content: bytes, taken: Collection[str] = ()
    ) -> str:
        """Write a file under a name that no other has and that is not taken, and give that."""
        names = chain([f"{stem}{ending}"], (f"{stem}-{number}{ending}" for number in count(2)))
        for name in names:
            if name in taken:
                continue
            path = folder / name
            # A run that was killed may have written this very file.
            if not os.path.lexists(self.mirror / path) or self.read(str(path)) == content:
                self.write(str(path), content)
                return name
        raise AssertionError("the names never end")

    def restore(self, name: str, content: bytes | None) -> None:
        """Take back a write. `content` is what `read` gave before it."""
        if content is not None:
            self.write(name, content)
            return
        (self.mirror / name).unlink()
        del self.changed[name], self.before[name]

    def undo(self) -> None:
        """Take back every change."""
        for name in self.changed:
            (self.mirror / name).unlink()
            if self.before[name] is not None:
                (self.mirror / name).symlink_to(self.root / name)
        self.changed.clear()
        self.before.clear()

    def files(self) -> dict[Path, File]:
        """What to write. A recipe comes after the patches that it names, in case of a kill."""
        names = [name for name, content in self.changed.items() if content != self.before[name]]
        names.sort(key=lambda name: name.endswith(".toml"))
        return {self.root / name: File(self.changed[name]) for name in names}

    def refuse_if_outdated(self, given: Mapping[Path, File]) -> None:
        """Downloads take time, in which someone may have saved one of the files."""
        for path in self.files().keys() - given.keys():
            name = str(path.relative_to(self.root))
            if (path.read_bytes() if path.is_file() else None) != self.before[name]:
                raise PkggenError(f"{name} changed meanwhile, so nothing was written", "run again")


@contextmanager
def drafting(root: Path, lock: Lock, given: Mapping[Path, File] | None = None) -> Iterator[Draft]:
    """`given` are files that the workspace is about to get, as from an adoption."""
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        mirror = Path(scratch, "draft")
        _link_entries(root, mirror)
        for path, file in (given or {}).items():
            _place(mirror, str(path.relative_to(root)), file.content)
        yield Draft(root, mirror, lock)


def _place(mirror: Path, name: str, content: bytes) -> None:
    """Nothing may be written through a link, since that would change the real file."""
    for folder in (mirror / parent for parent in reversed(Path(name).parents)):
        if folder.is_symlink():
            real = folder.resolve()
            folder.unlink()
            _link_entries(real, folder)
    (mirror / name).unlink(missing_ok=True)
    (mirror / name).write_bytes(content)


def _link_entries(real: Path, folder: Path) -> None:
    folder.mkdir()
    for entry in real.iterdir():
        if entry.name != ".git":  # git would take the links for files that it tracks.
            (folder / entry.name).symlink_to(entry)
