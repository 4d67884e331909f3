"""What later commands read of a build's manifest."""

import re
from pathlib import Path

import msgspec

from pkggen.build.status import say
from pkggen.sources.checksums import file_pin

_PACKAGE = r"[^/]+\.pkg\.tar(?!.*\.sig$)[^/]*"


class Linked(msgspec.Struct, frozen=True):
    """What one package is tied to. When that moves on, the package has to be built again."""

    sonames: tuple[str, ...]
    python: str | None  # like 3.11


class Delivered(msgspec.Struct, frozen=True):
    name: str
    sha256: str = ""

    def is_intact(self, folder: Path) -> bool:
        path = folder / self.name
        return (
            ".." not in self.name.split("/")
            and path.is_file()
            and file_pin(path).sha256 == self.sha256
        )


class Manifest(msgspec.Struct, frozen=True):
    version: str = ""
    release: str = ""
    settings: dict[str, str] = msgspec.field(default_factory=dict)
    local: dict[str, str] = msgspec.field(default_factory=dict)
    linked: dict[str, Linked] = msgspec.field(default_factory=dict)  # by package
    variants: tuple[str, ...] = ()
    checksum: str = ""  # of the files that were built
    chroot: str | None = None
    verify: tuple[dict[str, str], ...] = ()
    files: tuple[Delivered, ...] = ()

    def packages(self, folder: Path) -> dict[str, Path]:
        """pacman's, by name. A debug package is not among them, since nothing verifies it."""
        names = (file.name for file in self.files if re.fullmatch(_PACKAGE, file.name))
        by_name = {name.rsplit("-", 3)[0]: folder / name for name in names}
        return {name: path for name, path in by_name.items() if name in self.linked}


def manifest_path(folder: Path, output: str) -> Path:
    return folder / f"{output}.manifest.json"


def read_manifest(folder: Path, output: str) -> Manifest:
    """An empty one if the folder has none."""
    path = manifest_path(folder, output)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        return Manifest()
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        say(f"warning: {path} cannot be read, and is not used: {reason}")
        return Manifest()
