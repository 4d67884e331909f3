"""The download cache, shared by every output, workspace and process.

    downloads/SOURCE/ORIGIN-CONTENT/NAME        the file, or a bare repository
    downloads/SOURCE/ORIGIN-CONTENT/.pin.json   its pin, sealed together with its bytes

ORIGIN stands for the URL that was really asked, so a mirror's bytes never pass for upstream's.
An entry appears by one rename and is checked at every use, so it needs no fsync.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pkggen.files import exclusive
from pkggen.plan.source import Pin, Source
from pkggen.sources.network import Network, redact
from pkggen.sources.pins import differences

_RECORD = ".pin.json"


@dataclass(frozen=True)
class Fetched:
    path: Path  # This is the cached file, or for git a bare repository that has the tag.
    pin: Pin


class Shelf:
    """The cached copies of one source: at most one from each origin."""

    def __init__(self, source: Source, network: Network) -> None:
        self._folder = network.cache.absolute() / "downloads" / _label(source.noun, source.key)
        self._origin = _label(network.locate(source.url or ""))
        self._name = _file_name(source)

    def find(self, pin: Pin) -> Fetched | None:
        """An undamaged copy that matches `pin`. Only a pin can vouch for another origin's."""
        for entry in self._entries("" if pin else self._origin):
            try:
                record = json.loads((entry / _RECORD).read_bytes())
                found = Fetched(entry / self._name, Pin(**record["pin"]))
                if differences(pin, found.pin):
                    continue
                if record["seal"] == _seal(found.pin, _fingerprint(found.path)):
                    return found
            except (OSError, ValueError, TypeError, KeyError):
                continue
        return None

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A path to download to, once no other process is downloading this source."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with exclusive(self._folder):
            for leftover in self._entries("part"):
                _remove(leftover)
            # The name is new, since the git of a killed pkggen may still write to the last one.
            stage = self._folder / f"part-{os.urandom(8).hex()}"
            stage.mkdir()
            try:
                yield stage / self._name
            finally:
                _remove(stage)

    def keep(self, staged: Path, pin: Pin) -> Fetched:
        """Make what was downloaded to `staging` this origin's entry."""
        entry = self._folder / f"{self._origin}-{_label(repr(pin))}"
        fetched = Fetched(entry / self._name, pin)
        if entry.exists() and self.find(pin) == fetched:
            return fetched  # Nothing is new, and another process may be reading the entry.
        fingerprint = _fingerprint(staged) if staged.is_dir() else str(pin.sha256)
        record = {"pin": vars(pin), "seal": _seal(pin, fingerprint)}
        staged.with_name(_RECORD).write_text(json.dumps(record))
        for old in self._entries(self._origin):
            _remove(old)
        staged.parent.rename(entry)
        return fetched

    def _entries(self, prefix: str) -> list[Path]:
        """The entries whose names have this prefix, with this origin's first."""
        try:
            entries = [path for path in self._folder.iterdir() if path.name.startswith(prefix)]
        except OSError:
            return []
        if not prefix:
            entries = [path for path in entries if not path.name.startswith("part")]
        return sorted(entries, key=lambda path: (not path.name.startswith(self._origin), path))


def _label(*words: str) -> str:
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:24]


def _file_name(source: Source) -> str:
    """The name comes from the URL, since outputs may give one source different names."""
    last = redact(source.url or "").partition("?")[0].rstrip("/").rpartition("/")[2]
    return re.sub(r"[^\w.+-]", "_", last, flags=re.ASCII)[-100:].lstrip(".") or "source"


def _seal(pin: Pin, fingerprint: str) -> str:
    return hashlib.sha256(json.dumps([vars(pin), fingerprint], sort_keys=True).encode()).hexdigest()


def _fingerprint(path: Path) -> str:
    """The sha256 of a file, or of everything in a folder."""
    if path.is_dir():
        listing = [(child.name, _fingerprint(child)) for child in sorted(path.iterdir())]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
