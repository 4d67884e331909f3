"""What pacman knows of this machine."""

from collections.abc import Sequence

from pkggen.sources.pacman import DBPATH, NoPyalpm, unsatisfied

DATABASE = DBPATH


def is_arch() -> bool:
    """Whether pacman manages this machine. Debian has pacman too, with an empty database."""
    return any(DATABASE.glob("local/*/desc"))


def not_installed(dependencies: Sequence[str]) -> list[str] | None:
    """Without pyalpm the answer is None, which leaves the question to makepkg."""
    try:
        return unsatisfied(DATABASE, dependencies)
    except NoPyalpm:
        return None
