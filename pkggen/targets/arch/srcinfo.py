"""The values of templates/arch/SRCINFO.j2."""

import re
from pathlib import Path

from pkggen.targets.arch.metadata import Base, source_entry, source_sum
from pkggen.targets.templating import render_template

# In makepkg's order.
_BY_MACHINE = (
    *("source", "provides", "conflicts", "depends", "replaces", "optdepends"),
    *("makedepends", "checkdepends", "sha512sums"),
)


def srcinfo(base: Base, templates: Path | None = None) -> str:
    lists = {
        key: [name for names in groups.values() for name in names]
        for key, groups in base.build_relations.items()
    }
    for suffix, sources in base.sources_by_suffix.items():
        lists[f"source{suffix}"] = [source_entry(source) for source in sources]
        lists[f"sha512sums{suffix}"] = [source_sum(source) for source in sources]
    values = {
        "base": base,
        **lists,
        "lists": {**lists, **base.relations},
        "machine_keys": [f"{key}_{name}" for name in base.machine_sources for key in _BY_MACHINE],
        "squeeze": _squeeze,
    }
    return render_template("arch/SRCINFO.j2", values, templates)


def _squeeze(value: object) -> str:
    """makepkg prints a run of spaces as one."""
    return re.sub(" +", " ", str(value)).strip(" ")
