"""A PKGBUILD that stays hand-written: its very bytes, and what it declares on each machine."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pkggen.bash.complaints import complaint_about
from pkggen.bash.script import Script
from pkggen.bash.values import STARTDIR, is_literal, shown
from pkggen.errors import PkggenError
from pkggen.links import follow as follow_link
from pkggen.pkgbuild.fields import is_read_by_makepkg
from pkggen.pkgbuild.files import read_files
from pkggen.pkgbuild.following import (
    ANY_MACHINE,
    Pkgbuild,
    follow,
    is_generated,
    on_its_first_machine,
    other_machines,
)
from pkggen.pkgbuild.signatures import with_signatures
from pkggen.pkgbuild.sources import sources_of
from pkggen.pkgbuild.srcinfo import Listed, SrcInfo
from pkggen.plan.source import Key, Source

NAME = "PKGBUILD"
_NOTHING = SrcInfo({}, {})


@dataclass(frozen=True)
class Entry:
    """One entry of `source`, on one machine."""

    listed: Listed
    source: Source
    pkgbuild: Pkgbuild


@dataclass(frozen=True)
class Handwritten:
    folder: Path
    label: str  # how messages name the file
    text: str  # Bytes that are not UTF-8 are kept in it as they are.
    stated: SrcInfo  # what the .SRCINFO beside it says

    @property
    def content(self) -> bytes:
        return self.text.encode(errors="surrogateescape")

    def with_text(self, text: str) -> Self:
        return replace(self, text=text)

    @cached_property
    def pkgbuild(self) -> Pkgbuild:
        """In a clean environment, and with no help from .SRCINFO, which may be stale."""
        return on_its_first_machine(self._script, _NOTHING, self._of_the_environment)

    @cached_property
    def per_machine(self) -> list[Pkgbuild]:
        machines = [each for each in other_machines(self.pkgbuild) if each != ANY_MACHINE]
        others = [
            follow(self._script, _NOTHING, each, self._of_the_environment) for each in machines
        ]
        return [self.pkgbuild, *others]

    @property
    def info(self) -> SrcInfo:
        return self.pkgbuild.written

    @cached_property
    def declared(self) -> SrcInfo:
        """With the values of .SRCINFO in place of those that the file computes."""
        return self.on(self.pkgbuild.machine).info

    def on(self, machine: str) -> Pkgbuild:
        """For a command that edits nothing, and so can take what is computed from .SRCINFO."""
        return follow(self._script, self.stated, machine, self._of_the_environment)

    def own_files(self) -> dict[str, Path]:
        """The PKGBUILD, and each file beside it that it names and that is there."""
        info, names = self.declared, [NAME]
        for machine in info.all("arch"):
            names += [each.name for each in info.sources(machine) if not each.url]
        names += sorted(info.attachments())
        names += [Key(each, None).file for each in info.all("validpgpkeys") if each.isalnum()]
        for call in self.pkgbuild.calls:
            # Outside any function, a command runs in that folder.
            words = [word for word in call.words if STARTDIR in word or not call.phase]
            names += [call.path(word).removeprefix(f"{STARTDIR}/") for word in words]
        plain = [name for name in names if ".." not in name.split("/") and name[:1] != "/"]
        there = [name for name in plain if os.path.isfile(self.folder / name)]  # noqa: PTH113
        return {name: follow_link(self.folder / name) for name in there}

    @property
    def name(self) -> str:
        return shown(self.declared.one("pkgbase"))

    @cached_property
    def entries(self) -> list[Entry]:
        """Those of every machine."""
        return [entry for pkgbuild in self.per_machine for entry in self.entries_of(pkgbuild)]

    def entries_of(self, pkgbuild: Pkgbuild) -> Iterator[Entry]:
        sources = with_signatures(pkgbuild, sources_of(pkgbuild, self.locate), self.folder)
        for listed in pkgbuild.info.sources(pkgbuild.machine):
            yield Entry(listed, sources[listed.name], pkgbuild)

    def locate(self, name: str) -> Path | None:
        path = self.folder / name
        return follow_link(path) if "/" not in name and path.is_file() else None

    def where(self, key: str) -> str:
        return str(self.pkgbuild.origin_of(key))

    def require_known(self) -> None:
        """Refuse a file whose fields only running it would tell."""
        for pkgbuild in self.per_machine:
            if not pkgbuild.is_complete:
                lines = (c.origin for c in pkgbuild.calls if c.argv[0] in ("eval", "source", "."))
                raise not_known(str(next(lines, self.label)), "what this command declares")
            for key, values in pkgbuild.written.base.items():
                if not is_literal(*values):
                    raise not_known(str(pkgbuild.origin_of(key)), key)

    @cached_property
    def _script(self) -> Script:
        return Script(self.label, self.text)

    @cached_property
    def _of_the_environment(self) -> list[str]:
        """The names in capitals that it reads, other than those that makepkg sets."""
        names = dict.fromkeys(re.findall(r"(?:\$\{?|\(\( *!? *)(\w+)", self.text))
        return [n for n in names if n.isupper() and not (is_read_by_makepkg(n) or n in _OF_BASH)]


_OF_BASH = (
    *("RANDOM", "SRANDOM", "SECONDS", "EPOCHSECONDS", "EPOCHREALTIME", "LINENO", "FUNCNAME"),
    *("UID", "EUID", "USER", "HOSTNAME", "HOSTTYPE", "MACHTYPE", "OSTYPE", "PPID", "SHELL"),
)


def not_known(where: str, what: str) -> PkggenError:
    return PkggenError(
        f"{where}: only running the PKGBUILD would tell {what}, so nothing was changed",
        "write it out; or use `updpkgsums` and `makepkg --printsrcinfo`, which run the file",
    )


def open_handwritten(file: Path, label: str) -> Handwritten:
    if file.name != NAME:
        raise PkggenError(f"{label}: this command takes only a file named {NAME}", "rename it")
    script, stated = read_files(file, label)
    if is_generated(script.text):
        raise PkggenError(
            f"{label} was generated by pkggen, so the next `render` would undo a change to it",
            "leave out --pkgbuild; or delete its `# Generated by` line, to keep it by hand",
        )
    text = file.read_bytes().decode(errors="surrogateescape")
    if "\r\n" in text or "\0" in text or text.startswith("\ufeff"):
        raise PkggenError(
            f"{label}: has CRLF line endings, a byte order mark or UTF-16, which makepkg refuses",
            "save it as UTF-8 with Unix line endings, as `dos2unix` does",
        )
    if complaint := complaint_about(text, extglob=False):
        raise PkggenError(
            f"{label}, line {complaint.line}: bash cannot read it: {complaint.text}", "correct it"
        )
    handwritten = Handwritten(file.parent, label, text, stated)
    for key in ("pkgname", "pkgver", "pkgrel"):
        if handwritten.pkgbuild.is_complete and not handwritten.info.one(key):
            raise PkggenError(f"{label} sets no {key}", "makepkg needs one")
    return handwritten
