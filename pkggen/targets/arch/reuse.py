"""Reading a REUSE.toml, and adding to it without touching what it has."""

import re
from dataclasses import dataclass
from functools import cached_property

import msgspec
import tomlkit

from pkggen.errors import PkggenError

NAME = "REUSE.toml"
_LICENCE, _HOLDER = "SPDX-License-Identifier", "SPDX-FileCopyrightText"
_GLOB = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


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

    def with_file(self, name: str, licence: str, holder: str) -> "Annotations":
        """In the annotation that has this licence, or else in a new one."""
        if not licence:
            return self
        glob = re.sub(r"[\\*]", r"\\\g<0>", name.rstrip("/"))
        if name == "keys" or name.endswith("/"):
            glob += "/**"
        document = tomlkit.parse(self.content.decode())
        tables = document.setdefault("annotations", tomlkit.aot())
        for table, each in zip(tables, self._all, strict=True):
            if each.expression == licence and not isinstance(each.path, str):
                table["path"].append(glob)
                break
        else:
            paths = tomlkit.array().multiline(True)
            paths.append(glob)
            tables.append({"path": paths, _HOLDER: holder, _LICENCE: licence})
        return Annotations(tomlkit.dumps(document).encode())

    @cached_property
    def _all(self) -> tuple[_Annotation, ...]:
        try:
            return msgspec.toml.decode(self.content, type=_Document).annotations
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise PkggenError(f"{NAME}: {error}", "correct it; `reuse lint` checks it") from None


def _listed(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def _pattern(glob: str) -> str:
    parts = re.findall(r"(?s)\*\*/|\*\*|\\?.", glob)
    return "".join(_GLOB.get(part) or re.escape(part[-1]) for part in parts)
