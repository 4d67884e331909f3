"""The keys at the top of a recipe.toml or pkggen.toml."""

from typing import Annotated, Literal

from msgspec import field

from pkggen.recipe.keys.layer import Layer
from pkggen.recipe.keys.text import Inside, Line, Lines, Url, Word, Words, doc
from pkggen.tomlfile import Table

FORMAT = 1

TargetName = Literal["arch", "debian", "homebrew", "script"]
Machine = Literal["x86_64", "aarch64", "s390x", "any"]
Value = bool | int | Line | Lines


class Axis(Table, frozen=True):
    values: Words
    unnamed: Annotated[Word | None, doc("The value that variants' names leave out")] = None


class Setting(Table, frozen=True):
    type: Literal["bool", "int", "string", "list"]
    default: Value
    help: Line
    choices: Lines = ()


class Selection(Table, frozen=True):
    """What to build of a recipe. A list that is left out means all of them."""

    variants: Words = ()
    splits: Words = ()
    runs: Words = ()
    include: Annotated[tuple[Inside, ...], doc("Files with more settings and layers")] = ()
    set: dict[Word, Value] = field(default_factory=dict)


class Output(Selection, frozen=True):
    target: TargetName = "arch"
    name: Annotated[Word | None, doc("The pkgbase or source package, if it differs")] = None
    machine: Machine = "x86_64"
    version: Annotated[Line | None, doc("Until the first bump writes the lock")] = None


class Upstream(Table, frozen=True):
    git: Annotated[Url | None, doc("Where releases are tagged")] = None
    tag: Annotated[Line, doc("A release's tag")] = "v{version}"
    known: Annotated[Line, doc('Releases that the layers are written for, like "<2.22"')] = ""


class RecipeFile(Table, frozen=True):
    format: Literal[1] = 1
    name: Annotated[Word | None, doc("Makes this a whole recipe, not additions to one")] = None
    default: Annotated[bool, doc("`bump` moves its Arch outputs when none is named")] = False
    after: Annotated[Words, doc("Recipes that come first when built together")] = ()
    official: Annotated[Words, doc("Names in Arch's repositories, which the AUR refuses")] = ()
    upstream: Upstream | None = None

    maintainers: Lines | None = None
    contributors: Lines | None = None
    without: Annotated[Words, doc("Variants or components to leave out")] = ()
    keep: Annotated[tuple[Inside, ...], doc("More files for .gitignore to allow")] = ()
    set: Annotated[dict[Word, Value], doc("Values for settings")] = field(default_factory=dict)

    axis: dict[Word, Axis] = field(default_factory=dict)
    splits: Annotated[Words, doc("The packages that a variant is cut into")] = ()
    runs: Annotated[Words, doc("Parts of a build that may need separate trees")] = ()
    output: dict[Word, Output] = field(default_factory=dict)
    component: Annotated[Selection | None, doc("What another recipe's output builds")] = None
    setting: dict[Word, Setting] = field(default_factory=dict)
    layer: tuple[Layer, ...] = ()
