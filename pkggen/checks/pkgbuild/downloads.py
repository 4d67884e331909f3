"""Getting a PKGBUILD's sources, and holding each against its sums."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pkggen.bash.values import is_known, shown
from pkggen.checks.finding import Finding, Result, Unchecked
from pkggen.checks.sources import moving_address
from pkggen.checks.tree import Tree
from pkggen.checks.tree.source import local_tree, source_tree
from pkggen.errors import PkggenError
from pkggen.pkgbuild.reading import Reading
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.sums import wrong_sums
from pkggen.plan.source import Archive, GitSource, PatchFile, Repository, Source
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.git import export
from pkggen.sources.network import Network
from pkggen.sources.pins import Mismatch
from pkggen.sources.progress import show_progress


@dataclass(frozen=True)
class Obtained:
    """By the sources' names."""

    files: dict[str, Path] = field(default_factory=dict)
    trees: dict[str, Tree] = field(default_factory=dict)  # An archive keeps its top folder.
    stand_in: Tree | None = None  # for the main source, without its top folder
    results: list[Result] = field(default_factory=list)


def obtain(reading: Reading, folder: Path, network: Network, stand_in: Path | None) -> Obtained:
    script = reading.script
    sums = {each.name: each.sums for each in script.info.sources(script.machine)}
    obtained = Obtained(stand_in=local_tree(stand_in, network, None) if stand_in else None)
    sources = [s for s in reading.sources.values() if not (stand_in and s == reading.plan.source)]
    sources = [_as_makepkg_left_it(source, folder) for source in sources]
    remote = [s for s in sources if _can_be_fetched(s)]
    with show_progress() as progress:
        fetched = fetch_all(remote, network, progress=progress)
    for source in sources:
        if isinstance(source, PatchFile):
            obtained.results.extend(moving_address(source.name, source.url or "", source.origin))
        got = Fetched(source.path, source.pin) if source.path else fetched.get(source.key)
        if isinstance(got, Fetched):
            obtained.results.extend(_take(source, got, sums[source.name], obtained, network))
        else:
            obtained.results.append(_not_had(source, got))
    return obtained


def _as_makepkg_left_it(source: Source, folder: Path) -> Source:
    """makepkg does not download a file that is beside the PKGBUILD, or in $SRCDEST."""
    if source.path or isinstance(source, GitSource | Repository):
        return source
    folders = (
        each for each in (folder, Path(os.environ.get("SRCDEST") or folder)) if each.is_dir()
    )
    return replace(
        source, path=next(filter(None, (files_in(f)(source.name) for f in folders)), None)
    )


def _can_be_fetched(source: Source) -> bool:
    is_supported = (source.url or "").startswith(("https://", "http://", "git://", "file://"))
    is_wanted = not (source.path or isinstance(source, Repository))
    return is_wanted and is_supported and is_known(source.key, source.name)


def _take(
    source: Source, got: Fetched, sums: Mapping[str, str], obtained: Obtained, network: Network
) -> Iterator[Result]:
    try:
        if isinstance(source, GitSource):
            obtained.trees[source.name] = source_tree(replace(source, pin=got.pin), network)
        else:
            obtained.files[source.name] = got.path
        # A download has met its pin already, and that holds two kinds of sum.
        left = {k: v for k, v in sums.items() if source.path or v not in vars(source.pin).values()}
        if left and is_known(*left.values()):
            with (
                export(got.path, source.ref)
                if isinstance(source, GitSource)
                else got.path.open("rb") as stream
            ):
                wrong = list(wrong_sums(stream, left))
            yield from (_mismatch(source, *pair) for pair in wrong[:1])
        if isinstance(source, Archive):
            obtained.trees[source.name] = local_tree(got.path, network, 0)
    except PkggenError as error:
        yield Unchecked("source", f"{source.name} was not looked into: {error.message}")


def _mismatch(source: Source, kind: str, right: str) -> Finding:
    message = f"{source.name} does not match its {kind}sum\nits {kind}sum is {right}"
    fix = "find out why it changed; if you trust it, run `updpkgsums`"
    return Finding("source", "error", source.name, source.origin, message, fix)


def _not_had(source: Source, error: PkggenError | None) -> Result:
    name = shown(source.name)
    if isinstance(error, Mismatch):
        kind = "sha512" if source.pin.sha512 not in (None, error.found.sha512) else "sha256"
        return _mismatch(source, kind, getattr(error.found, kind))
    if error:
        return Unchecked("source", f"{name}: {error.message}")
    if not is_known(source.key, source.name):
        return Unchecked("source", f"{name}: its address is computed")
    if source.url:
        return Unchecked(
            "source", f"{name}: only files, git tags and whole commit ids are fetched, over HTTP"
        )
    message, fix = f'there is no file "{name}"', "put it beside the PKGBUILD, and commit it"
    return Finding("source", "error", name, source.origin, message, fix)
