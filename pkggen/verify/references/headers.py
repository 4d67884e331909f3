"""The project's own headers that its installed headers include, under no condition."""

import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname, normpath

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import Reference
from pkggen.verify.root import Root

_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".h++")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*([<"])([\w./+-]+)[>"]')
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(\w+)(.*)")
# The C library and the kernel have these folders, to which a package may add.
_SHARED = ("sys", "linux", "asm", "bits", "net", "netinet", "arpa", "gnu", "rpc", "rpcsvc", "scsi")
_STANDARD = re.compile(
    r"(assert|complex|ctype|errno|fcntl|fenv|float|inttypes|limits|locale|math|pthread|setjmp"
    r"|signal|std\w+|strings?|time|unistd|wchar|Python)\.h"
)


def read(root: Root, layout: Layout) -> Iterator[Reference]:
    top = f"{layout.prefix}/include"
    headers = [p for p in root.files if p.startswith(f"{top}/") and p.endswith(_ENDINGS)]
    if not headers:
        return
    by_name: dict[str, list[str]] = {}
    for path in root.entries:
        by_name.setdefault(basename(path), []).append(path)
    # As the flags of a library's users are not known, a header counts wherever it lies.
    is_there: dict[str, bool] = {}
    for path in headers:
        text, missing = root.text(path), set()
        for bracket, name in _INCLUDE.findall(text):
            if name not in is_there:
                is_there[name] = _is_somewhere(name, by_name, root)
            if not is_there[name] and _is_the_projects(path, bracket, name, root, top):
                missing.add(name)
        if not missing:
            continue
        for name in _unconditional(text):
            if name in missing:
                places = tuple(normpath(f"{folder}/{name}") for folder in _above(path, top))
                stem = name.partition("/")[0].partition(".")[0]
                yield Reference(
                    path,
                    f"includes {name}",
                    places,
                    "module",
                    stem,
                    is_vital=False,
                    ending=f"/{name}",
                )


def _is_somewhere(name: str, by_name: Mapping[str, list[str]], root: Root) -> bool:
    ending = "/" + re.sub(r"^(\.\.?/)+", "", normpath(name))
    paths = by_name.get(basename(name), ())
    if any(path.endswith(ending) for path in paths):
        return True
    # A link to a folder gives its files a second path.
    folder = ending.split("/")[1]
    return bool(paths) and any(link in root.links for link in by_name.get(folder, ()))


def _is_the_projects(path: str, bracket: str, name: str, root: Root, top: str) -> bool:
    first, slash, _ = name.partition("/")
    if first in _SHARED or _STANDARD.fullmatch(name):
        return False
    if slash and not first.startswith("."):
        return any(f"{folder}/{first}" in root.entries for folder in _above(path, top))
    is_named_alike = re.split(r"[_.-]", name)[0] == re.split(r"[_.-]", basename(path))[0]
    return "." in name and (bracket == '"' or is_named_alike)


def _above(path: str, top: str) -> Iterator[str]:
    while path != top:
        path = dirname(path)
        yield path


def _unconditional(text: str) -> Iterator[str]:
    """The names that it includes outside any #if but its guard."""
    directives = _DIRECTIVE.findall(_COMMENT.sub("", text))
    words = [word for word, _ in directives if word != "pragma"]
    depth = -1 if words[:2] in (["ifndef", "define"], ["if", "define"]) else 0
    for word, rest in directives:
        if word.startswith("if"):
            depth += 1
        elif word == "endif":
            depth -= 1
        elif depth <= 0 and (found := _INCLUDE.match(f"#{word}{rest}")):
            yield found[2]
