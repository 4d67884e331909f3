"""What pacman knows of this machine."""

from collections.abc import Sequence

from pkggen.build.process import run_tool
from pkggen.sources.pacman import DBPATH

DATABASE = DBPATH


def is_arch() -> bool:
    """Whether pacman manages this machine. Debian has pacman too, with an empty database."""
    return any(DATABASE.glob("local/*/desc"))


def not_installed(dependencies: Sequence[str]) -> list[str]:
    if not dependencies:
        return []
    argv = ["pacman", "--config=/dev/null", f"--dbpath={DATABASE}", "--deptest", "--"]
    return run_tool([*argv, *dependencies]).stdout.split()
