"""An output's values, each with where it came from and what it holds for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pkggen.recipe.job import Job
from pkggen.recipe.keys.layer import Layer
from pkggen.recipe.merge import Scope
from pkggen.schema import Level

LAYER_KEYS = Layer.__struct_fields__


@dataclass(frozen=True)
class Explained:
    key: str
    value: object
    origin: str
    only: tuple[str, ...]  # the packages, runs or variants that it holds for, unless it is all


def explain(job: Job) -> list[Explained]:
    variants = [job.layering.scopes(name) for name in job.variants()]
    wholes = {variant.name: variant.whole for variant in variants}
    runs = {
        f"{variant.name} {covers[0]}" if len(variant.runs) > 1 else variant.name: scope
        for variant in variants
        for covers, scope in variant.runs.items()
    }
    packages = {
        scope.keys.package or job.output.name or job.name: scope
        for variant in variants
        for scope in variant.packages.values()
    }
    holders = {
        Level.OUTPUT: wholes,
        Level.VARIANT: wholes,
        Level.RUN: runs,
        Level.PACKAGE: packages,
    }
    rows = (row for level, scopes in holders.items() for row in _rows(level, scopes))
    return sorted(rows, key=lambda row: row.key)


def _rows(level: Level, scopes: Mapping[str, Scope]) -> Iterator[Explained]:
    holders: dict[tuple[str, str, str, int], tuple[object, list[str]]] = {}
    for name, scope in scopes.items():
        for key in (key for key in scope.entries if scope.levels[key] is level):
            entries = scope.entries[key]
            for place, entry in enumerate(entries):
                when = f' when "{entry.origin.when}"' if entry.origin.when else ""
                # An argument may stand twice, and is then shown twice.
                repeats = entries[:place].count(entry)
                identity = (key, repr(entry.value), f"{entry.origin}{when}", repeats)
                holders.setdefault(identity, (entry.value, []))[1].append(name)
    for (key, _, origin, _), (value, names) in holders.items():
        yield Explained(key, value, origin, tuple(names) if len(names) < len(scopes) else ())
