"""Building a hand-written PKGBUILD with makepkg, in a copy of its folder."""

import hashlib
import platform
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pkggen.bash.values import STARTDIR, is_known, shown
from pkggen.build import user
from pkggen.build.arch import host
from pkggen.build.arch.chroot import tools_of, updated_root
from pkggen.build.arch.config import UNTIDIED
from pkggen.build.arch.folder import debug_packages, packages_in
from pkggen.build.arch.pacman import is_arch
from pkggen.build.arch.root import require_root
from pkggen.build.process import run_builder
from pkggen.build.request import Built, Chroot, Request
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.pkgbuild.downloads import as_makepkg_left_it, verified, why_not_fetched
from pkggen.pkgbuild.handwritten import Entry, Handwritten
from pkggen.pkgbuild.sums import wrong_sums
from pkggen.sources.cache import Fetched
from pkggen.sources.checksums import file_pin
from pkggen.sources.gather import place

_IS_NO_INPUT = re.compile(r"\.git|\.SRCINFO|\.pkggen.*|dist|src|pkg|.*\.(log|pkg\.tar.*)")


def build(file: Handwritten, request: Request) -> Built:
    """Each build starts from fresh sources, as a user's does."""
    folder, packages = request.work / "makepkg", request.work / "packages"
    if request.chroot:
        root = require_root(file.name, list(_faults(file)), request.chroot.root)
    else:
        _require_a_fit_host(file, request)
    for each in (folder, packages):
        remove(each)
        user.make_folder(each)
    entries = list(file.entries_of(file.on(platform.machine())))
    _lay_out(file, entries, request, folder)
    flags = ["--nocolor", *_flags(file, entries)]
    if request.chroot:
        built = _in_a_root(file, root, request, request.chroot, flags)
    else:
        built = _on_the_host(file, request, flags)
    debug = debug_packages(file.name, file.info.all("pkgname"), packages)
    made = [path for path in packages_in(packages) if path not in debug]
    others = [path for path in sorted(packages.iterdir()) if path not in made]
    return replace(built, packages=tuple(made), others=tuple(others))


def checksum(file: Handwritten) -> str:
    """Of all in the folder that the build reads, by which `publish` knows what was built."""
    files = [
        (name, file_pin(path).sha256, path.stat().st_mode & 0o100)
        for name, path in _inputs(file).items()
    ]
    return hashlib.sha256(repr(sorted(files)).encode()).hexdigest()


def _inputs(file: Handwritten) -> dict[str, Path]:
    """The files that it names; or all in its folder, if it may read some that it does not name."""
    named = file.own_files()
    words = (word for call in file.pkgbuild.calls for word in call.words)
    if file.pkgbuild.is_complete and not any(STARTDIR in word for word in words):
        return named
    tops = (path for path in file.folder.iterdir() if not _IS_NO_INPUT.fullmatch(path.name))
    paths = (path for top in tops if not top.is_symlink() for path in (top, *top.rglob("*")))
    plain = (path for path in paths if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(file.folder)): path for path in plain} | named


def _faults(file: Handwritten) -> Iterator[str]:
    arch = file.declared.all("arch")
    if is_known(*arch) and not {"any", platform.machine()}.intersection(arch):
        yield f"the packages are for {', '.join(arch)}, and this is {platform.machine()}"
    for call in file.pkgbuild.calls:
        match call.argv:
            case ["source" | ".", word, *_] if not call.phase and _leads_out(word):
                yield f"{call.origin} reads {shown(word)}, and only its own folder is copied"


def _leads_out(path: str) -> bool:
    return path.removeprefix(f"{STARTDIR}/").startswith("../")


def _dependencies(file: Handwritten) -> list[str]:
    info, machine = file.declared, platform.machine()
    keys = ("depends", "makedepends", "checkdepends")
    return sorted({e for key in keys for e in info.all(key, machine=machine) if is_known(e)})


def _require_a_fit_host(file: Handwritten, request: Request) -> None:
    packages = _dependencies(file) if is_arch() else None
    lacking = [*_faults(file), *host.to_install([], packages, request.work)]
    if lacking:
        raise PkggenError(f"this machine cannot build {file.name} yet", "\n".join(lacking))
    host.say_what_is_unlike_arch()


def _lay_out(file: Handwritten, entries: list[Entry], request: Request, folder: Path) -> None:
    for entry in entries:
        if request.network.offline and (why := why_not_fetched(entry.source)):
            raise PkggenError(
                f"offline, and makepkg would download {shown(entry.source.name)}: {why}",
                "run again without --offline",
            )
    found = verified([_at_hand(entry, file) for entry in entries], request.network)
    downloads = {source: got for source, got in found.items() if source.url}
    place(downloads, folder)
    placed = {source.name for source in downloads}
    for name, path in _inputs(file).items():
        if name.partition("/")[0] not in placed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / name)
    user.hand_over(folder)


def _at_hand(entry: Entry, file: Handwritten) -> Entry:
    """An earlier download is taken only if the sums show it to be the same."""
    source, sums = as_makepkg_left_it(entry.source, file.folder), entry.listed.sums
    if not (source.url and source.path and sums):
        return entry
    got = Fetched(source.path, file_pin(source.path))
    is_stale = any(wrong_sums(source, got, sums))
    return entry if is_stale else replace(entry, source=replace(source, pin=got.pin))


def _flags(file: Handwritten, entries: list[Entry]) -> list[str]:
    """makepkg verifies for itself if it may have to fetch something."""
    is_listed_whole = file.pkgbuild.is_complete and not any(
        why_not_fetched(entry.source) for entry in (*file.entries, *entries)
    )
    if not is_listed_whole:
        return []
    sources = [entry.source for entry in entries]
    return ["--holdver", *host.integrity_flags(sources, host.makepkg_version())]


def _on_the_host(file: Handwritten, request: Request, flags: list[str]) -> Built:
    folder = request.work / "makepkg"
    env = host.configured(user.environment(request.work), request)
    env |= dict.fromkeys(("BUILDDIR", "SRCDEST", "LOGDEST"), str(folder))
    env["PKGDEST"] = str(request.work / "packages")
    if not is_arch():
        env["PYTHONPATH"] = str(host.arch_layout(request.work / "python"))
        flags = [*flags, "--nodeps"]
    program = shutil.which("makepkg", path=env["PATH"]) or "makepkg"
    run_builder([program, "--force", "--noconfirm", *flags], folder, env, request, file.name)
    return Built(tools={"makepkg": host.makepkg_version()}, untidied=Path(env["HOME"], UNTIDIED))


def _in_a_root(
    file: Handwritten, root: Path, request: Request, chroot: Chroot, flags: list[str]
) -> Built:
    clean = updated_root(root, _dependencies(file), request, chroot)
    clean.make_home({}, uses_bazel=False)
    packages = request.work / "packages"
    clean.run(file.name, file.name, request.work / "makepkg", packages, flags)
    return Built(tools=tools_of(packages_in(packages)), root=root, untidied=clean.home / UNTIDIED)
