"""The kinds of source, and the pin that says which bytes one must be."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True)
class Pin:
    """What is known of a source's bytes. A value that is not known is None, never guessed.

    For a git tag the checksums are of `git archive`'s tar, which is what makepkg checks.
    """

    sha512: str | None = None
    sha256: str | None = None
    size: int | None = None
    commit: str | None = None

    def __bool__(self) -> bool:
        return bool(self.sha512 or self.sha256 or self.commit)


@dataclass(frozen=True)
class Source:
    """What every kind of source has."""

    noun: ClassVar[str]  # in messages, and in the name of its folder in the cache
    is_tree: ClassVar[bool] = False  # whether a build unpacks it into a folder

    name: str  # of the file or the clone, in the builder's folder
    url: str | None = None  # None for something of the user's own
    _: KW_ONLY
    path: Path | None = None  # a local file, if the workspace has it
    pin: Pin = Pin()
    origin: str = ""  # the file and layer that declared it

    @property
    def is_missing(self) -> bool:
        """Whether it is a local file that the workspace lacks."""
        return not (self.url or self.path)

    @property
    def key(self) -> str:
        """What its pin belongs to."""
        return self.url or self.name


@dataclass(frozen=True)
class PlainFile(Source):
    noun = "file"


@dataclass(frozen=True)
class PatchFile(Source):
    noun = "patch"


@dataclass(frozen=True, kw_only=True)
class Archive(Source):
    noun = "archive"
    is_tree = True

    strip: int = 1  # leading folders to drop


@dataclass(frozen=True, kw_only=True)
class GitTag(Source):
    """A tag of the repository at `url`."""

    noun = "git"
    is_tree = True

    tag: str

    @property
    def key(self) -> str:
        return f"git+{self.url}#tag={self.tag}"


@dataclass(frozen=True)
class Repository(Source):
    """Of a PKGBUILD that was read: a branch, a commit, or a system other than git."""

    noun = "repository"
    is_tree = True


@dataclass(frozen=True, kw_only=True)
class Checkout(Source):
    """A folder that the user has."""

    noun = "checkout"

    folder: str  # absolute, or relative to where the build starts

    @property
    def is_missing(self) -> bool:
        return False
