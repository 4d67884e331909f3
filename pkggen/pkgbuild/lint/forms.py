"""The form that makepkg wants of a name, a version or an entry.

Each function gives what is wrong, as the end of a sentence about the text, or else nothing.
"""

import os
import re
from pathlib import Path

from pkggen.targets.arch.lint import is_entry


def of_a_name(name: str) -> str:
    if not name:
        return "has no name"
    if name[0] in "-.":
        return f'starts with "{name[0]}"'
    if others := re.sub(r"[A-Za-z0-9+_.@-]", "", name):
        return f'has "{others}" in a name, which takes only letters, digits and @._+-'
    return ""


def of_pkgver(version: str) -> str:
    if not version:
        return "has no version"
    if not version.isascii() or re.search(r"[\s/:-]", version):
        return "has a hyphen, a colon, a slash, a space or something not ASCII in the version"
    return ""


def of_pkgrel(release: str) -> str:
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", release):
        return ""
    return "has a release that is not like 1 or 1.1"


def of_epoch(epoch: str) -> str:
    return "" if re.fullmatch("[0-9]*", epoch) else "has an epoch that is not a whole number"


def of_a_full_version(version: str) -> str:
    epoch, release = "", "1"
    if ":" in version:
        epoch, _, version = version.partition(":")
    if "-" in version[1:]:
        version, _, release = version.rpartition("-")
    return of_epoch(epoch) or of_pkgrel(release) or of_pkgver(version)


def of_a_relation(entry: str) -> str:
    name, *version = re.split(r"[<>]=?|=", entry, maxsplit=1)
    return of_a_name(name) or (of_a_full_version(version[0]) if version else "")


def of_a_dependency(entry: str) -> str:
    """Here alone the version may be left out after its sign, for makepkg to find a library's."""
    return of_a_relation(re.sub(r"^([^<>=]*)([<>]=?|=)$", r"\1", entry))


def of_an_optional_dependency(entry: str) -> str:
    return of_a_relation(re.split(r":\s", entry)[0])


def of_a_provision(entry: str) -> str:
    if re.search("[<>]", entry):
        return "has < or >, though a package provides just one version"
    name, sign, version = entry.rpartition("=")
    return (of_a_name(name) or of_a_full_version(version)) if sign else of_a_name(entry)


def of_a_machine(name: str) -> str:
    return "has more than letters, digits and _" if re.search(r"\W", name) else ""


def of_a_backup(path: str) -> str:
    return "starts with a slash" if path.startswith("/") else ""


def of_an_option(option: str) -> str:
    is_known = is_entry("options", option) or option.removeprefix("!") in _added_options()
    return "" if is_known else "is no option of makepkg's"


def _added_options() -> set[str]:
    """A distribution or a package may add some, by a file in makepkg's library."""
    library = Path(os.environ.get("MAKEPKG_LIBRARY") or "/usr/share/makepkg")
    files = (*library.glob("tidy/*.sh"), *library.glob("buildenv/*.sh"))
    texts = "\n".join(file.read_text(errors="replace") for file in files)
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"_options\+=\((.*)\)", texts))))


def of_xdata(entry: str) -> str:
    key = entry.partition("=")[0]
    return "has no key, or one that makepkg reserves" if key in ("", "pkgtype") else ""
