"""Opening pacman's databases, through pyalpm."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkggen.errors import PkggenError

DBPATH = Path("/var/lib/pacman")
_MAX_EMPTY = 10240  # The database of an empty repository has at most this many bytes.


class NoPyalpm(PkggenError):
    """pyalpm is optional, since it compiles against libalpm."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    provides: tuple[str, ...]
    depends: tuple[str, ...] = ()


def repositories(dbpath: Path) -> list[str]:
    """The names of the repositories that have a sync database."""
    return sorted(file.stem for file in dbpath.glob("sync/*.db"))


def sync_packages(dbpath: Path, names: Sequence[str]) -> list[Package]:
    """The packages of these repositories. Raises PkggenError unless all can be read."""
    sync = dbpath / "sync"
    if not names:
        raise PkggenError(f"{sync} has no database; run `pacman -Sy`, or give --dbpath")
    packages: list[Package] = []
    with _opened(sync) as handle:
        for name in names:
            file, found = sync / f"{name}.db", handle.register_syncdb(name, 0).pkgcache
            if not found and not 0 < file.stat().st_size <= _MAX_EMPTY:
                raise PkggenError(f"{file} cannot be read; run `pacman -Syy`")
            packages += (Package(p.name, p.version, (*p.provides,), (*p.depends,)) for p in found)
    if not packages:
        raise PkggenError(f"the databases in {sync} are empty; run `pacman -Sy`")
    return packages


def unsatisfied(dbpath: Path, dependencies: Sequence[str]) -> list[str]:
    """The dependencies that no installed package satisfies."""
    with _opened(dbpath / "local") as handle:
        installed = handle.get_localdb().pkgcache
        return [name for name in dependencies if not _pyalpm().find_satisfier(installed, name)]


@contextmanager
def _opened(databases: Path) -> Iterator[Any]:
    """A handle on a DBPath's `sync` or `local` folder."""
    pyalpm = _pyalpm()
    # libalpm writes to the DBPath that it is given, so it gets a scratch one.
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        Path(scratch, databases.name).symlink_to(databases.absolute())
        try:
            yield pyalpm.Handle("/", scratch)
        except (pyalpm.error, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error.args[0]
            raise PkggenError(f"{databases} cannot be read: {reason}") from None


def _pyalpm() -> Any:
    try:
        import pyalpm
    except ImportError:
        raise NoPyalpm("pyalpm is not installed; install pkggen[arch]") from None
    return pyalpm
