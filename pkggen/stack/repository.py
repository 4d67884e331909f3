"""A repository of pacman's: a database, with its packages beside it."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkggen.build.process import run_tool
from pkggen.errors import PkggenError
from pkggen.files import copy_whole, exclusive
from pkggen.links import follow
from pkggen.pkgbuild.vercmp import vercmp
from pkggen.sources.checksums import file_pin
from pkggen.sources.faults import BadContent
from pkggen.sources.libarchive import reading
from pkggen.stack import switch
from pkggen.stack.signing import Signer, signature_of

_DATABASE = re.compile(r"(\w[\w.+@-]*)\.db(\.tar(?:\.(?:gz|bz2|xz|zst))?)")


@dataclass(frozen=True)
class Entry:
    version: str
    sha256: str


@dataclass(frozen=True)
class Added:
    packages: Sequence[Path]
    warnings: Sequence[str]


@dataclass(frozen=True)
class Repository:
    folder: Path
    name: str
    ending: str  # like .tar.zst

    @property
    def database(self) -> Path:
        return self.folder / f"{self.name}.db{self.ending}"

    def add(self, packages: Sequence[Path], signer: Signer | None) -> Added:
        """With a signer, each package has its signature beside it. What is there already stays."""
        with exclusive(self.folder):
            switch.settle(self.folder)
            listed = self.entries()
            new = [path for path in packages if not self._has(path, listed, signer)]
            if new or (signer and not signer.has_signed(self.database)):
                try:
                    self._stage(switch.start(self.folder), new or packages, signer)
                    self._link_the_short_names(signer)
                    switch.finish(self.folder)
                finally:
                    switch.settle(self.folder)
        return Added(new, [warning for path in new for warning in _warnings(path, listed)])

    def lacks(self, packages: Sequence[Path]) -> bool:
        listed = self.entries()
        return not all(self._has(path, listed, None) for path in packages)

    def entries(self) -> dict[str, Entry]:
        """By package."""
        if not self.database.exists():
            return {}
        found = {}
        try:
            with self.database.open("rb") as stream, reading(stream.fileno(), ("tar",)) as reader:
                for member in reader.headers():
                    if member.name.endswith("/desc"):
                        text = b"".join(reader.chunks()).decode(errors="replace")
                        fields = dict(re.findall(r"(?m)^%(\w+)%\n(.*)", text))
                        found[fields["NAME"]] = Entry(
                            fields["VERSION"], fields.get("SHA256SUM", "")
                        )
        except (BadContent, KeyError):
            raise PkggenError(
                f"--repo: {self.database} is not a pacman database", "name one, or a new file"
            ) from None
        return found

    def _has(self, package: Path, listed: dict[str, Entry], signer: Signer | None) -> bool:
        entry, copy = listed.get(_name_of(package)), self.folder / package.name
        if not (entry and copy.is_file()) or (signer and not signer.has_signed(copy)):
            return False
        return entry.sha256 == file_pin(package).sha256 == file_pin(copy).sha256

    def _archives(self) -> list[str]:
        return [f"{self.name}.{kind}{self.ending}" for kind in ("db", "files")]

    def _stage(self, stage: Path, packages: Sequence[Path], signer: Signer | None) -> None:
        """repo-add works on copies, since a kill would leave its lock, and at worst no database."""
        files = [*packages, *map(signature_of, packages)] if signer else list(packages)
        files += [self.folder / name for name in self._archives() if (self.folder / name).exists()]
        for file in files:
            copy_whole(file, stage / file.name)
        argv = ["repo-add", "--quiet", "--nocolor", self.database.name]
        done = run_tool([*argv, *(f"./{path.name}" for path in packages)], cwd=stage)
        if done.returncode:
            raise PkggenError(f"repo-add failed, so {self.database} is as it was", done.stderr)
        for path in stage.iterdir():
            if path.name not in (*self._archives(), *(file.name for file in files)):
                path.unlink()  # its links, and its copies of the old database
        if signer:
            for name in self._archives():
                signer.sign(stage / name)

    def _link_the_short_names(self, signer: Signer | None) -> None:
        """pacman asks for NAME.db. Until their files are there, the links only dangle."""
        for archive in self._archives():
            short = archive.removesuffix(self.ending)
            switch.link(self.folder / short, archive)
            if signer:
                switch.link(self.folder / f"{short}.sig", f"{archive}.sig")


def open_repository(database: Path, will_sign: bool) -> Repository:
    """It is refused now for whatever would otherwise stop it after the compile."""
    if not (found := _DATABASE.fullmatch(database.name)):
        raise PkggenError(
            f"--repo: {database.name} is not a database's name", "end it in .db.tar.zst"
        )
    if not shutil.which("repo-add"):
        raise PkggenError("--repo needs repo-add", "install pacman")
    repository = Repository(follow(database.parent), found[1], found[2])
    repository.folder.mkdir(parents=True, exist_ok=True)
    if not os.access(repository.folder, os.W_OK):
        raise PkggenError(f"--repo: you may not write to {repository.folder}", "name another")
    short = repository.folder / f"{repository.name}.db"
    if short.is_symlink() and short.exists() and str(short.readlink()) != database.name:
        raise PkggenError(
            f"--repo: {short} is {short.readlink()}, whose packages would be lost", "name that file"
        )
    is_plain = short.is_file() and not short.is_symlink()
    if is_plain and not (database.exists() and filecmp.cmp(short, database, shallow=False)):
        raise PkggenError(
            f"--repo: {short} is a database of its own, whose packages would be lost",
            f"rename it to {short.name}.tar.gz, or as its compression asks, and name that file",
        )
    repository.entries()
    if signature_of(repository.database).exists() and not will_sign:
        raise PkggenError(
            f"--repo: {database} is signed, and its signature would no longer hold", "give --sign"
        )
    if not will_sign and any(repository.folder.glob("*.pkg.tar*.sig")):
        raise PkggenError(f"--repo: the packages in {repository.folder} are signed", "give --sign")
    return repository


def _name_of(package: Path) -> str:
    return package.name.rsplit("-", 3)[0]


def _warnings(package: Path, listed: dict[str, Entry]) -> Iterator[str]:
    name, version = _name_of(package), "-".join(package.name.rsplit("-", 3)[1:3])
    entry = listed.get(name)
    if entry and entry.sha256 != file_pin(package).sha256 and vercmp(version, entry.version) <= 0:
        yield (
            f"{name} {version} has replaced {entry.version}, so those who have that get no update\n"
            "  `pkggen bump --rebuild` raises the release"
        )
