"""The `verify` table of a layer: what a built package must hold and do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

import msgspec

from pkggen.schema import Inside, Level, Line, Lines, doc
from pkggen.tomlfile import Table, matching

CheckName = Literal[
    "metadata",
    "shared-file",
    "files",
    "soname",
    "provides",
    "link",
    "build-path",
    "folder",
    "mode",
    "owner",
    "machine",
    "stack",
    "relocation",
    "library",
    "symbol",
    "requirement",
    "wheel-version",
    "program",
    "cpu",
    "reference",
    "backup",
    "stray",
    "ownership",
    "licence",
    "scriptlet",
    "bytecode",
    "strip",
    "static-library",
    "old-files",
    "old-sonames",
    "old-symbols",
    "old-relations",
    "old-size",
]
Cpu = Literal["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"]


class Program(Table, frozen=True):
    file: Annotated[Inside, doc("A .c, .cc or .py file beside the recipe")]
    prints: Annotated[
        Line, doc("Text in its output. If that ends in the version, no longer one passes")
    ] = ""
    pkgconfig: Annotated[Line, doc("C and C++: the module whose flags compile it")] = ""
    module: Annotated[Line, doc("Python: the module that must come from the package")] = ""


class VerifyWaiver(Table, frozen=True):
    check: Annotated[CheckName, doc("The check's name")]
    why: Annotated[
        str, matching(r"[^\x00-\x1f]*\S[^\x00-\x1f]*", "a reason, on one line"), doc("The reason")
    ]
    subject: Annotated[Line, doc("What the finding is about; * matches any text")] = "*"
    severity: Annotated[Literal["warning"] | None, doc("Accept no failure, only a warning")] = None


class Verify(Table, frozen=True):
    files: Annotated[tuple[Inside, ...], doc("Globs in the prefix; lib/ stands for $LIBDIR")] = ()
    absent: Annotated[tuple[Inside, ...], doc("Globs that must match nothing")] = ()
    libraries: Annotated[Lines, doc('Like "libz": each needs its SONAME and its links')] = ()
    soversion: Annotated[Line, doc("What those SONAMEs end in")] = ""
    programs: Annotated[
        tuple[Program, ...], doc("Programs to run against the installed package")
    ] = ()
    cpu: Annotated[Cpu, Level.VARIANT, doc("The oldest x86-64 CPU that it is for")] = "x86-64"
    owners: Annotated[
        dict[Line, Lines], Level.VARIANT, doc("By dependency: globs for the SONAMEs that it brings")
    ] = msgspec.field(default_factory=dict)
    waive: Annotated[
        tuple[VerifyWaiver, ...], Level.VARIANT, doc("Findings to accept, each with its reason")
    ] = ()


@dataclass(frozen=True)
class Verification:
    """The keys of that table that hold for a whole variant."""

    cpu: Cpu = "x86-64"
    owners: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    waivers: tuple[VerifyWaiver, ...] = ()
