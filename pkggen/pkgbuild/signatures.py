"""Which of a PKGBUILD's sources signs which, by makepkg's rules."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pkggen.links import follow
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.plan.source import GitSource, Key, Signature, SignatureFile, Source
from pkggen.sources.endings import COMPRESSORS, SIGNATURE_ENDINGS


def with_signatures(
    pkgbuild: Pkgbuild, sources: Mapping[str, Source], folder: Path
) -> dict[str, Source]:
    keys = tuple(_key(each, folder) for each in pkgbuild.info.all("validpgpkeys"))
    found = dict(sources)
    for listed in pkgbuild.info.sources(pkgbuild.machine):
        source = sources[listed.name]
        if isinstance(source, GitSource) and "?signed" in listed.text:
            found[listed.name] = replace(source, signature=Signature(keys))
        elif listed.name.endswith(SIGNATURE_ENDINGS):
            found |= _signed_by(source, sources, keys)
    return found


def _signed_by(
    source: Source, sources: Mapping[str, Source], keys: tuple[Key, ...]
) -> dict[str, Source]:
    """It signs the source that has its name without the ending, or what that decompresses to."""
    file = SignatureFile(source.name, source.url, path=source.path, pin=source.pin)
    for ending, program in {"": "", **COMPRESSORS}.items():
        name = source.name.rpartition(".")[0] + ending
        if name in sources:
            signed = replace(sources[name], signature=Signature(keys, file, program))
            return {name: signed, source.name: replace(file, origin=source.origin)}
    return {}


def _key(fingerprint: str, folder: Path) -> Key:
    path = folder / Key(fingerprint, None).file
    return Key(fingerprint, follow(path) if fingerprint.isalnum() and path.is_file() else None)
