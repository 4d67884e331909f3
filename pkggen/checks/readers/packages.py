"""What Arch has: pacman's sync databases through pyalpm, and the AUR through its RPC."""

import re
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from pkggen.errors import PkggenError
from pkggen.pkgbuild.vercmp import satisfies
from pkggen.plan.relation import Relation
from pkggen.sources import pacman
from pkggen.sources.catalogue import Catalogue
from pkggen.sources.network import MIB, Network, redact
from pkggen.sources.web import Client, RetryableError

RPC = "https://aur.archlinux.org/rpc"
_AT_ONCE = 50  # One request holds this many names, well within the limit on a URL's length.
_MAX_ANSWER = 8 * MIB


@dataclass(frozen=True)
class Offer:
    """A package, under its own name or one that it provides."""

    package: str
    version: str  # It is empty for a name that is provided without a version.

    def satisfies(self, relation: Relation) -> bool:
        return satisfies(self.version, relation.operator, relation.version)


Offers = dict[str, list[Offer]]
Siblings = Callable[[], Collection[str]]  # gives the names that the workspace itself makes


def _offers(packages: Iterable["pacman.Package | _AurPackage"]) -> Offers:
    offers: Offers = {}
    for package in packages:
        for provided in (f"{package.name}={package.version}", *package.provides):
            relation = Relation.parse(provided)
            offers.setdefault(relation.name, []).append(Offer(package.name, relation.version))
    return offers


class _AurPackage(msgspec.Struct, rename="pascal"):
    name: str
    version: str
    package_base: str = ""
    provides: tuple[str, ...] = ()


class _Answer(msgspec.Struct):
    results: list[_AurPackage]
    error: str = ""


class Repositories:
    """Each look-up is made once. One that cannot be made raises PkggenError."""

    def __init__(self, dbpath: Path | None, network: Network, siblings: Siblings = tuple) -> None:
        self._dbpath, self._network = dbpath, network
        self.siblings = siblings
        self._aur: Offers = {}
        self._providers: Offers = {}
        self._failure: PkggenError | None = None

    @cached_property
    def official(self) -> Offers:
        return _offers(self._packages)

    @cached_property
    def are_at_hand(self) -> bool:
        """If not, the check of dependencies says why."""
        try:
            return bool(self.official)
        except PkggenError:
            return False

    @cached_property
    def _packages(self) -> list[pacman.Package]:
        dbpath = self._dbpath or _system_dbpath()
        return pacman.sync_packages(dbpath, pacman.repositories(dbpath))

    def has(self, name: str) -> bool:
        return self.are_at_hand and name in self.official

    def owners_of(self, names: Iterable[str]) -> list[str]:
        """The packages with a .pc or .cmake file of one of these names, after `pacman -Fy`."""
        if not self.are_at_hand:
            return []
        found = []
        for name in names:
            for path, owners in self._build_files.files_called(name).items():
                if re.match(r"/usr/(lib|share)/", path):  # and not lib32, or a cross compiler's
                    found += [owner.name for owner in owners]
        return sorted(set(found), key=lambda package: (len(package), package))

    @cached_property
    def _build_files(self) -> Catalogue:
        dbpath = self._dbpath or _system_dbpath()
        return pacman.catalogue(dbpath, lambda p: p.endswith((".pc", ".cmake")), installed=False)

    def version_of(self, name: str) -> str:
        """Upstream's version of a package in the repositories, or nothing if they lack it."""
        offers = sorted(self.official.get(name, []), key=lambda offer: offer.package != name)
        return offers[0].version.rpartition(":")[2].partition("-")[0] if offers else ""

    def brought_by(self, names: Iterable[str]) -> set[str]:
        """The names, and all that pacman may install with them from the repositories."""
        depends = {package.name: package.depends for package in self._packages}
        found, waiting = set(), list(names)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += (offer.package for offer in self.official.get(name, ()))
                waiting += (Relation.parse(entry).name for entry in depends.get(name, ()))
        return found

    def in_aur(self, names: Iterable[str]) -> Offers:
        """The packages of these names."""
        new = sorted(set(names) - self._aur.keys())
        found = _offers(self._info(new))
        self._aur |= {name: found.get(name, []) for name in new}
        return self._aur

    def bases_in_aur(self, names: Iterable[str]) -> dict[str, str]:
        """The pkgbase of each of these packages that the AUR has."""
        found = self._info(sorted(names))
        return {package.name: package.package_base for package in found if package.package_base}

    def providers_in_aur(self, name: str) -> list[Offer]:
        if name not in self._providers:
            # A search does not say which version is provided.
            hits = self._ask([("type", "search"), ("by", "provides"), ("arg", name)])
            self._providers[name] = _offers(self._info([hit.name for hit in hits])).get(name, [])
        return self._providers[name]

    def _info(self, names: list[str]) -> list[_AurPackage]:
        batches = (names[start : start + _AT_ONCE] for start in range(0, len(names), _AT_ONCE))
        queries = ([("type", "info"), *(("arg[]", name) for name in batch)] for batch in batches)
        return [package for query in queries for package in self._ask(query)]

    def _ask(self, query: list[tuple[str, str]]) -> list[_AurPackage]:
        if self._network.offline:
            raise PkggenError("offline")
        if self._failure is None:
            try:
                return _request(self._network.locate(f"{RPC}?{urlencode([('v', '5'), *query])}"))
            except PkggenError as error:
                self._failure = PkggenError(re.sub(r"\?v=5\S*:", ":", error.message))
        raise self._failure


def _request(url: str) -> list[_AurPackage]:
    body = b""
    try:
        with Client(url) as client, client.open({}) as response:
            for chunk in client.body(response):
                if len(body := body + chunk) > _MAX_ANSWER:
                    raise RetryableError("its answer is too long")
        answer = msgspec.json.decode(body, type=_Answer)
    except RetryableError as error:
        raise PkggenError(redact(str(error))) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise PkggenError("its answer is not the RPC's") from None
    # An older aurweb cannot search by provides.
    if answer.error and not answer.error.startswith("Incorrect by field"):
        raise PkggenError(answer.error)
    return answer.results


def _system_dbpath() -> Path:
    if program := shutil.which("pacman-conf"):
        said = subprocess.run([program, "DBPath"], capture_output=True, text=True).stdout.strip()
        if said:
            return Path(said)
    return pacman.DBPATH
