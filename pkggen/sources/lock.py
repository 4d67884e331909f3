"""The lock: each output's version, and each source's pin."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from pkggen import __version__
from pkggen.plan.source import Pin
from pkggen.tomlfile import Sha512, Table, decode, matching, parse_with_format, read_text
from pkggen.version import Version

FORMAT = 1


class Release(Table, frozen=True):
    version: str
    # pacman also allows a release like "2.1".
    release: (
        Annotated[int, msgspec.Meta(ge=1)]
        | Annotated[str, matching(r"[0-9]+(\.[0-9]+)?", 'a number like 2, or "2.1"')]
    )
    date: datetime.date


class _Pin(Table, frozen=True):
    commit: Annotated[str, matching("[0-9a-f]{40}|[0-9a-f]{64}", "a whole commit id")] | None = None
    sha256: Annotated[str, matching("[0-9a-f]{64}", "64 hexadecimal digits")] | None = None
    sha512: Sha512 | None = None
    size: Annotated[int, msgspec.Meta(ge=0)] | None = None


class Lock(Table, frozen=True):
    format: Literal[1]
    pkggen: str = ""  # This version wrote the lock, which can explain drift.
    output: dict[str, Release] = msgspec.field(default_factory=dict)
    pin: dict[str, _Pin] = msgspec.field(default_factory=dict)

    def pin_of(self, key: str) -> Pin:
        return Pin(**msgspec.structs.asdict(self.pin.get(key, _Pin())))

    def over(self, other: "Lock") -> "Lock":
        """This lock, with what it lacks taken from `other`."""
        return Lock(
            1, self.pkggen or other.pkggen, other.output | self.output, other.pin | self.pin
        )

    def updated(self, outputs: dict[str, Release], pins: dict[str, Pin]) -> "Lock":
        new = {key: _Pin(**vars(pin)) for key, pin in pins.items()}
        return Lock(1, self.pkggen, self.output | outputs, self.pin | new)


def read_lock(path: Path, label: str) -> Lock:
    """The lock at `path`, or an empty one if there is no such file."""
    if not path.exists():
        return Lock(1)
    lock = decode(parse_with_format(read_text(path, label), label, FORMAT), Lock, label)
    for name, release in lock.output.items():
        Version.parse(release.version, f"{label}, output.{name}.version")
    return lock


def format_lock(lock: Lock) -> bytes:
    import tomlkit  # Most commands only read a lock, and it is slow to load.

    stamped = msgspec.structs.replace(lock, pkggen=__version__)
    data = msgspec.to_builtins(stamped, builtin_types=[datetime.date], order="deterministic")
    return b"# Written by pkggen. Commit it.\n" + tomlkit.dumps(data).encode()
