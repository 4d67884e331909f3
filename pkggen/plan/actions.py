"""What is done in a tree, and in a package."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pkggen import bundled
from pkggen.plan.origin import Origin, Stated
from pkggen.plan.source import PatchFile, Source

Phase = Literal["helpers", "unpack", "prepare", "configure", "build", "check", "install"]


@dataclass(frozen=True)
class Unpack:
    """Make a fresh tree of the plan's main source, and enter it."""


@dataclass(frozen=True)
class Placement:
    """Where a patch goes."""

    strip: int = 1
    dir: str | None = None  # in the tree, or in the prefix
    run: str | None = None
    stage: Literal["prepare", "package"] = "prepare"
    split: str | None = None
    copy_to: str | None = None  # where it is copied, for the build itself to apply


@dataclass(frozen=True)
class Patch:
    source: Source
    label: str  # what its packagers call it; a download's own name carries a commit too
    handle: str  # what `remove.patches` knows it by: its label, or else its URL
    why: str
    placement: Placement
    origin: Origin
    file: str | None = None  # a file of this name in the workspace is used, if there is one
    when: str = ""  # its own, beyond its layer's
    replaces: str = ""  # the handle of the patch whose place it took

    @property
    def compressor(self) -> str:
        """The program that unpacks it, if it needs one."""
        return self.source.compressor if isinstance(self.source, PatchFile) else ""


@dataclass(frozen=True)
class Edit:
    file: str
    find: str
    is_pattern: bool  # whether `find` is a pattern, as for sed -E
    replace: str
    why: str
    origin: Origin


@dataclass(frozen=True)
class Export:
    name: str
    value: str
    origin: Origin
    help: str | None = None  # only for a variable that whoever builds may set instead

    @property
    def is_tunable(self) -> bool:
        return self.help is not None


@dataclass(frozen=True)
class Step:
    """A plain bash file."""

    phase: Phase
    file: str  # as the recipe names it
    function: str  # what other steps call it
    text: str
    path: Path
    origin: Origin

    @property
    def is_bundled(self) -> bool:
        return self.path.is_relative_to(bundled.VARIANTS)


@dataclass(frozen=True)
class Bazel:
    """One `bazel build`."""

    configs: tuple[Stated, ...]
    flags: tuple[Stated, ...]
    targets: tuple[Stated, ...]

    @property
    def options(self) -> list[str]:
        """What goes between `bazel build` and the targets."""
        options = [f"--config={config.text}" for config in self.configs]
        options += [flag.text for flag in self.flags]
        if any(target.text.startswith("-") for target in self.targets):
            options.append("--")
        return options

    @property
    def arguments(self) -> list[str]:
        return [*self.options, *(target.text for target in self.targets)]


@dataclass(frozen=True)
class WheelScript:
    """Run a program that writes the wheel, with $STAGE/wheel as its last argument."""

    script: str
    flags: tuple[Stated, ...]


@dataclass(frozen=True)
class WheelFolder:
    """Copy the wheel that Bazel left in a folder to $STAGE/wheel."""

    folder: str


Action = Unpack | Patch | Edit | Export | Step | Bazel | WheelScript | WheelFolder
