"""From an archive's members to the files and links that unpacking it would leave."""

import posixpath
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from pkggen.checks.tree import MAX_MEMBERS
from pkggen.sources.archive import Member
from pkggen.sources.faults import BadContent
from pkggen.sources.network import MIB

MAX_NAMES = 24 * MIB
_MAX_NAME = 4096

_T = TypeVar("_T")


@dataclass(frozen=True)
class Listing:
    files: Mapping[str, Member]  # Each path has the member that holds its content.
    links: Mapping[str, str]  # A link may point anywhere, since a Tree follows none out of itself.
    folders: list[str]


def listing_of(members: Iterable[Member], strip: int | None) -> Listing:
    """If `strip` is None, `top_depth` says how many leading folders to drop."""
    inodes: list[Member] = []
    numbers: dict[str, int] = {}  # Hard links share their place in `inodes`.
    links: dict[str, str] = {}
    folders: dict[str, None] = {}
    for member in _limited(members):
        header, name = member.header, _inside(member.header.name)
        if header.kind == "symlink":
            numbers.pop(name, None)
            links[name] = header.target
        elif header.kind == "file":
            links.pop(name, None)
            numbers[name] = len(inodes)
            inodes.append(member)
        elif header.kind == "hardlink" and (first := _inside(header.target)) in numbers:
            numbers[name] = numbers[first]
            if member.size:  # cpio puts the content with the last of the links.
                inodes[numbers[first]] = member
        elif stat.S_ISDIR(header.mode):
            folders[name] = None
    files = {name: inodes[number] for name, number in numbers.items()}
    if strip is None:
        strip = top_depth([*files, *links])
    below_the_top = [name for name in _stripped(folders, strip) if name != "."]
    return Listing(_stripped(files, strip), _stripped(links, strip), below_the_top)


def top_depth(names: Iterable[str]) -> int:
    """How many leading folders to drop: a ./, and then the top folder if there is just one."""
    # macOS adds a ._NAME for each member: beside it in a tar, and under __MACOSX in a zip.
    names = [name for name in names if "/._" not in f"/{name}"]
    depth = 1 if all(name.startswith("./") for name in names) else 0
    tops = {name.removeprefix("./").partition("/")[:2] for name in names}
    if len(tops) == 1 and tops.pop()[1] == "/":
        depth += 1
    return depth


def _limited(members: Iterable[Member]) -> Iterator[Member]:
    length = 0
    for count, member in enumerate(members, 1):
        lengths = len(member.header.name), len(member.header.target)
        if max(lengths) > _MAX_NAME:
            raise BadContent(f"a member's name is over the limit of {_MAX_NAME} bytes")
        length += sum(lengths)
        if count > MAX_MEMBERS or length > MAX_NAMES:
            limits = f"{MAX_MEMBERS:,} members, or {MAX_NAMES // MIB} MiB of their names"
            raise BadContent(f"it has more than the limit of {limits}")
        yield member


def _inside(name: str) -> str:
    if name.startswith("/") or ".." in name.split("/"):
        raise BadContent(f"the member {name!r} points outside the tree")
    # For tar's --strip-components, a leading ./ is a folder.
    if name.startswith("./"):
        return f"./{posixpath.normpath(name)}"
    return posixpath.normpath(name)


def _stripped(named: Mapping[str, _T], strip: int) -> dict[str, _T]:
    return {
        name.split("/", strip)[-1].removeprefix("./"): value
        for name, value in named.items()
        if name.count("/") >= strip
    }
