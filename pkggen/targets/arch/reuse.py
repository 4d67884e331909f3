"""Reading a REUSE.toml, and adding to it without touching what it has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from pkggen.errors import PkggenError
from pkggen.tomlfile import decode, parse_toml

NAME = "REUSE.toml"
_LICENCE, _HOLDER = "SPDX-License-Identifier", "SPDX-FileCopyrightText"
_GLOB = {"**/": ".*", "**": ".*", "*": "[^/]*"}


class _Annotation(msgspec.Struct, frozen=True):
    path: str | tuple[str, ...]
    licences: str | tuple[str, ...] = msgspec.field(default=(), name=_LICENCE)

    @property
    def expression(self) -> str:
        return " AND ".join(_listed(self.licences))

    def covers(self, name: str) -> bool:
        return any(re.fullmatch(_pattern(glob), name) for glob in _listed(self.path))


class _Document(msgspec.Struct, frozen=True):
    annotations: tuple[_Annotation, ...] = ()


@dataclass(frozen=True)
class Annotations:
    content: bytes

    def of(self, name: str) -> str:
        """A file's licence, which the last annotation that covers it gives. Empty if none does."""
        return next((each.expression for each in reversed(self._all) if each.covers(name)), "")

    def with_files(self, names: Sequence[str], licence: str, holder: str) -> "Annotations":
        """In the annotation that has this licence, or else in a new one."""
        if not (names and licence):
            return self
        import tomlkit  # Few renders come here, and it is slow to load.

        alike = [a.expression == licence and not isinstance(a.path, str) for a in self._all]
        document = tomlkit.parse(self.content.decode())
        tables = document.setdefault("annotations", tomlkit.aot())
        if any(alike):
            tables[alike.index(True)]["path"].extend(map(_glob_for, names))
        else:
            paths = tomlkit.array().multiline(True)
            paths.extend(map(_glob_for, names))
            tables.append({"path": paths, _HOLDER: holder, _LICENCE: licence})
        return Annotations(tomlkit.dumps(document).encode())

    @cached_property
    def _all(self) -> tuple[_Annotation, ...]:
        try:
            text = self.content.decode()
        except UnicodeDecodeError:
            raise PkggenError(f"{NAME}: is not UTF-8", "save it as UTF-8") from None
        return decode(parse_toml(text, NAME), _Document, NAME).annotations


def _listed(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _glob_for(name: str) -> str:
    """A name that ends in a slash is a folder's."""
    return re.sub(r"[\\*]", r"\\\g<0>", name) + ("**" if name.endswith("/") else "")


def _pattern(glob: str) -> str:
    parts = re.findall(r"(?s)\*\*/|\*\*|\\?.", glob)
    return "".join(_GLOB.get(part) or re.escape(part[-1]) for part in parts)
