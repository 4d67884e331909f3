"""What a package declares, and reading that from a .SRCINFO, whoever wrote it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pkggen.bash.values import is_known
from pkggen.pkgbuild.fields import SUMS
from pkggen.plan.source import Pin

PATCH_ENDINGS = (".patch", ".diff")
_REPOSITORY = re.compile(r"(git|svn|hg|bzr|fossil)[+:]")

Fields = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Listed:
    """An entry of `source`."""

    key: str  # It is `source`, or like `source_x86_64`.
    at: int  # its place there
    text: str
    name: str
    url: str | None  # None for a local file
    sums: Mapping[str, str]  # by kind, without those that are SKIP

    @property
    def pin(self) -> Pin:
        return Pin(_checksum(self.sums.get("sha512"), 128), _checksum(self.sums.get("sha256"), 64))

    def key_of(self, kind: str) -> str:
        """The list that has its sum of that kind."""
        return self.key.replace("source", f"{kind}sums", 1)

    @property
    def is_repository(self) -> bool:
        return bool(_REPOSITORY.match(self.url or ""))


@dataclass(frozen=True)
class SrcInfo:
    base: Fields
    packages: Mapping[str, Fields]

    def one(self, key: str) -> str:
        return next(iter(self.base.get(key, ())), "")

    def all(self, key: str, package: str = "", machine: str = "") -> list[str]:
        """A list of the base's, or a package's in its place, with the machine's own added."""
        own = self.packages.get(package, {})
        values: list[str] = []
        for name in (key, f"{key}_{machine}"):
            values += own.get(name, self.base.get(name, ()))
        return [value for value in values if value]

    @property
    def version(self) -> str:
        """The full version, as pacman shows it."""
        epoch = f"{self.one('epoch')}:" if self.one("epoch").strip("0") else ""
        return f"{epoch}{self.one('pkgver')}-{self.one('pkgrel')}"

    def attachments(self, keys: Sequence[str] = ("install", "changelog")) -> set[str]:
        """The files beside the PKGBUILD that the base or a package names under those keys."""
        return {name for key in keys for pkg in ("", *self.packages) for name in self.all(key, pkg)}

    def sources(self, machine: str) -> list[Listed]:
        found = []
        for suffix in ("", f"_{machine}"):
            for at, entry in enumerate(self.base.get(f"source{suffix}", ())):
                if entry:
                    found.append(_listed(f"source{suffix}", at, entry, self._sums(suffix, at)))
        return found

    def _sums(self, suffix: str, at: int) -> dict[str, str]:
        sums = {}
        for kind in SUMS:
            column = self.base.get(f"{kind}sums{suffix}", ())
            if at < len(column) and column[at] not in ("", "SKIP"):
                sums[kind] = column[at].lower()
        return sums


def parse_srcinfo(text: str) -> SrcInfo:
    """Lines that are not `key = value` are passed over."""
    base: dict[str, list[str]] = {}
    packages: dict[str, dict[str, list[str]]] = {}
    section = base
    for line in text.split("\n"):
        key, equals, value = (part.strip() for part in line.partition("="))
        if key == "pkgname":
            section = packages.setdefault(value, {})
        elif equals and not key.startswith("#"):
            section.setdefault(key, []).append(value)
    return SrcInfo(base, packages)


def _listed(key: str, at: int, entry: str, sums: Mapping[str, str]) -> Listed:
    name, address = "", entry
    if "::" in entry:
        name, _, address = entry.partition("::")
    # One that is computed may well be a download.
    is_remote = "://" in address or not is_known(address.partition("/")[0])
    url = address if is_remote else None
    return Listed(key, at, entry, name or _usual_name(address), url, sums)


def _usual_name(address: str) -> str:
    if not ("://" in address and _REPOSITORY.match(address)):
        return address.rpartition("/")[2]
    last = re.split("[#?]", address)[0].rstrip("/").rpartition("/")[2]
    return last.partition(".git")[0] if address.startswith("git") else last


def _checksum(text: str | None, length: int) -> str | None:
    return text if re.fullmatch(f"[0-9a-f]{{{length}}}", text or "") else None
