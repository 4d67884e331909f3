"""The `script` table of a layer."""

from typing import Annotated, Literal

from msgspec import Meta, field

from pkggen.plan.targets import TargetKeys
from pkggen.schema import Arguments, FileName, Inside, Level, Line, Lines, Variable, Word, doc
from pkggen.tomlfile import Table, matching

_TERM = r"(?:[<>]=?|==)[0-9]{1,9}(?:\.[0-9]{1,9}){0,3}"

Range = Annotated[
    str, matching(rf"(?:{_TERM}(?: {_TERM})*)?", 'comparisons like ">=3.4 <5", or "" for any')
]
Requirement = Annotated[
    str, matching(r"[A-Za-z0-9][ -~]*", 'a requirement for pip, like "numpy<2"')
]
Module = Annotated[
    str, matching(r"[A-Za-z_][A-Za-z0-9_]*(?:\.[A-Za-z_][A-Za-z0-9_]*)*", "a Python module's name")
]
Formula = Annotated[
    str, matching(r"[a-z0-9][a-z0-9@_./+-]*", 'a Homebrew formula, like "openjdk@11"')
]


class OutputKeys(Table, frozen=True):
    work: Annotated[Line, doc("The output's work folder; build-OUTPUT if empty")] = ""
    output: Annotated[Line, doc("The output's folder of results; wheels if empty")] = ""

    tools: Annotated[
        dict[Word, Range],
        doc('Programs and their versions, like cmake = ">=3.4 <5", or "" for any'),
    ] = field(default_factory=dict)
    linux_tools: Annotated[dict[Word, Range], doc("The same, but not on macOS")] = field(
        default_factory=dict
    )
    brew: Annotated[tuple[Formula, ...], doc("On macOS: formulae to install if missing")] = ()
    bazel: Annotated[
        Literal["system", "bazelisk", "bootstrap"],
        doc("From PATH, through bazelisk, or compiled from the source named bazel"),
    ] = "system"
    jdk: Annotated[int, Meta(ge=9, le=999), doc("The JDK that bootstraps Bazel")] = 11
    macos_configs: Annotated[Lines, doc("On macOS: each becomes Bazel's --config=NAME")] = ()

    requirements: Annotated[
        tuple[Requirement, ...], doc("For the venv; no wheel's dependency may break their bounds")
    ] = ()
    bare_requirements: Annotated[
        tuple[Requirement, ...], doc("For the venv, without what they depend on")
    ] = ()
    needs_wheels: Annotated[
        bool, doc("Install the wheels built so far, between prepare and configure")
    ] = False

    expects: Annotated[tuple[Inside, ...], doc("Files that the checkout must have")] = ()
    checkout_marker: Annotated[
        Inside | None, doc("Started in a folder with this file, build that in place of the source")
    ] = None
    preflight: Annotated[
        tuple[Inside, ...], doc("Steps to try in the edited tree, before any recipe is compiled")
    ] = ()
    in_place: Annotated[
        bool, doc("Use the checkout itself, not a copy; patches and edits are then refused")
    ] = False

    wheel: Annotated[
        FileName | None, doc("The one wheel to keep from $STAGE/wheel, where * stands for any text")
    ] = None
    retag: Annotated[bool, doc("On macOS: tag the wheel for the running system")] = False
    imports: Annotated[tuple[Module, ...], doc("Modules that the last step imports")] = ()
    import_env: Annotated[dict[Variable, Line], doc("Exported for those imports")] = field(
        default_factory=dict
    )
    asserts: Annotated[Lines, doc("Python expressions that must then be true")] = ()


class RunKeys(Table, frozen=True):
    flags: Annotated[Arguments, doc("Steps get these as the array FLAGS, from prepare on")] = ()


KEYS = TargetKeys({Level.OUTPUT: OutputKeys, Level.RUN: RunKeys})
