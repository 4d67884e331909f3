"""The keys at the top of a recipe.toml or pkggen.toml."""

from typing import TYPE_CHECKING, Annotated, Literal, get_args

from msgspec import field

from pkggen.plan.output import Machine, Upstream
from pkggen.plan.settings import Setting, Value
from pkggen.plan.targets import TARGETS
from pkggen.recipe.keys.layer import Layer
from pkggen.schema import Inside, Line, Lines, Word, Words, doc
from pkggen.tomlfile import Table

FORMAT = 1

if TYPE_CHECKING:
    TargetName = str
else:
    TargetName = Literal[TARGETS]


class Axis(Table, frozen=True):
    values: Annotated[Words, doc("Each variant has one of them")]
    unnamed: Annotated[Word | None, doc("The value that variants' names leave out")] = None


class Selection(Table, frozen=True):
    """What to build of a recipe. A list that is left out means all of them."""

    variants: Annotated[Words, doc("Those to build; by default, all")] = ()
    splits: Annotated[Words, doc("Those to package; by default, all")] = ()
    runs: Annotated[Words, doc("Those to build; by default, all")] = ()
    include: Annotated[tuple[Inside, ...], doc("Files with more settings and layers")] = ()
    set: Annotated[dict[Word, Value], doc("Values for settings")] = field(default_factory=dict)


class Output(Selection, frozen=True):
    target: Annotated[TargetName, doc("The packaging system")] = TARGETS[0]
    name: Annotated[Word | None, doc("The pkgbase or source package, if it differs")] = None
    machine: Annotated[
        Machine | tuple[Machine, ...], doc("What it is built for; Arch and Debian take a list")
    ] = "x86_64"
    version: Annotated[Line | None, doc("Until the first bump writes the lock")] = None

    @property
    def machines(self) -> tuple[Machine, ...]:
        listed = (self.machine,) if isinstance(self.machine, str) else self.machine
        return tuple(machine for machine in get_args(Machine) if machine in listed)


class RecipeFile(Table, frozen=True):
    format: Annotated[Literal[1], doc("The format of this file")] = 1
    name: Annotated[Word | None, doc("Makes this a whole recipe, not additions to one")] = None
    default: Annotated[bool, doc("`bump` moves its Arch outputs when none is named")] = False
    after: Annotated[Words, doc("Recipes that come first when built together")] = ()
    official: Annotated[Words, doc("Names in Arch's repositories, which the AUR refuses")] = ()
    upstream: Annotated[Upstream | None, doc("Where releases come from")] = None

    maintainers: Annotated[
        Lines | None, doc('Like "A Name <address>"; the last file that has them wins')
    ] = None
    contributors: Annotated[Lines | None, doc("The same, for earlier maintainers")] = None
    packaging_license: Annotated[
        Literal["0BSD"] | None, doc("Of the PKGBUILD and the files beside it, as Arch asks")
    ] = None
    without: Annotated[Words, doc("Variants or components to leave out")] = ()
    keep: Annotated[
        tuple[Inside, ...], doc("More files that belong in the package's repository")
    ] = ()
    set: Annotated[dict[Word, Value], doc("Values for settings; --set wins over them")] = field(
        default_factory=dict
    )

    axis: Annotated[dict[Word, Axis], doc("The choices that make variants")] = field(
        default_factory=dict
    )
    splits: Annotated[Words, doc("The packages that a variant is cut into")] = ()
    runs: Annotated[Words, doc("Parts of a build that may need separate trees")] = ()
    output: Annotated[
        dict[Word, Output], doc("Each becomes one PKGBUILD, source package, formula or script")
    ] = field(default_factory=dict)
    component: Annotated[
        Selection | None, doc("What another recipe's output builds of this one")
    ] = None
    setting: Annotated[dict[Word, Setting], doc("The choices that the recipe offers")] = field(
        default_factory=dict
    )
    layer: Annotated[tuple[Layer, ...], doc("Values, each group with its condition")] = ()
