"""The kinds of source, and the pin that says which bytes one must be."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True)
class Pin:
    """What is known of a source's bytes. A value that is not known is None, never guessed.

    For a git source the checksums are of `git archive`'s tar, which is what makepkg checks.
    """

    sha512: str | None = None
    sha256: str | None = None
    size: int | None = None
    commit: str | None = None

    def __bool__(self) -> bool:
        return bool(self.sha512 or self.sha256 or self.commit)


@dataclass(frozen=True)
class Key:
    """A PGP key that may sign sources."""

    fingerprint: str
    path: Path | None  # the workspace's copy of it, if there is one

    @property
    def file(self) -> str:
        """Where Arch keeps it in a package's repository."""
        return f"keys/pgp/{self.fingerprint}.asc"


@dataclass(frozen=True)
class Signature:
    keys: tuple[Key, ...]
    file: "SignatureFile | None" = None  # None for a git tag or commit, which holds its own
    compressor: str = ""  # like "xz", where it signs what the source decompresses to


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
    signature: Signature | None = None
    origin: str = ""  # the file and line that declared it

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

    compressor: str = ""  # the program that it was compressed with, like "gzip"


@dataclass(frozen=True)
class Program(PlainFile):
    noun = "program"


@dataclass(frozen=True)
class SignatureFile(Source):
    """It needs no pin, since only a valid key can make one that passes."""

    noun = "signature"


@dataclass(frozen=True, kw_only=True)
class Archive(Source):
    noun = "archive"
    is_tree = True

    strip: int = 1  # leading folders to drop


@dataclass(frozen=True)
class GitSource(Source, ABC):
    """One tree of the repository at `url`."""

    noun = "git"
    is_tree = True

    @property
    @abstractmethod
    def fragment(self) -> str:
        """How makepkg names it, after the URL."""

    @property
    @abstractmethod
    def ref(self) -> str:
        """Its name in pkggen's copy of the repository."""

    @property
    def key(self) -> str:
        return f"git+{self.url}#{self.fragment}"


@dataclass(frozen=True, kw_only=True)
class GitTag(GitSource):
    tag: str

    @property
    def fragment(self) -> str:
        return f"tag={self.tag}"

    @property
    def ref(self) -> str:
        return f"refs/tags/{self.tag}"


@dataclass(frozen=True, kw_only=True)
class GitCommit(GitSource):
    commit: str

    @property
    def fragment(self) -> str:
        return f"commit={self.commit}"

    @property
    def ref(self) -> str:
        """A branch, since a clone takes only what a branch or a tag leads to."""
        return f"refs/heads/commit-{self.commit}"


@dataclass(frozen=True)
class Repository(Source):
    """Of a PKGBUILD that was read: a branch, a shortened commit, or a system other than git."""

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
