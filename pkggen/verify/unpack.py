"""Unpacking packages that anyone may have made.

pacman would run a package's hooks and its ldconfig, and let a member out of the root, so it is not
asked to. The place of every member is settled before the first is written. The links are made last,
so nothing is written through one. Owners, set-ID bits, capabilities and devices never reach the
disk: the checks read modes from the Root's entries.
"""

import os
import posixpath
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pkggen.errors import PkggenError
from pkggen.sources.faults import BadContent
from pkggen.sources.libarchive import Header, Reader
from pkggen.verify.package import PackageFile
from pkggen.verify.root import MAX_LINKS, Entry, Root

_MAX_DEPTH = 200  # Python could not delete a much deeper tree.
_FOLDER = stat.S_IFDIR | 0o755


class CannotUnpack(PkggenError):
    def __init__(self, package: PackageFile, reason: object) -> None:
        super().__init__(f"{package.path.name} cannot be unpacked: {reason}")


@dataclass
class _Places:
    """Where the members go, by their paths as a user would have them."""

    entries: dict[str, Entry] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    # By package: the path for each number of a member that is a file.
    files: dict[PackageFile, dict[int, str]] = field(default_factory=dict)
    hard_links: dict[str, str] = field(default_factory=dict)


def unpack(packages: Sequence[PackageFile], folder: Path) -> Root:
    """Raises CannotUnpack. For a member that has no safe place, it has then written nothing."""
    places = _Places()
    for package in packages:
        try:
            _place_package(package, places)
        except BadContent as fault:
            raise CannotUnpack(package, fault) from None
    root = Root(folder, dict(sorted(places.entries.items())), dict(sorted(places.links.items())))
    package = packages[0]
    try:
        _make_folders(root)
        for package in packages:
            _write_files(package, places.files[package], root)
        _make_links(root, places.hard_links)
    except BadContent as fault:
        raise CannotUnpack(package, fault) from None
    except OSError as error:
        raise PkggenError(
            f"cannot unpack {package.path.name} in {folder}: {error.strerror}",
            "TMPDIR names another place for the scratch root",
        ) from error
    return root


def _place_package(package: PackageFile, places: _Places) -> None:
    places.files[package] = {}
    for number, member in enumerate(package.members):
        _refuse_escape(member.name)
        if package.is_metadata(member.name):
            continue
        if stat.S_ISDIR(member.mode):
            _place_folder(package, member, places)
        else:
            _place_file(package, number, member, places)


def _place_folder(package: PackageFile, member: Header, places: _Places) -> None:
    path = _follow(member.name, member.name, places.links)
    _add_folder(package, path, places)
    if path != "/" and places.entries[path].package == package.name:
        places.entries[path] = Entry(package.name, member.mode, 0)


def _place_file(package: PackageFile, number: int, member: Header, places: _Places) -> None:
    path = _path_of(member.name, places.links)
    if taken := places.entries.get(path):
        if taken.package == package.name:
            raise BadContent(f"it has {path} twice")
        raise BadContent(f"{path} is in both {taken.package} and {package.name}")
    _add_folder(package, posixpath.dirname(path), places)
    if member.kind == "hardlink":
        _place_hard_link(package, path, member, places)
        return
    places.entries[path] = Entry(package.name, member.mode, member.size)
    if member.kind == "symlink":
        places.links[path] = member.target
    elif member.kind == "file":
        places.files[package][number] = path


def _place_hard_link(package: PackageFile, path: str, member: Header, places: _Places) -> None:
    _refuse_escape(member.target)
    original = _path_of(member.target, places.links)
    entry = places.entries.get(original)
    if entry is None or entry.package != package.name or stat.S_ISDIR(entry.mode):
        raise BadContent(f"{path} is a hard link to {member.target}, which is no file of its own")
    places.entries[path] = entry
    if original in places.links:
        places.links[path] = places.links[original]
    elif stat.S_ISREG(entry.mode):
        places.hard_links[path] = original


def _add_folder(package: PackageFile, path: str, places: _Places) -> None:
    """With the folders above it, which an archive need not list."""
    if path.count("/") > _MAX_DEPTH:
        raise BadContent(f"its folders nest deeper than the limit of {_MAX_DEPTH}")
    while path != "/" and path not in places.entries:
        places.entries[path] = Entry(package.name, _FOLDER, 0)
        path = posixpath.dirname(path)
    if path != "/" and not stat.S_ISDIR(places.entries[path].mode):
        owner = places.entries[path].package
        raise BadContent(f"{path} is a file in {owner}, and a folder in {package.name}")


def _refuse_escape(name: str) -> None:
    if name.startswith("/") or ".." in name.split("/"):
        raise BadContent(f"its member {name} may land outside the root")


def _path_of(name: str, links: Mapping[str, str]) -> str:
    folder, last = posixpath.split(posixpath.normpath(name))
    if last in ("", "."):
        raise BadContent(f'its member "{name}" has no name of its own')
    return posixpath.join(_follow(name, folder, links), last)


def _follow(name: str, folder: str, links: Mapping[str, str]) -> str:
    """Where a folder really is. dpkg too follows the links that earlier members have made."""
    done, left = "/", folder.split("/")
    followed: list[str] = []
    while left:
        part = left.pop(0)
        if part == ".." and done == "/":
            raise _below_link(name, followed[-1])
        step = posixpath.normpath(posixpath.join(done, part))
        if step not in links:
            done = step
            continue
        followed.append(step)
        if links[step].startswith("/") or len(followed) > MAX_LINKS:
            raise _below_link(name, step)
        left = links[step].split("/") + left
    return done


def _below_link(name: str, link: str) -> BadContent:
    return BadContent(f"its member {name} may land outside the root, through the link {link}")


def _make_folders(root: Root) -> None:
    # Whatever the umask, since the programs may run as another user.
    folders = [path for path, entry in root.entries.items() if stat.S_ISDIR(entry.mode)]
    for path in ("/", *folders):
        root.at(path).mkdir()
        root.at(path).chmod(0o755)


def _write_files(package: PackageFile, paths: Mapping[int, str], root: Root) -> None:
    with package.open(package.path) as reader:
        for number, member in enumerate(reader.headers()):
            if number in paths:
                _write(reader, member, root.at(paths[number]))


def _write(reader: Reader, member: Header, place: Path) -> None:
    with place.open("xb") as stream:
        stream.writelines(reader.chunks())
    place.chmod(0o755 if member.is_executable else 0o644)
    os.utime(place, (member.mtime, member.mtime))  # Python's compiled files depend on it.


def _make_links(root: Root, hard_links: Mapping[str, str]) -> None:
    for path, original in hard_links.items():
        root.at(path).hardlink_to(root.at(original))
    for path, target in root.links.items():
        root.at(path).symlink_to(target)
