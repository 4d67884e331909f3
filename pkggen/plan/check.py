"""The `check` table of a layer: what `pkggen check` needs to know of a project."""

from typing import Annotated, Literal

from msgspec import field

from pkggen.schema import Inside, Line, Lines, Variable, Word, doc
from pkggen.tomlfile import Table, matching

CheckName = Literal[
    "source",
    "patch",
    "patch-url",
    "edit",
    "bazel-config",
    "bazel-target",
    "bazel-version",
    "wheel-flag",
    "choice",
    "variable",
    "requirement",
    "toolchain",
    "dependency",
    "bazel-flag",
    "syntax",
    "srcinfo",
    "folder",
    "tool",
    "python",
    "bound",
    "native",
    "submodule",
    "wheel-script",
    "content",
    "makepkg",
    "update",
    "strip",
    "destdir",
    "build-need",
]


class Waiver(Table, frozen=True):
    check: Annotated[CheckName, doc("The check's name")]
    why: Annotated[
        str, matching(r"[^\x00-\x1f]*\S[^\x00-\x1f]*", "a reason, on one line"), doc("The reason")
    ]
    subject: Annotated[Line, doc("What the finding is about; * matches any text")] = "*"
    severity: Annotated[Literal["warning"] | None, doc("Accept no error, only a warning")] = None


class Macro(Table, frozen=True):
    name: Annotated[Line, doc("A Bazel macro; * matches any text")]
    makes: Annotated[Lines, doc('Its targets, like "lib{name}.so.{major}"; * matches any text')]


class Choices(Table, frozen=True):
    env: Annotated[Variable, doc("A variable that holds words, between commas or spaces")]
    file: Annotated[Inside, doc("A Python, Starlark, C or C++ file in the tree")]
    list: Annotated[Variable, doc("The list, dictionary or array there that has the valid words")]


class Content(Table, frozen=True):
    file: Annotated[Inside, doc("A file in the tree")]
    text: Annotated[Line, doc("Part of a line that is no comment; {version} is the release")]
    why: Annotated[Line, doc("What goes wrong otherwise")]
    fix: Annotated[Line, doc("What to do about it, in place of the usual advice")] = ""


class Requirements(Table, frozen=True):
    files: Annotated[tuple[Inside, ...], doc("Like setup.py; the first that exists is read")] = ()
    list: Annotated[Variable | None, doc("Its list, if not setup()'s install_requires")] = None
    split: Annotated[Word | None, doc("The split that holds the wheel")] = None
    prefix: Annotated[Line, doc('Makes a package name of a PyPI name, like "python-"')] = ""


class Python(Table, frozen=True):
    files: Annotated[
        Lines, doc("The tree has one for each Python that it takes; * is the minor version")
    ] = ()
    env: Annotated[tuple[Variable, ...], doc("Variables that choose the Python's version")] = ()


class Variables(Table, frozen=True):
    outside: Annotated[Lines, doc("Those that a program outside the tree reads; globs")] = ()
    unused: Annotated[Lines, doc("Those that this build ignores, though the tree names them")] = ()
    skip: Annotated[Lines, doc("Files that the build never runs; globs")] = ()
    must_be: Annotated[
        dict[Variable, Line], doc("The values without which a variant is not what its name says")
    ] = field(default_factory=dict)


class Check(Table, frozen=True):
    waive: Annotated[tuple[Waiver, ...], doc("Findings to accept, each with its reason")] = ()
    macros: Annotated[tuple[Macro, ...], doc("Targets that have no literal name")] = ()
    choices: Annotated[tuple[Choices, ...], doc("Variables whose words the tree lists")] = ()
    choice_depends: Annotated[
        dict[Line, Line], doc("The package that a word of `choices` links to")
    ] = field(default_factory=dict)
    choice_makedepends: Annotated[
        dict[Line, Line], doc("The package that a word of `choices` needs only to build")
    ] = field(default_factory=dict)
    must_have: Annotated[tuple[Content, ...], doc("Texts that the edited tree must have")] = ()
    must_lack: Annotated[tuple[Content, ...], doc("Texts that the edited tree must not have")] = ()
    python: Annotated[Python, doc("Which Pythons the tree takes")] = Python()
    requirements: Annotated[Requirements, doc("Where the wheel's requirements are")] = (
        Requirements()
    )
    variables: Annotated[Variables, doc("What is known of the variables")] = field(
        default_factory=Variables
    )
    python_names: Annotated[
        dict[Line, Line], doc('The package of each PyPI name, then its other names; "" if none')
    ] = field(default_factory=dict)
    brings: Annotated[
        dict[Line, Lines], doc("What a package surely depends on, for a hand-written PKGBUILD")
    ] = field(default_factory=dict)
    compilers: Annotated[
        dict[Line, Line], doc("The package of each program or path; * matches any text")
    ] = field(default_factory=dict)
