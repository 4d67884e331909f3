"""pkg-config's files: the modules that they require, and their folders and libraries."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, normpath

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root

_OF_THE_COMPILER = (
    *("c", "m", "dl", "rt", "pthread", "util", "resolv", "anl"),
    *("stdc++", "atomic", "gomp", "gcc", "gcc_s", "quadmath", "gfortran"),
)
_MAX_VALUE = 8192  # Variables that double each other would fill the memory.
# Any other folder is one of the build, and the check of those names it.
_OF_THE_SYSTEM = ("/usr/", "/opt/", "/lib")


def read(root: Root, layout: Layout) -> Iterator[Reference]:
    searched = [f"{folder}/pkgconfig" for folder in (layout.libdir, *layout.libdirs, "/usr/share")]
    for path in root.files:
        if path.endswith(".pc") and dirname(path) in searched:
            fields = _fields(path, root.text(path))
            yield from _modules(path, fields, searched)
            yield from _flags(path, fields, layout)


def _fields(path: str, text: str) -> dict[str, str]:
    variables = {"pcfiledir": dirname(path), "pc_sysrootdir": ""}
    fields: dict[str, str] = {}
    for name, sign, value in re.findall(r"(?m)^([\w.]+)[ \t]*([=:])([^#\n]*)", text):
        value = re.sub(r"\$\{(\w+)\}", lambda found: variables.get(found[1], "$"), value.strip())
        (variables if sign == "=" else fields)[name] = value[:_MAX_VALUE]
    return fields


def _modules(path: str, fields: dict[str, str], searched: list[str]) -> Iterator[Reference]:
    # Even for --cflags alone, pkg-config wants the private ones too.
    for key in ("Requires", "Requires.private"):
        names = re.sub(r"[<>=!]+\s*[^\s,]+", "", fields.get(key, "")).replace(",", " ").split()
        for name in names:
            if "$" not in name:
                places = tuple(f"{folder}/{name}.pc" for folder in searched)
                is_vital = key == "Requires"
                yield Reference(path, f"requires {name}", places, "module", name, is_vital=is_vital)


def _flags(path: str, fields: dict[str, str], layout: Layout) -> Iterator[Reference]:
    words = f"{fields.get('Cflags', '')} {fields.get('Libs', '')}".replace('"', "").split()
    if any("$" in word for word in words):
        return
    folders = {w: normpath(w[2:]).replace("//", "/") for w in words if w.startswith(("-I/", "-L/"))}
    for folder in folders.values():
        is_always_there = folder in ("/usr/include", *layout.libdirs)
        if folder.startswith(_OF_THE_SYSTEM) and not is_always_there:
            # A compiler passes over a folder that is not there, but CMake and Meson do not.
            yield Reference(path, f"names {folder}", (folder,), is_own=True, is_vital=False)
    libdirs = [folder for word, folder in folders.items() if word.startswith("-L")]
    module = basename(path).removesuffix(".pc").removeprefix("lib").lower()
    for name in (word[2:] for word in words if re.fullmatch(r"-l[\w.+-]+", word)):
        if name not in _OF_THE_COMPILER:
            files = (f"lib{name}.so", f"lib{name}.a")
            places = tuple(f"{f}/{file}" for f in (*libdirs, *layout.libdirs) for file in files)
            is_own = name.lower() == module
            yield Reference(path, f"links with -l{name}", places, "module", name, is_own=is_own)
