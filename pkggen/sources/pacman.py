"""Opening pacman's databases, through pyalpm."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pkggen.errors import PkggenError
from pkggen.sources.catalogue import Catalogue, Listed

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
            found = _repository(handle, sync / f"{name}.db")
            packages += (Package(p.name, p.version, (*p.provides,), (*p.depends,)) for p in found)
    if not packages:
        raise PkggenError(f"the databases in {sync} are empty; run `pacman -Sy`")
    return packages


def catalogue(dbpath: Path, keep: Callable[[str], bool], *, installed: bool = True) -> Catalogue:
    """What the repositories have, and what is installed. `keep` chooses among the files."""
    local = _listed_locally(dbpath, keep) if installed else {}
    with_files = _listed_in_sync(dbpath, ".files", keep)
    packages = local | with_files | _listed_in_sync(dbpath, ".db", None)
    if not packages:
        raise PkggenError(f"{dbpath} has no database of pacman's", "run `pacman -Sy` and `-Fy`")

    def completed(package: Listed) -> Listed:
        # `pacman -Sy` leaves the files databases as they were, so they may be of another version.
        twins = filter(None, (with_files.get(package.name), local.get(package.name)))
        files = next((twin.files for twin in twins if twin.version == package.version), None)
        return replace(package, files=files, is_installed=package.name in local)

    return Catalogue([completed(package) for package in packages.values()])


def _listed_locally(dbpath: Path, keep: Callable[[str], bool]) -> dict[str, Listed]:
    if not any(dbpath.glob("local/*/desc")):
        return {}
    with _opened(dbpath / "local") as handle:
        return {each.name: _listed(each, keep) for each in handle.get_localdb().pkgcache}


def _listed_in_sync(
    dbpath: Path, ending: str, keep: Callable[[str], bool] | None
) -> dict[str, Listed]:
    found: dict[str, Listed] = {}
    # A testing repository has what users do not have yet, so the stable one is read last.
    for file in sorted(dbpath.glob(f"sync/*{ending}"), key=lambda f: ("testing" not in f.name, f)):
        with _opened(file.parent) as handle:
            handle.dbext = ending
            found |= {each.name: _listed(each, keep) for each in _repository(handle, file)}
    return found


def _listed(package: Any, keep: Callable[[str], bool] | None) -> Listed:
    paths = (f"/{name.rstrip('/')}" for name, _, _ in package.files) if keep else None
    return Listed(
        name=package.name,
        version=package.version,
        provides=package.provides,
        depends=package.depends,
        conflicts=package.conflicts + package.replaces,
        files=None if paths is None else list(filter(keep, paths)),
    )


def _repository(handle: Any, file: Path) -> Any:
    packages = handle.register_syncdb(file.stem, 0).pkgcache
    if not packages and not 0 < file.stat().st_size <= _MAX_EMPTY:
        flags = "-Syy" if file.suffix == ".db" else "-Fyy"
        raise PkggenError(f"{file} cannot be read; run `pacman {flags}`")
    return packages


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
