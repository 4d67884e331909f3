"""The values of templates/arch/SRCINFO.j2."""

import re
from pathlib import Path

from pkggen.targets.arch.metadata import Base, source_entry, source_sum
from pkggen.targets.templating import render_template


def srcinfo(base: Base, templates: Path | None = None) -> str:
    values = {
        "base": base,
        **{
            key: [name for names in groups.values() for name in names]
            for key, groups in base.build_relations.items()
        },
        "source": [source_entry(source) for source in base.sources],
        "sha512sums": [source_sum(source) for source in base.sources],
        "squeeze": _squeeze,
    }
    return render_template("arch/SRCINFO.j2", values, templates)


def _squeeze(value: object) -> str:
    """makepkg prints a run of spaces as one."""
    return re.sub(" +", " ", str(value)).strip(" ")
