"""How a recipe's `env` meets pip, and the variables that debian/steps sets itself."""

from collections.abc import Iterable, Sequence

from pkggen.plan.actions import Export
from pkggen.plan.variant import Variant


def pip_exports(variants: Sequence[Variant]) -> list[Export]:
    """A venv serves every run of these variants, so it gets what the variants agree on."""
    first, *others = ({e.name: e for run in v.runs for e in run.exports} for v in variants)
    return [
        export
        for name, export in first.items()
        if all(name in other and other[name].value == export.value for other in others)
    ]


def save_tunables(exports: Iterable[Export]) -> list[str]:
    """The script's own CC or JOBS would otherwise pass for the choice of whoever builds."""
    return [f"_given_{name}=${name}" for name in _tunables(exports)]


def restore_tunables(exports: Iterable[Export]) -> list[str]:
    return [f"{name}=$_given_{name}" for name in _tunables(exports)]


def _tunables(exports: Iterable[Export]) -> list[str]:
    return list(dict.fromkeys(export.name for export in exports if export.is_tunable))
