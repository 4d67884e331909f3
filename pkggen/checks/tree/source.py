"""From a Plan's main source, or what stands in for it, to a Tree."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from pkggen.checks.tree import Folder, Tree
from pkggen.checks.tree.index import Index, Opener
from pkggen.checks.tree.listing import top_depth
from pkggen.errors import PkggenError
from pkggen.plan.source import Archive, GitSource, Source
from pkggen.sources.archive import members
from pkggen.sources.faults import BadContent
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.git import export
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress

_FORMAT = 5


def local_tree(path: Path, network: Network, strip: int | None) -> Tree:
    if path.is_dir():
        return Tree(Folder(path))
    if not path.is_file():
        raise PkggenError(f"{path} is neither an archive nor a folder", "name one of those")
    facts = path.stat()
    identity = (str(path), facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
    return _indexed(str(path), identity, lambda: path.open("rb"), strip, network)


def stand_in_strip(source: Source) -> int | None:
    """The strip for an archive in the source's place. None lets that archive's layout decide."""
    return source.strip if isinstance(source, Archive) and source.strip != 1 else None


def strip_of(archive: Path, source: Source) -> int:
    """What a build must drop, to get the tree that `check` sees when this stands in."""
    if (strip := stand_in_strip(source)) is not None:
        return strip
    with (
        _refusing(str(archive)),
        archive.open("rb") as file,
        closing(members(file, lambda _chunk: None)) as listed,
    ):
        return top_depth(member.header.name for member in listed if member.header.kind != "other")


def source_tree(source: Archive | GitSource, network: Network) -> Tree:
    """A pinned source whose index is cached is neither downloaded nor opened."""
    strip = source.strip if isinstance(source, Archive) else 0
    if source.path:
        return local_tree(source.path, network, strip)
    found = None if source.pin else _fetch(source, network)
    pin = found.pin if found else source.pin

    @contextmanager
    def archive() -> Iterator[IO[bytes]]:
        path = (found or _fetch(source, network)).path
        with (
            export(path, source.ref) if isinstance(source, GitSource) else path.open("rb") as stream
        ):
            yield stream

    return _indexed(source.name, pin, archive, strip, network)


def _fetch(source: Source, network: Network) -> Fetched:
    with show_progress() as progress:
        result = fetch_all([source], network, progress=progress)[source.key]
    if isinstance(result, PkggenError):
        raise result
    return result


def _indexed(
    name: str, identity: object, archive: Opener, strip: int | None, network: Network
) -> Tree:
    key = hashlib.sha256(ascii((_FORMAT, identity, strip)).encode()).hexdigest()[:32]
    with _refusing(name):
        return Tree(Index(network.cache / "trees" / key, archive, strip))


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except BadContent as error:
        raise PkggenError(f"refused {name}: {error}", "use a sound archive of the tree") from None
