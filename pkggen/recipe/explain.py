"""An output's values, each with where it came from and what it holds for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from pkggen.recipe.job import Job
from pkggen.recipe.keys.layer import Layer
from pkggen.recipe.keys.rules import rule_of
from pkggen.recipe.merge import Entry, Scope
from pkggen.schema import Level

LAYER_KEYS = Layer.__struct_fields__


@dataclass(frozen=True)
class Explained:
    key: str
    value: object
    origin: str
    only: tuple[str, ...] = ()  # the packages, runs or variants that it is for, unless it is all
    machines: tuple[str, ...] = ()  # likewise
    overrode: tuple["Explained", ...] = ()  # the latest first
    removed_by: str = ""


def explain(job: Job) -> list[Explained]:
    machines: dict[str, tuple[Explained, list[str]]] = {}
    for machine in job.output.machines:
        for identity, row in _numbered(_on_one_machine(job.on(machine))):
            machines.setdefault(identity, (row, []))[1].append(machine)
    rows = [
        row if len(names) == len(job.output.machines) else replace(row, machines=tuple(names))
        for row, names in machines.values()
    ]
    return sorted(rows, key=lambda row: row.key)


def _on_one_machine(job: Job) -> Iterator[Explained]:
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
    return (row for level, scopes in holders.items() for row in _rows(level, scopes))


def _rows(level: Level, scopes: Mapping[str, Scope]) -> Iterator[Explained]:
    holders: dict[str, tuple[Explained, list[str]]] = {}
    for name, scope in scopes.items():
        for identity, row in _numbered(_of_scope(level, scope)):
            holders.setdefault(identity, (row, []))[1].append(name)
    for row, names in holders.values():
        yield replace(row, only=tuple(names)) if len(names) < len(scopes) else row


def _numbered(rows: Iterable[Explained]) -> Iterator[tuple[str, Explained]]:
    """An argument may stand twice, and is then shown twice."""
    seen: Counter[str] = Counter()
    for row in rows:
        seen[repr(row)] += 1
        yield f"{row!r} {seen[repr(row)]}", row


def _of_scope(level: Level, scope: Scope) -> Iterator[Explained]:
    replaced: dict[str, list[Explained]] = {}
    for loss in (loss for loss in scope.losses if rule_of(loss.key).level is level):
        key = ".".join(loss.key)
        if loss.is_removed:
            yield replace(_row(key, loss.entry), removed_by=str(loss.to))
        else:
            replaced.setdefault(key, []).insert(0, _row(key, loss.entry))
    for key in (key for key in scope.entries if scope.levels[key] is level):
        for entry in scope.entries[key]:
            yield replace(_row(key, entry), overrode=tuple(replaced.get(key, ())))


def _row(key: str, entry: Entry) -> Explained:
    when = f' when "{entry.origin.when}"' if entry.origin.when else ""
    return Explained(key, entry.value, f"{entry.origin}{when}")
