"""What a check is given: one run of one variant."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.errors import nearest
from pkggen.plan.check import Check
from pkggen.plan.output import Plan, Run, Step, Variant
from pkggen.recipe.document import Origin
from pkggen.recipe.merge import Entry, Scope

_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


@dataclass(frozen=True)
class Case:
    plan: Plan
    variant: Variant
    run: Run

    @property
    def keys(self) -> Check:
        return self.run.scope.keys.check

    def entries(self, key: str) -> tuple[Entry, ...]:
        return self.run.scope.entries.get(key, ())

    @property
    def env(self) -> dict[str, Entry]:
        held = self.run.scope.entries.items()
        return {key[4:]: entries[0] for key, entries in held if key.startswith("env.")}

    @property
    def steps(self) -> tuple[Step, ...]:
        run = self.run
        installs = (step for package in self.variant.packages for step in package.install)
        return (*self.variant.helpers, *run.prepare, *run.configure, *run.build, *installs)

    def drop(self, origin: Origin, key: str, value: str) -> str:
        """How to be rid of an entry, which depends on whose file has it."""
        if not origin.is_bundled:
            return "remove it from that layer"
        return (
            f'drop it in a layer of your own: when = ">={self.plan.version.numbers}", '
            f"remove.{key} = [{quoted(value)}]"
        )


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def did_you_mean(word: str, known: set[str], otherwise: str, cutoff: float = 0.7) -> str:
    match = nearest(word, known, cutoff)
    return f'did you mean "{match}"? If not, {otherwise}' if match else otherwise


def code(text: str) -> str:
    """A script without its comment lines."""
    return _COMMENT.sub("", text)


def entries_like(scope: Scope, pattern: str) -> Iterator[tuple[str, Entry]]:
    """The text under each key whose last part matches, in the targets' own tables too."""
    for key, entries in scope.entries.items():
        if re.fullmatch(pattern, key.rpartition(".")[2]) and not key.startswith(("env.", "check.")):
            yield from ((key, entry) for entry in entries if isinstance(entry.value, str))


def package_names(relation: str) -> list[str]:
    """The names in a relation, like "a>=1", "a: why" or "a (>= 1) | b"."""
    return re.findall(r"(?:^|\|)\s*([\w@.+-]+)", relation.partition(": ")[0])
