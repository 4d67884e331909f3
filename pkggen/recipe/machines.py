"""An output for several machines has one set of files, so only some keys may differ."""

from collections.abc import Iterator, Mapping, Sequence

from pkggen.errors import PkggenError
from pkggen.plan.output import Machine
from pkggen.plan.targets import TARGETS, keys_of
from pkggen.recipe.merge import Entry, Scope
from pkggen.recipe.scopes import VariantScopes
from pkggen.schema import Level


def refuse_differences(target: str, by_machine: Mapping[Machine, Sequence[VariantScopes]]) -> None:
    (first, ours), *others = by_machine.items()
    for machine, theirs in others:
        for our, their in zip(ours, theirs, strict=True):
            for key, entries in _differences(target, our, their):
                origins = " and ".join(dict.fromkeys(str(entry.origin) for entry in entries))
                raise PkggenError(
                    f"{origins}: {first} and {machine} differ in {key}, "
                    f"and the {target} target has one for all machines",
                    "take the machine out of that layer's `when`, or give it an output of its own",
                )


def _differences(
    target: str, our: VariantScopes, their: VariantScopes
) -> Iterator[tuple[str, list[Entry]]]:
    if our.packages.keys() != their.packages.keys():
        yield "skip", _entries("skip", our.whole, their.whole)
    if our.runs.keys() != their.runs.keys():
        yield "separate_runs", _entries("separate_runs", our.whole, their.whole)
    for level in Level:
        for scopes in zip(our.at(level), their.at(level), strict=True):
            for key in _fixed_keys(target, scopes, level):
                mine, other = (scope.entries.get(key, ()) for scope in scopes)
                if [entry.value for entry in mine] != [entry.value for entry in other]:
                    yield key, [e for e in (*mine, *other) if (e in mine) != (e in other)]


def _entries(key: str, *scopes: Scope) -> list[Entry]:
    return [entry for scope in scopes for entry in scope.entries.get(key, ())]


def _fixed_keys(target: str, scopes: Sequence[Scope], level: Level) -> Iterator[str]:
    """Every key that the target has not declared free to differ."""
    free = keys_of(target).by_machine
    for key in sorted(
        {key for scope in scopes for key in scope.levels if scope.levels[key] is level}
    ):
        table = key.partition(".")[0]
        is_anothers = table in TARGETS and table != target
        if not (is_anothers or any(f"{key}.".startswith(f"{name}.") for name in free)):
            yield key
