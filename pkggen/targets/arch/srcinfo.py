"""The .SRCINFO, byte for byte as `makepkg --printsrcinfo` prints it."""

import re
from collections.abc import Iterable

from pkggen.targets.arch.metadata import RELATIONS, Base, Pkg, source_entry, source_sum


def srcinfo(base: Base) -> str:
    return "\n".join([_base(base), *(_package(base, pkg) for pkg in base.packages)])


def _base(base: Base) -> str:
    fields = [
        ("pkgdesc", base.texts["pkgdesc"]),
        ("pkgver", base.pkgver),
        ("pkgrel", base.pkgrel),
        ("epoch", str(base.epoch or "")),
        ("url", base.texts["url"]),
        ("arch", base.arch),
        ("license", base.texts["license"]),
    ]
    for key, groups in base.build_relations.items():
        fields += [(key, name) for names in groups.values() for name in names]
    fields += [(key, name) for key in RELATIONS for name in base.relations[key]]
    fields += [("noextract", name) for name in base.noextract]
    fields += [("options", option) for option in base.options]
    fields += [("source", source_entry(source)) for source in base.sources]
    fields += [("sha512sums", source_sum(source)) for source in base.sources]
    return _section(f"pkgbase = {base.pkgbase}", fields)


def _package(base: Base, pkg: Pkg) -> str:
    changed = [key for key in RELATIONS if pkg.relations[key]]
    relations = [(key, name) for key in changed for name in base.all_of(pkg, key)]
    return _section(f"pkgname = {pkg.name}", [*pkg.overrides.items(), *relations])


def _section(head: str, fields: Iterable[tuple[str, str]]) -> str:
    lines = (f"\t{key} = {re.sub(' +', ' ', value).strip(' ')}" for key, value in fields if value)
    return "\n".join([head, *lines, ""])
