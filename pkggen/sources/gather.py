"""Having every source at hand, and putting copies where a builder looks for them."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.files import copy_whole, part_of
from pkggen.links import follow
from pkggen.plan.source import GitSource, Source
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.git import copy_ref
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress
from pkggen.sources.signatures import verify_signature


def gather(sources: Sequence[Source], network: Network) -> dict[Source, Fetched]:
    """Each source that is remote or that the workspace has, verified; or an error for all."""
    with show_progress() as progress:
        results = fetch_all(sources, network, progress=progress)
    if errors := [result for result in results.values() if isinstance(result, PkggenError)]:
        raise PkggenError("\n".join(map(str, errors)))
    found = {}
    for source in sources:
        if source.path:
            found[source] = Fetched(source.path, source.pin)
        elif isinstance(result := results.get(source.key), Fetched):
            found[source] = result
    for source in found:
        verify_signature(source, results)
    return found


def place(gathered: Mapping[Source, Fetched], folder: Path) -> None:
    """Copy them into the folder under their names. Copies, so that no build can harm the cache."""
    follow(folder).mkdir(parents=True, exist_ok=True)
    for source, fetched in gathered.items():
        path = folder / source.name
        if path.exists() and path.samefile(fetched.path):
            continue
        if isinstance(source, GitSource):
            _place_repository(source, fetched.path, path)
        else:
            copy_whole(fetched.path, path)


def _place_repository(source: GitSource, repository: Path, path: Path) -> None:
    """As makepkg keeps one: bare, with the URL as its origin. One that is there gains the ref."""
    part = part_of(path)
    shutil.rmtree(part, ignore_errors=True)
    if path.exists():
        copy_ref(source.ref, repository, follow(path))
        return
    try:
        shutil.copytree(repository, part)
        url = (source.url or "").replace("\\", "\\\\").replace('"', '\\"')
        with (part / "config").open("a", encoding="utf-8") as config:
            config.write(f'[remote "origin"]\n\turl = "{url}"\n\tfetch = +refs/*:refs/*\n')
        part.rename(path)
    finally:
        shutil.rmtree(part, ignore_errors=True)
