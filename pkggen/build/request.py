"""What a builder is asked for, and what it gives back.

A target's builder is the module pkggen.build.TARGET, which defines BUILDER.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pkggen.plan.output import Plan
from pkggen.sources.network import Network

Release = tuple[int, int]  # of Bazel, like (7, 4)


@dataclass(frozen=True)
class Chroot:
    root: Path | None  # None for where the distribution's tool keeps its own
    packages: tuple[Path, ...] = ()  # to install first


@dataclass(frozen=True)
class Request:
    folder: Path  # where the results go; only the log is written there before success
    work: Path  # kept between runs, so that a build can go on; no spaces, and the builder's own
    log: Path
    rendered: Path  # where `render` writes, which may hold files that it keeps, like a changelog
    network: Network
    jobs: int
    ram: int  # MiB
    # Of "jobs" and "ram", those that the command line gave; the rest suit the machine.
    chosen: frozenset[str] = frozenset()
    bazel: Path | None = None
    bazel_releases: frozenset[Release] = frozenset()  # of the Bazels that may run
    python: Path | None = None
    remote_cache: str | None = None
    remote_executor: str | None = None
    # The plan's main source is already the local archive that --source or --prebuilt gave.
    prebuilt: bool = False
    source_only: bool = False
    # True stops after the analysis, and False leaves it out. None has it first where that helps.
    analyze: bool | None = None
    chroot: Chroot | None = None


@dataclass(frozen=True)
class Built:
    """Files in the work folder. The caller copies them to `Request.folder`."""

    packages: tuple[Path, ...] = ()  # those that `verify` can install
    others: tuple[Path, ...] = ()  # wheels, a source package, ...
    by_variant: Mapping[str, tuple[Path, ...]] = field(default_factory=dict)  # to DIR/VARIANT/
    tools: Mapping[str, str] = field(default_factory=dict)  # versions, for the manifest
    root: Path | None = None  # the clean root that they were built in
    untidied: Path | None = None  # by package: copies of files from before they were stripped


@dataclass(frozen=True)
class Builder:
    build: Callable[[Plan, Request], Built]
    # Which of these it honours; the command refuses the rest: prebuilt, source, source_only,
    # bazel, python, remote_cache, remote_executor, analyze, chroot.
    options: frozenset[str]
