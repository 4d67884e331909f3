"""A source, and the pin that says which bytes it must be."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["archive", "patch", "file", "git", "checkout"]


@dataclass(frozen=True)
class Pin:
    """What is known of a source's bytes. A value that is not known is None, never guessed.

    For a git tag the digests are of `git archive`'s tar, which is what makepkg checks.
    """

    sha512: str | None = None
    sha256: str | None = None
    size: int | None = None
    commit: str | None = None

    def __bool__(self) -> bool:
        return bool(self.sha512 or self.sha256 or self.commit)


@dataclass(frozen=True)
class Source:
    name: str  # the file's or clone's name in the builder's folder
    kind: Kind
    url: str | None = None  # None for a local file; the repository for a git tag
    tag: str | None = None
    path: Path | None = None  # a local file, if the workspace has it
    pin: Pin = Pin()
    strip: int = 1  # leading folders to drop when an archive is unpacked
    origin: str = ""  # the file and layer that declared it
    folder: str = ""  # a checkout: the user's own tree, where the build starts or relative to it

    @property
    def is_missing(self) -> bool:
        """A local file that the workspace lacks."""
        return not (self.url or self.path or self.kind == "checkout")

    @property
    def key(self) -> str:
        """What a pin belongs to: the URL, in makepkg's spelling for a git tag."""
        if self.kind == "git":
            return f"git+{self.url}#tag={self.tag}"
        return self.url or self.name
