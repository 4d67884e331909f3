"""Checks on installed files: that they are there, and point nowhere but at each other."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from pkggen.build.elf import read_dynamic
from pkggen.build.verify.installed import Installed
from pkggen.build.verify.result import Result, judged

_OF_THE_SYSTEM = re.compile(r"/(usr|opt|lib|lib64|bin)(/(?!src/)|$)")
_MAX_LINKS = 40


def check_files(installed: Installed) -> Iterator[Result]:
    paths = sorted(installed.root.rglob("*"))
    yield judged(installed.subject, "expected files", _missing_files(installed))
    if any(package.verify.libraries for package in installed.packages):
        yield judged(installed.subject, "SONAMEs and their links", _bad_libraries(installed))
    yield judged(installed.subject, "no dangling link", _dangling(installed.root, paths))
    yield judged(installed.subject, "no build path", _build_paths(installed, paths))


def _missing_files(installed: Installed) -> Iterator[str]:
    def placed(pattern: str) -> str:
        in_libdir = pattern.startswith("lib/")
        return f"{installed.libdir}/{pattern[4:]}" if in_libdir else f"usr/{pattern}"

    for package in installed.packages:
        keys = package.verify
        for pattern in (*map(placed, keys.files), installed.licence.format(name=package.name)):
            if not any(installed.root.glob(pattern)):
                yield f"/{pattern} is missing"
        for pattern in map(placed, keys.absent):
            for path in installed.root.glob(pattern):
                yield f"{_shown(installed.root, path)} should not be there"


def _bad_libraries(installed: Installed) -> Iterator[str]:
    folder = installed.root / installed.libdir
    libraries = {
        name: package.verify.soversion
        for package in installed.packages
        for name in package.verify.libraries
    }
    sonames = {name: f"{name}.so.{end}" if end else None for name, end in libraries.items()}
    for name, expected in sonames.items():
        real = _followed(installed.root, folder / f"{name}.so")
        if real is None or (dynamic := read_dynamic(real)) is None:
            yield f"/{installed.libdir}/{name}.so does not lead to a library"
            continue
        # One library may stand in for another: then it has that one's file name and SONAME.
        expected_here = sonames.get(real.name.partition(".so")[0], expected)
        if dynamic.soname is None or expected_here not in (None, dynamic.soname):
            yield f"{real.name} has the SONAME {dynamic.soname}, not {expected_here or 'its own'}"
        elif not (folder / f"{name}.so").is_symlink() and dynamic.soname != f"{name}.so":
            yield f"{name}.so is a copy, not a link"
        else:
            for link in dict.fromkeys(filter(None, (dynamic.soname, expected))):
                if _followed(installed.root, folder / link) != real:
                    yield f"/{installed.libdir}/{link} does not lead to {real.name}"


def _dangling(root: Path, paths: list[Path]) -> Iterator[str]:
    for path in paths:
        if path.is_symlink() and _followed(root, path) is None:
            yield f"{_shown(root, path)} points to {path.readlink()}, which is not there"


def _followed(root: Path, path: Path) -> Path | None:
    """Where links lead when `root` is /. What this machine has outside it does not count."""
    for _ in range(_MAX_LINKS):
        if not path.is_symlink():
            return path if path.exists() and path.is_relative_to(root) else None
        target = os.path.normpath(Path(_shown(root, path.parent), path.readlink()))
        path = root / target.lstrip("/")
    return None


def _build_paths(installed: Installed, paths: list[Path]) -> Iterator[str]:
    root = installed.root
    for path in (path for path in paths if path.is_file() and not path.is_symlink()):
        if path.suffix == ".pc":
            text = re.sub(r"(?m)^(#|URL:|Description:).*", "", path.read_text(errors="replace"))
            found = re.findall(r"(?:^|[\s=,]|-[IL])(/[^\s,]*)", text)
            bad = [place for place in found if not _OF_THE_SYSTEM.match(place)]
        elif dynamic := read_dynamic(path):
            # A wheel's own files keep relative leftovers of its build; they stay inside it.
            strict = path.parent == root / installed.libdir
            bad = [place for place in dynamic.search_path if not _searchable(place, path, strict)]
        else:
            continue
        yield from (f"{_shown(root, path)} names {place or 'the current folder'}" for place in bad)


def _searchable(place: str, file: Path, strict: bool) -> bool:
    if origin := re.match(r"\$(ORIGIN|\{ORIGIN\})", place):
        return not strict or Path(f"{file.parent}{place[origin.end() :]}").is_dir()
    return bool(_OF_THE_SYSTEM.match(place))


def _shown(root: Path, path: Path) -> str:
    return str(Path("/", path.relative_to(root)))
