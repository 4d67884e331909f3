"""Having a hand-written PKGBUILD's sources at hand, each held to its sums and its signature."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pkggen.bash.values import is_known
from pkggen.errors import PkggenError
from pkggen.pkgbuild.handwritten import Entry
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.sums import wrong_sums
from pkggen.plan.source import GitSource, Pin, Repository, SignatureFile, Source
from pkggen.sources.fetch import Fetched, fetch_all
from pkggen.sources.network import Network
from pkggen.sources.progress import show_progress
from pkggen.sources.signatures import verify_signature

_SCHEMES = ("https://", "http://", "git://", "file://")


def why_not_fetched(source: Source) -> str:
    """It is empty for a local file, and for a source that pkggen can download."""
    if source.path or not source.url:
        return ""
    if not is_known(source.key, source.name):
        return "its address is computed"
    if isinstance(source, Repository) or not source.url.startswith(_SCHEMES):
        return "only files, git tags and whole commit ids are fetched, over HTTP"
    return ""


def as_makepkg_left_it(source: Source, folder: Path) -> Source:
    """makepkg does not download a file that is beside the PKGBUILD, or in $SRCDEST."""
    if source.path or isinstance(source, GitSource | Repository):
        return source
    for place in (folder, Path(os.environ.get("SRCDEST") or folder)):
        if place.is_dir() and (path := files_in(place)(source.name)):
            return replace(source, path=path)
    return source


def obtain(
    sources: Iterable[Source], network: Network, *, anew: bool = False
) -> tuple[dict[str, Fetched], dict[str, str]]:
    """Each by its key, and by name the fingerprints of those who signed; or an error for all."""
    wanted = list(sources)
    wanted += [s.signature.file for s in wanted if s.signature and s.signature.file]
    with show_progress() as progress:
        remote = [source for source in wanted if not source.path]
        results = fetch_all(remote, network, anew=anew, progress=progress)
    errors = [str(result) for result in results.values() if isinstance(result, PkggenError)]
    errors += [f'{s.origin}: there is no file "{s.name}"' for s in wanted if s.is_missing]
    for source in wanted:
        if source.name.endswith((".sig", ".sign")) and not isinstance(source, SignatureFile):
            errors.append(f"{source.origin}: cannot tell which source {source.name} signs")
    if errors:
        raise PkggenError("\n".join(dict.fromkeys(errors)))
    found = {key: result for key, result in results.items() if isinstance(result, Fetched)}
    found |= {source.key: Fetched(source.path, source.pin) for source in wanted if source.path}
    signers = {source.name: verify_signature(source, results) for source in dict.fromkeys(wanted)}
    return found, {name: signer for name, signer in signers.items() if signer}


def unpinned(source: Source) -> Source:
    """Without the sums that the file states, which belong to other bytes."""
    if source.path:
        return source
    signature = source.signature
    if signature and signature.file and not signature.file.path:
        signature = replace(signature, file=replace(signature.file, pin=Pin()))
    return replace(source, pin=Pin(commit=source.pin.commit), signature=signature)


def verified(
    entries: Sequence[Entry], network: Network, *, anew: bool = False
) -> dict[Source, Fetched]:
    """All but those that only makepkg can fetch."""
    wanted = [entry for entry in entries if not why_not_fetched(entry.source)]
    found, _ = obtain((entry.source for entry in wanted), network, anew=anew)
    for entry in wanted:
        source = entry.source
        for kind, right in wrong_sums(source, found[source.key], entry.listed.sums):
            raise PkggenError(
                f"{source.origin}: {source.name} does not match its {kind}sum, and has {right}",
                "find out why it changed; if you trust it, `pkggen bump VERSION --repin` takes it",
            )
    return {entry.source: found[entry.source.key] for entry in wanted}
