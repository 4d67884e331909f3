"""The `debian` table of a layer."""

from typing import Annotated, Literal

from msgspec import field

from pkggen.plan.targets import BY_MACHINE, TargetKeys
from pkggen.schema import CONTROL, Arguments, Level, Lines, Text, doc
from pkggen.tomlfile import Table, matching

# dpkg drops the spaces that end a line, and the empty lines around a field.
_FULL = rf"[^{CONTROL}]*[^\s{CONTROL}]"
Prose = Annotated[
    str,
    matching(rf"{_FULL}(?:\n+{_FULL})*\n?", "text with no tab, and no space at the end of a line"),
]
# A layer is checked before its placeholders are filled; the target refuses one that is left.
_PLACEHOLDER = r"\{[a-z][a-z0-9_]*\}"
Name = Annotated[str, matching(r"[a-z0-9][a-z0-9+./-]*", "a name of a-z, 0-9 and +./-")]
Release = Annotated[str, matching(rf"(?:[A-Za-z0-9+.-]|{_PLACEHOLDER})+", 'a name like "jammy"')]
Number = Annotated[
    str, matching(rf"(?:[0-9]+(?:\.[0-9]+)?|{_PLACEHOLDER})?", 'a version like "9" or "3.10"')
]
Helper = Annotated[
    str,
    matching(
        r"dh_(?!auto_|dwz(?![\s\S])|autoreconf)[a-z0-9_]+",
        'a debhelper command that pkggen does not replace, like "dh_strip"',
    ),
]
Glob = Annotated[
    str,
    matching(
        rf"(?!.*\.\.)[A-Za-z0-9_](?:[A-Za-z0-9_./*?@+=~\[\]-]|{_PLACEHOLDER})*",
        'a relative path or glob with no spaces and no "..", like "usr/lib/*/libz.so.*"',
    ),
]
Hint = Annotated[
    str, matching(rf"[a-z0-9][\w.+-]*(?: {_FULL})?", "a lintian tag, and perhaps its context")
]


class Override(Table, frozen=True):
    tag: Annotated[Hint, doc('Like "no-manual-page", perhaps with its context')]
    why: Annotated[Prose, doc("Becomes the comment above the override")]


class PackageKeys(Table, frozen=True):
    long_description: Annotated[
        tuple[Prose, ...], doc("Paragraphs after the synopsis, wrapped by you")
    ] = ()
    section: Annotated[
        Name | None, doc("By default libdevel, python, libs or misc, going by the name")
    ] = None
    multi_arch: Annotated[Literal["same", "foreign", "allowed"] | None, doc("Multi-Arch")] = None
    recommends: Annotated[Lines, doc("Packages that apt installs with it by default")] = ()
    breaks: Annotated[Lines, doc("Packages that must be upgraded or removed first")] = ()
    install: Annotated[
        tuple[Glob, ...], doc("Paths and globs: its part of what the install steps leave")
    ] = ()
    news: Annotated[
        Prose | None, doc("A NEWS.Debian entry, under the first version that has it")
    ] = None
    lintian: Annotated[tuple[Override, ...], doc("lintian overrides")] = ()


class OutputKeys(Table, frozen=True):
    distribution: Annotated[Release, doc("For the changelog")] = "unstable"
    copyright: Annotated[tuple[Prose, ...], doc('Like "1995-2024 A Name"')] = ()
    license_text: Annotated[Prose | None, doc("For a licence not in common-licenses")] = None
    notes: Annotated[tuple[Text, ...], doc("Paragraphs for debian/README.source")] = ()
    gcc: Annotated[Number, doc("The version of gcc and g++, if not the default")] = ""
    jdk: Annotated[Number, doc("The version of OpenJDK: a build dependency, and $JAVA_HOME")] = ""
    python: Annotated[Number, doc("The version that $PYTHON must have")] = ""
    pip: Annotated[Lines, doc("Requirements for a private venv, which becomes $PYTHON")] = ()
    dh: Annotated[
        dict[Helper, Arguments],
        doc('Arguments for debhelper, like dh_strip = ["-X", "a"]; those of a later layer follow'),
    ] = field(default_factory=dict)


class VariantKeys(Table, frozen=True):
    test_pip: Annotated[Lines, doc("Requirements for the Python autopkgtests' venv")] = ()


class RunKeys(Table, frozen=True):
    bazel_tests: Annotated[
        Lines, doc("Targets for `bazel test`, unless nocheck or cross; -//x leaves one out")
    ] = ()


_BY_MACHINE = (
    *("recommends", "breaks", "install", "lintian"),
    *("gcc", "jdk", "python", "pip", "test_pip", "bazel_tests"),
)

KEYS = TargetKeys(
    {
        Level.PACKAGE: PackageKeys,
        Level.OUTPUT: OutputKeys,
        Level.VARIANT: VariantKeys,
        Level.RUN: RunKeys,
    },
    takes_any_machine=True,
    by_machine=(*BY_MACHINE, "components", *(f"debian.{key}" for key in _BY_MACHINE)),
)
