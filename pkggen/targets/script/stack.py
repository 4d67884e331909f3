"""The recipes that a script builds: their order, and what a script cannot do with them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pkggen.bash import writing
from pkggen.errors import PkggenError
from pkggen.plan.actions import Step
from pkggen.plan.output import Plan
from pkggen.plan.source import Checkout, Source
from pkggen.plan.variant import Extra, Variant
from pkggen.targets.script.keys import OutputKeys

# By checkout: a folder to read in place of the one that the recipe names.
Folders = Mapping[Checkout, str]

_BAZEL_SOURCE = "SOURCE_BAZEL"
_WORK_FOLDERS = ("downloads", "logs", "venv")
_OWN_VARIABLES = ("FLAGS", "TREES")


@dataclass(frozen=True)
class Recipe:
    """The output's own recipe, or one of its components."""

    plan: Plan
    variant: Variant
    after: tuple[str, ...]  # those of the stack that it needs
    is_first: bool

    @property
    def name(self) -> str:
        return self.plan.recipe

    @property
    def function(self) -> str:
        return f"_build_{writing.identifier(self.name)}"

    @property
    def keys(self) -> OutputKeys:
        return self.plan.table(OutputKeys)

    @property
    def sources(self) -> list[Source]:
        """Its own, whether or not it has components."""
        return [*self.plan.inputs, *(patch.source for patch in self.plan.patches)]

    @property
    def checkouts(self) -> list[Checkout]:
        return [source for source in self.sources if isinstance(source, Checkout)]

    @property
    def bootstrap(self) -> Extra | None:
        """Bazel's own source, if the script is to compile it."""
        if self.keys.bazel != "bootstrap":
            return None
        return next((e for e in self.variant.extras if e.variable == _BAZEL_SOURCE), None)

    @property
    def marker(self) -> str | None:
        """The file that makes the starting folder its source. A source of the user's own stays."""
        return self.keys.checkout_marker if self.plan.source.url else None

    @property
    def preflight(self) -> list[Step]:
        steps = {step.file: step for step in self.plan.steps}
        return [steps[file] for file in self.keys.preflight if file in steps]

    @property
    def has_preflight(self) -> bool:
        """Whether a part of it could fail late, and can be tried before anything is compiled."""
        if self.preflight:
            return True
        # An unpack step may need what earlier recipes built, and the patches may need that step.
        if self.is_first or any(step.phase == "unpack" for step in self.plan.steps):
            return False
        return bool(self.bootstrap) or any(run.patches or run.edits for run in self.plan.runs)

    def expects(self, checkout: Checkout) -> tuple[str, ...]:
        """The files that the checkout must have."""
        return self.keys.expects if checkout is self.plan.source else ()


def stack(plan: Plan) -> list[Recipe]:
    """Each recipe after those that it needs, and otherwise in the order written."""
    waiting = [plan, *plan.components]
    names = [each.recipe for each in waiting]
    recipes: list[Recipe] = []
    while waiting:
        left = {each.recipe for each in waiting}
        ready = next((each for each in waiting if left.isdisjoint(each.after)), None)
        if ready is None:
            raise PkggenError(
                f"{plan.output}: `after` goes in a circle among {', '.join(sorted(left))}",
                "take one of them out of the other's `after`",
            )
        waiting = [each for each in waiting if each is not ready]
        after = tuple(name for name in ready.after if name in names)
        recipes.append(Recipe(ready, _only_variant(ready, plan.output), after, not recipes))
    for error in _name_faults(plan, recipes):
        raise error
    for recipe in recipes:
        for error in _key_faults(recipe):
            raise error
    return recipes


def _only_variant(plan: Plan, output: str) -> Variant:
    variant, *others = plan.variants
    if others:
        raise PkggenError(
            f"{output}: {plan.recipe} has several variants, whose wheels would collide",
            f'choose one, like: variants = ["{variant.name}"]',
        )
    return variant


def _name_faults(plan: Plan, recipes: Sequence[Recipe]) -> Iterator[PkggenError]:
    origin = plan.origins.of("components")
    owners: dict[str, Recipe] = {}
    for recipe in recipes:
        other = owners.setdefault(recipe.function, recipe)
        if other.name != recipe.name:
            yield PkggenError(
                f"{origin}: {other.name} and {recipe.name} would share "
                f"the function {recipe.function}",
                "rename one of the recipes, so that they differ in a letter or a digit",
            )
        elif other is not recipe:
            yield PkggenError(
                f"{origin}: {recipe.name} would be built twice",
                "take it out of components, or give it a name of its own",
            )
        if recipe.name in _WORK_FOLDERS:
            yield PkggenError(
                f"{plan.output}: the script needs the name {recipe.name} for a folder of its own",
                "rename the recipe",
            )


def _key_faults(recipe: Recipe) -> Iterator[PkggenError]:
    plan, keys = recipe.plan, recipe.keys
    for export in (export for run in plan.runs for export in run.exports):
        if export.name in _OWN_VARIABLES:
            yield PkggenError(
                f"{export.origin}, env: the script cannot pass on {export.name}",
                "use another name",
            )
    for file in set(keys.preflight) - {step.file for step in recipe.preflight}:
        yield PkggenError(
            f"{plan.origins.of('script.preflight')}, script.preflight: "
            f"{file} is no step of {recipe.name}",
            f'name it in a layer too: steps.helpers = ["{file}"]',
        )
    has_version = re.match(r"\d+\.\d", recipe.variant.bazel_version)
    if keys.bazel == "bootstrap" and not (recipe.bootstrap and has_version):
        yield PkggenError(
            f"{plan.origins.of('script.bazel')}, script.bazel: there is no Bazel to bootstrap",
            'set bazel.version, and add: sources = [{ name = "bazel", url = "...", strip = 0 }]',
        )
    changes = any(run.patches or run.edits for run in plan.runs)
    if keys.in_place and (changes or not isinstance(plan.source, Checkout)):
        yield PkggenError(
            f"{plan.origins.of('script.in_place')}, script.in_place: "
            f"{recipe.name} needs a checkout, and no patch or edit that would change it",
            "drop the patches and edits, or build from a source of its own",
        )
