"""What pacman knows of this machine."""

from collections.abc import Sequence
from pathlib import Path

DATABASE = Path("/var/lib/pacman")


def is_arch() -> bool:
    """Whether pacman manages this machine. Debian has pacman too, with an empty database."""
    return any(DATABASE.glob("local/*/desc"))


def not_installed(dependencies: Sequence[str]) -> list[str] | None:
    """None without pyalpm, which leaves the question to makepkg."""
    try:
        import pyalpm
    except ImportError:
        return None
    handle = pyalpm.Handle("/", str(DATABASE))
    installed = handle.get_localdb().pkgcache
    return [name for name in dependencies if not pyalpm.find_satisfier(installed, name)]
