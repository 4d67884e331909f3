"""The modules that a wheel's commands import."""

import re
from collections.abc import Iterator

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import SITE_PACKAGES, Root

_SECTION = re.compile(r"(?ms)^\[(?:console|gui)_scripts\]\s*$(.*?)(?=^\[|\Z)")
_ENTRY = re.compile(r"(?m)^\s*([^\s=#]+)\s*=\s*([\w.]+)[^[\n]*$")


def read(root: Root, layout: Layout) -> Iterator[Reference]:
    for path in root.files:
        site = SITE_PACKAGES.match(path) if path.endswith("-info/entry_points.txt") else None
        if not site or path.count("/", site.end()) != 2:
            continue
        distribution = path[site.end() + 1 :].partition("-")[0].lower()
        for command, module in _ENTRY.findall("\n".join(_SECTION.findall(root.text(path)))):
            script, stem = f"{layout.prefix}/bin/{command}", f"{site[0]}/{module.replace('.', '/')}"
            # A command that the packager has left out harms nobody.
            if script not in root.entries or any(p.startswith(f"{stem}.") for p in root.of_any_elf):
                continue
            top = module.partition(".")[0]
            is_own = f"{site[0]}/{top}" in root.entries or top.lower() == distribution
            places = (stem, f"{stem}.py", f"{stem}.pyc")
            yield Reference(script, f"imports {module}", places, "module", top, is_own=is_own)
