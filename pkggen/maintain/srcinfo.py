"""Reading a .SRCINFO, whoever wrote it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pkggen.plan.source import Pin

PATCH_ENDINGS = (".patch", ".diff")

Fields = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Listed:
    """An entry of `source`, with the sums that pkggen can use."""

    name: str
    url: str | None  # None for a local file
    pin: Pin


@dataclass(frozen=True)
class SrcInfo:
    base: Fields
    packages: Mapping[str, Fields]

    def one(self, key: str) -> str:
        return next(iter(self.base.get(key, ())), "")

    def all(self, key: str, package: str = "", machine: str = "") -> list[str]:
        """A list of the base's, or a package's in its place, with the machine's own added."""
        fields = {**self.base, **self.packages.get(package, {})}
        return [
            value for name in (key, f"{key}_{machine}") for value in fields.get(name, ()) if value
        ]

    @property
    def version(self) -> str:
        """The full version, as pacman shows it."""
        epoch = f"{self.one('epoch')}:" if self.one("epoch").strip("0") else ""
        return f"{epoch}{self.one('pkgver')}-{self.one('pkgrel')}"

    def sources(self, machine: str) -> list[Listed]:
        found = []
        for suffix in ("", f"_{machine}"):
            columns = (
                self.base.get(key + suffix, ()) for key in ("source", "sha512sums", "sha256sums")
            )
            for entry, sha512, sha256 in zip_longest(*columns, fillvalue=""):
                if entry:
                    found.append(_listed(entry, Pin(_checksum(sha512, 128), _checksum(sha256, 64))))
        return found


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


def _listed(entry: str, pin: Pin) -> Listed:
    name, _, address = entry.partition("::") if "::" in entry else ("", "", entry)
    if "://" not in address:
        return Listed(name or address.rpartition("/")[2], None, pin)
    last = address.rpartition("/")[2]
    if address.startswith("git"):
        last = re.split("[#?]", address)[0].rstrip("/").rpartition("/")[2].removesuffix(".git")
    return Listed(name or last, address, pin)


def _checksum(text: str, length: int) -> str | None:
    return text.lower() if re.fullmatch(f"[0-9a-fA-F]{{{length}}}", text) else None
