"""What a check is given: one run of one variant."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product

from pkggen.checks.readers.packages import Repositories
from pkggen.errors import nearest
from pkggen.plan.actions import Export, Step
from pkggen.plan.check import Check
from pkggen.plan.origin import Origin
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Run, Variant
from pkggen.targets.traits import Traits, traits_of

_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


@dataclass(frozen=True)
class Case:
    plan: Plan
    variant: Variant
    run: Run
    repositories: Repositories
    python: str = ""  # the version that is about to build, if that is known

    @property
    def keys(self) -> Check:
        return self.run.check

    @property
    def traits(self) -> Traits:
        return traits_of(self.plan.target)

    @property
    def env(self) -> dict[str, Export]:
        return {export.name: export for export in self.run.exports}

    @property
    def steps(self) -> tuple[Step, ...]:
        installs = (step for package in self.variant.packages for step in package.install)
        return (*self.variant.helpers, *self.run.steps, *installs)

    @property
    def steps_before_bazel(self) -> list[Step]:
        return [step for step in self.run.steps if step.phase not in ("build", "check")]

    @property
    def makedepends(self) -> tuple[Relation, ...]:
        """All that is installed for the build."""
        return (*self.variant.makedepends, *self.traits.more_makedepends(self.plan))

    def steps_name(self, text: str) -> bool:
        """Whether a step mentions the text, and so may make or change what it stands for."""
        return any(text in code(step.text) for step in self.steps)

    def with_indirect(self, relations: Iterable[Relation]) -> set[str]:
        """Their names, and those of the packages that they are known to bring along."""
        names = {name for relation in relations for name in relation.names}
        names |= {brought for name in names for brought in self.keys.brings.get(name, ())}
        if self.traits.goes_to_aur and self.repositories.are_at_hand:
            return self.repositories.brought_by(names)
        return names

    def add(self, key: str, value: str, split: str = "") -> str:
        if self.plan.is_read:
            return f"add {value} to {key}"
        where = f', in a layer with when = "{split}"' if split else ""
        return f"add {key} = [{quoted(value)}]{where}"

    def drop(self, origin: Origin, key: str, value: str) -> str:
        """How to be rid of an entry, which depends on whose file has it."""
        if not origin.layer:
            return "remove it"
        if not origin.is_bundled:
            return "remove it from that layer"
        return (
            f'drop it in a layer of your own: when = ">={self.plan.version.numbers}", '
            f"remove.{key} = [{quoted(value)}]"
        )


def has_any(names: Iterable[str], globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for name, glob in product(names, globs))


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def did_you_mean(word: str, known: set[str], otherwise: str, cutoff: float = 0.7) -> str:
    match = nearest(word, known, cutoff)
    return f'did you mean "{match}"? If not, {otherwise}' if match else otherwise


def code(text: str) -> str:
    """A script without its comment lines."""
    return _COMMENT.sub("", text)
