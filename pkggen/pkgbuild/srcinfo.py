"""What a package declares, and reading that from a .SRCINFO, whoever wrote it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pkggen.plan.source import Pin

PATCH_ENDINGS = (".patch", ".diff")
SUMS = ("ck", "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "b2")
RELATIONS = ("depends", "optdepends", "provides", "conflicts", "replaces")
BUILD_RELATIONS = ("makedepends", "checkdepends")
# A package's function may set these and its relations.
ATTRIBUTES = (
    "pkgdesc",
    "url",
    "arch",
    "license",
    "groups",
    "backup",
    "options",
    "install",
    "changelog",
)

Fields = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Listed:
    """An entry of `source`."""

    name: str
    url: str | None  # None for a local file
    sums: Mapping[str, str]  # by kind, without those that are SKIP

    @property
    def pin(self) -> Pin:
        return Pin(_checksum(self.sums.get("sha512"), 128), _checksum(self.sums.get("sha256"), 64))

    @property
    def is_repository(self) -> bool:
        return bool(re.match(r"(git|svn|hg|bzr|fossil)[+:]", self.url or ""))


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
            columns = {kind: self.base.get(f"{kind}sums{suffix}", ()) for kind in SUMS}
            for at, entry in enumerate(self.base.get(f"source{suffix}", ())):
                sums = {kind: "".join(column[at : at + 1]) for kind, column in columns.items()}
                if entry:
                    given = {
                        k: text.lower() for k, text in sums.items() if text not in ("", "SKIP")
                    }
                    found.append(_listed(entry, given))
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


def _listed(entry: str, sums: Mapping[str, str]) -> Listed:
    name, _, address = entry.partition("::") if "::" in entry else ("", "", entry)
    last = address.rpartition("/")[2]
    if "://" not in address:
        return Listed(name or last, None, sums)
    if Listed("", address, sums).is_repository:
        last = re.split("[#?]", address)[0].rstrip("/").rpartition("/")[2]
        last = last.partition(".git")[0] if address.startswith("git") else last
    return Listed(name or last, address, sums)


def _checksum(text: str | None, length: int) -> str | None:
    return text if re.fullmatch(f"[0-9a-f]{{{length}}}", text or "") else None
