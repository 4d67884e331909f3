"""From what a layer says of a source to one of the kinds in `plan.source`."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from posixpath import splitext
from urllib.parse import unquote, urlsplit

from pkggen.errors import PkggenError
from pkggen.plan.origin import Origin
from pkggen.plan.source import (
    Archive,
    Checkout,
    GitCommit,
    GitSource,
    GitTag,
    Key,
    PatchFile,
    Pin,
    PlainFile,
    Signature,
    SignatureFile,
    Source,
)
from pkggen.plan.variant import Extra
from pkggen.recipe.keys.layer import SourceKeys
from pkggen.recipe.locate import Locator
from pkggen.sources.checksums import file_pin
from pkggen.sources.endings import (
    ANY_ARCHIVE,
    COMPRESSORS,
    SIGNATURE_ENDINGS,
    archive_ending,
    is_named_like_archive,
)
from pkggen.sources.lock import Lock
from pkggen.tomlfile import decode

_ENDING = re.compile(rf"(?:{ANY_ARCHIVE}|\.[A-Za-z]{{1,6}})?$")
_COMMIT = re.compile(r"(?<![0-9a-z])[0-9a-f]{40}(?![0-9a-z])")
# These are git's own rules for a ref, without what makepkg reads as a separator.
_TAG = re.compile(r"(?![-./])(?!.*\.\.)[^\s~^:?*\[\\#]+")


@dataclass(frozen=True)
class Request:
    """What the function for a kind of source is given."""

    keys: SourceKeys
    origin: Origin
    version: str
    sources: "Sources"


@dataclass(frozen=True)
class Sources:
    """It remembers the extras, since two variants may give one name to different files."""

    lock: Lock
    locator: Locator
    is_component: bool
    keys: tuple[Key, ...] | None = None  # those that may sign; None if the target has no signatures
    machine: str = ""
    # By name, the keys of the sources that the output's earlier machines have.
    taken: Mapping[str, str] = field(default_factory=dict)
    _extras: dict[tuple[str, str], Extra] = field(default_factory=dict)

    def source(self, keys: SourceKeys, origin: Origin, version: str) -> Source:
        [make] = (make for key, make in KINDS.items() if getattr(keys, key) is not None)
        request = Request(keys, origin, version, self)
        source = make(request)
        if source.url and self.taken.get(source.name, source.key) != source.key:
            source = replace(source, name=_marked(source.name, self.machine))
        return _signed(source, request)

    def extra(self, keys: SourceKeys, origin: Origin, version: str) -> Extra:
        variable = "SOURCE_" + re.sub("[^A-Z0-9]+", "_", (keys.name or "").upper())
        source = self.source(keys, origin, version)
        identity = (variable, repr(replace(source, origin="")))
        if identity not in self._extras:
            rivals = [extra.source for extra in self._extras.values() if extra.variable == variable]
            if any(other.name == source.name and other.key != source.key for other in rivals):
                source = replace(source, name=_marked(source.name, _mark_of(source.key)))
                source = _signed(source, Request(keys, origin, version, self))
            folder = f"{variable.lower()}-{len(rivals) + 1}" if rivals else variable.lower()
            self._extras[identity] = Extra(variable, source, folder)
        return self._extras[identity]


def _checkout(request: Request) -> Source:
    keys = request.keys
    return Checkout(
        keys.name or "checkout", origin=str(request.origin), folder=keys.checkout or "."
    )


def _local_file(request: Request) -> Source:
    name = request.keys.file or ""
    path = request.sources.locator.find(name)
    return replace(_file(request, name, name), path=path, pin=file_pin(path) if path else Pin())


def _download(request: Request) -> Source:
    url = request.keys.url or ""
    last = _last_part(url, request.origin)
    source = _file(request, request.keys.name or last.removesuffix(".git"), last)
    name, pin = source.name, request.sources.lock.pin_of(url)
    if isinstance(source, Archive) and (ending := archive_ending(last)):
        name = name.removesuffix(ending) + ending
    return replace(source, name=_download_name(name, url, request.version, pin), url=url, pin=pin)


def _git(request: Request) -> Source:
    keys, origin = request.keys, str(request.origin)
    url, tag, commit = keys.git or "", keys.tag or "", keys.commit and keys.commit.lower()
    if not (commit or _TAG.fullmatch(tag)):
        raise PkggenError(f'{origin}: "{tag}" cannot be a git tag', "correct the tag")
    name = _plain(keys.name or _last_part(url, request.origin).removesuffix(".git"))
    source: GitSource = GitTag(name, url, tag=tag, origin=origin)
    if commit:
        source = GitCommit(name, url, commit=commit, origin=origin)
    pin = request.sources.lock.pin_of(source.key) or Pin(commit=commit)
    # A clone keeps its name, so that the next release only fetches into it. But two components
    # may want different tags under one name.
    if request.sources.is_component:
        name = _download_name(name, commit or tag, request.version, pin)
    return replace(source, name=name, pin=pin)


# Each way to give a source, by the key that chooses it.
KINDS = {"url": _download, "git": _git, "file": _local_file, "checkout": _checkout}


def _signed(source: Source, request: Request) -> Source:
    given, keys = request.keys.signature, request.sources.keys
    if not given or keys is None:
        return source
    if not keys:
        raise PkggenError(
            f"{request.origin}: {source.name} has a signature, and validpgpkeys names no key",
            'add the fingerprint that upstream publishes, as validpgpkeys = ["..."]',
        )
    if given is True:
        return replace(source, signature=Signature(keys))
    where = f"{request.origin}, signature"
    way = "url" if "://" in given else "file"
    file = request.sources.source(
        decode({way: given, "kind": "file"}, SourceKeys, where), request.origin, request.version
    )
    signed, ending = splitext(_last_part(given, request.origin))
    # Some projects sign the tar, and not each of its compressed forms.
    plain, compression = splitext(_last_part(source.key, request.origin))
    compressor = COMPRESSORS.get(compression, "") if signed == plain else ""
    # makepkg finds a signature's source by their names.
    name = splitext(source.name)[0] if compressor else source.name
    name += ending if ending in SIGNATURE_ENDINGS else ".sig"
    if not file.url and file.name != name:
        raise PkggenError(f'{where}: makepkg looks for it as "{name}"', "give the file that name")
    file = SignatureFile(name, file.url, path=file.path, pin=file.pin, origin=file.origin)
    return replace(source, signature=Signature(keys, file, compressor))


def _file(request: Request, name: str, own_name: str) -> Source:
    """An archive, a patch or another file: as its keys say, or else as one of its names does."""
    kind, origin = request.keys.kind, str(request.origin)
    if kind == "archive" or (not kind and any(map(is_named_like_archive, (name, own_name)))):
        return Archive(name, origin=origin, strip=request.keys.strip)
    if kind == "patch":
        return PatchFile(name, origin=origin, compressor=COMPRESSORS.get(splitext(own_name)[1], ""))
    if not kind and any(map(_is_named_like_patch, (name, own_name))):
        return PatchFile(name, origin=origin)
    return PlainFile(name, origin=origin)


def _is_named_like_patch(name: str) -> bool:
    return name.endswith((".patch", ".diff"))


def _last_part(url: str, origin: Origin) -> str:
    try:
        return unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
    except ValueError as error:
        raise PkggenError(f'{origin}: "{url}" is not a URL: {error}', "correct it") from error


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._+-]+", "-", name).lstrip(".-")[-150:] or "source"


def _download_name(name: str, address: str, version: str, pin: Pin) -> str:
    """A name that changes when the content does, so that no builder reuses an old download."""
    name = _plain(name)
    if commit := _COMMIT.search(address):
        return _marked(name.replace(commit[0], commit[0][:12]), commit[0][:7])
    if version in address:
        return _marked(name, version)
    return _marked(name, pin.sha512[:8] if pin.sha512 else _mark_of(address))


def _mark_of(address: str) -> str:
    return hashlib.sha512(address.encode()).hexdigest()[:8]


def _marked(name: str, mark: str) -> str:
    return name if mark in name else _ENDING.sub(rf"-{mark}\g<0>", name, count=1)
