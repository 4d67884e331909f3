"""Reading dpkg's database of installed packages."""

import subprocess
from collections.abc import Callable

from pkggen.sources.catalogue import Catalogue, Listed

# A line of fields for each package. dpkg-query starts each line of the files with a space.
_FIELDS = ("Package", "Version", "db:Status-Status", "Architecture", "Provides")
_FORMAT = (
    "".join(f"${{{field}}}\t" for field in _FIELDS)
    + "${Pre-Depends},${Depends}\n${db-fsys:Files}\n"
)


def catalogue(architecture: str, keep: Callable[[str], bool]) -> Catalogue | None:
    """None where dpkg does not manage the machine. `keep` chooses among the files."""
    try:
        argv = ["dpkg-query", "--show", f"--showformat={_FORMAT}"]
        lines = subprocess.run(argv, capture_output=True, text=True, errors="replace").stdout
    except OSError:
        return None
    packages: list[Listed] = []
    files: list[str] = []
    for line in filter(None, lines.split("\n")):
        if line.startswith(" "):
            if keep(line[1:]):
                files.append(line[1:])
            continue
        name, version, status, own, provides, depends = line.split("\t")
        files = []
        if status == "installed" and own in (architecture, "all"):
            relations = {"provides": _entries(provides), "depends": _entries(depends)}
            packages.append(
                Listed(name=name, version=version, files=files, is_installed=True, **relations)
            )
    return Catalogue(packages) if packages else None


def _entries(field: str) -> list[str]:
    return [entry.strip() for entry in field.split(",") if entry.strip()]
