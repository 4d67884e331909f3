"""The recipes that a script builds: their order, and what a script cannot do with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import Source
from pkggen.recipe.merge import Scope
from pkggen.shell import bash
from pkggen.targets.script.keys import Script

BAZEL_SOURCE = "SOURCE_BAZEL"

_WORK_FOLDERS = ("downloads", "logs", "venv")

_OWN_VARIABLES = {"FLAGS", "TREES"}


@dataclass(frozen=True)
class Part:
    """The output's own recipe, or one of its components."""

    plan: Plan
    after: tuple[str, ...]  # those of the stack that it needs

    @property
    def name(self) -> str:
        return self.plan.recipe

    @property
    def function(self) -> str:
        return f"_build_{bash.identifier(self.name)}"

    @property
    def scope(self) -> Scope:
        return self.plan.variants[0].scope

    @property
    def keys(self) -> Script:
        return self.scope.keys.script

    @property
    def sources(self) -> list[Source]:
        """Its own, whether or not it has components."""
        plan = self.plan
        return [*plan.inputs, *(patch.source for patch in plan.variants[0].patches)]

    @property
    def runs_bazel(self) -> bool:
        return any(run.scope.keys.bazel.targets for run in self.plan.variants[0].runs)


def stack(plan: Plan) -> list[Part]:
    """Each recipe after those that it needs, and otherwise in the order written."""
    waiting = [plan, *plan.components]
    names = [each.recipe for each in waiting]
    parts: list[Part] = []
    while waiting:
        left = {each.recipe for each in waiting}
        ready = next((each for each in waiting if left.isdisjoint(each.after)), None)
        if ready is None:
            raise PkggenError(
                f"{plan.output}: `after` goes in a circle among {', '.join(sorted(left))}",
                "take one of them out of the other's `after`",
            )
        waiting = [each for each in waiting if each is not ready]
        parts.append(Part(ready, tuple(name for name in ready.after if name in names)))
    for error in _faults(plan, parts):
        raise error
    return parts


def _faults(plan: Plan, parts: Sequence[Part]) -> Iterator[PkggenError]:
    seen = set()
    for part in parts:
        if part.function in seen:
            yield PkggenError(
                f"{plan.scope.origin('components')}: {part.name} would be built twice",
                "take it out of components, or give it a name of its own",
            )
        seen.add(part.function)
        if part.name in _WORK_FOLDERS:
            yield PkggenError(
                f"{plan.output}: the script needs the name {part.name} for a folder of its own",
                "rename the recipe",
            )
        if len(part.plan.variants) > 1:
            yield PkggenError(
                f"{plan.output}: {part.name} has several variants, whose wheels would collide",
                f'choose one, like: variants = ["{part.plan.variants[0].name}"]',
            )
        yield from _key_faults(part)


def _key_faults(part: Part) -> Iterator[PkggenError]:
    scope, keys = part.scope, part.keys
    for name in sorted(_OWN_VARIABLES & scope.keys.env.keys()):
        yield PkggenError(
            f"{scope.origin(f'env.{name}')}, env: the script cannot pass on {name}",
            "use another name",
        )
    if keys.bazel == "bootstrap" and not (
        BAZEL_SOURCE in part.plan.extras and re.match(r"\d+\.\d", scope.keys.bazel.version)
    ):
        yield PkggenError(
            f"{scope.origin('script.bazel')}, script.bazel: there is no Bazel to bootstrap",
            'set bazel.version, and add: sources = [{ name = "bazel", url = "...", strip = 0 }]',
        )
    changes = any(run.patches or run.edits for run in part.plan.variants[0].runs)
    if keys.in_place and (changes or part.plan.source.kind != "checkout"):
        yield PkggenError(
            f"{scope.origin('script.in_place')}, script.in_place: "
            f"{part.name} needs a checkout, and no patch or edit that would change it",
            "drop the patches and edits, or build from a source of its own",
        )
