"""A Plan's values, each with where it came from and what it holds for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pkggen.recipe.merge import Scope
from pkggen.recipe.plan import Plan

# The other keys belong to a run.
_OF_A_PACKAGE = {
    *("package", "description", "features", "homepage", "license", "epoch", "needs", "depends"),
    *("optdepends", "provides", "conflicts", "replaces", "skip", "steps.install"),
}


@dataclass(frozen=True)
class Explained:
    key: str
    value: object
    origin: str
    only: tuple[str, ...]  # the packages or runs that it holds for, unless it is all of them


def explain(plan: Plan) -> list[Explained]:
    packages = {package.name: package.scope for package in plan.packages}
    runs = {
        f"{variant.name} {run.name}".strip(): run.scope
        for variant in plan.variants
        for run in variant.runs
    }
    rows = [row for row in _rows(packages) if row.key in _OF_A_PACKAGE]
    rows += [row for row in _rows(runs) if row.key not in _OF_A_PACKAGE]
    return sorted(rows, key=lambda row: row.key)


def _rows(scopes: Mapping[str, Scope]) -> Iterator[Explained]:
    holders: dict[tuple[str, str, str], tuple[object, dict[str, None]]] = {}
    for name, scope in scopes.items():
        for key, entries in scope.entries.items():
            for entry in entries:
                when = f' when "{entry.origin.when}"' if entry.origin.when else ""
                identity = (key, repr(entry.value), f"{entry.origin}{when}")
                holders.setdefault(identity, (entry.value, {}))[1][name] = None
    for (key, _, origin), (value, names) in holders.items():
        yield Explained(key, value, origin, tuple(names) if len(names) < len(scopes) else ())
