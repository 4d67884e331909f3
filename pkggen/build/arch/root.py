"""A clean root of devtools': where it is, and what its pacman would install for a build."""

import os
import platform
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from pkggen.build import user
from pkggen.build.process import output_of, run_tool
from pkggen.errors import PkggenError
from pkggen.plan.relation import Relation

_DEVTOOLS = Path("/usr/share/devtools")
_ROOTS = Path("/var/lib/archbuild")  # where `pkgctl build` keeps its own
_MARK = ".arch-chroot"
# No PKGBUILD names these, and all that it compiles depends on them.
_TOOLCHAIN = ("binutils", "gcc", "glibc")


def require_root(name: str, faults: Sequence[str], given: Path | None) -> Path:
    """The folder named root, or one error with the package's `faults` and the machine's."""
    machine = platform.machine()
    folder = given or _ROOTS / f"extra-{machine}"
    is_itself = folder.name == "root" and not (folder / "root" / _MARK).exists()
    root = folder if is_itself else folder / "root"
    lacking = list(faults)
    programs = ("makechrootpkg", "arch-nspawn", "pacman", "sudo")
    if missing := [name for name in programs if not shutil.which(name)]:
        lacking.append(f"install {', '.join(missing)}: on Arch, pacman -S devtools sudo")
    if user.drops_root():
        # Nor will nobody do: the root has a user with that id, whom its sudo would ask a password.
        lacking.append("run pkggen as an ordinary user who may use sudo: makepkg refuses root")
    if (folder / _MARK).exists() and not is_itself:
        lacking.append(f"makechrootpkg takes only a root whose folder is named root, not {folder}")
    elif folder.is_file() or (root.exists() and not (root / _MARK).exists()):
        lacking.append(f"{folder} is not a root that mkarchroot made; give another PATH")
    elif not root.exists():
        make = ["mkarchroot", "-C", f"{_DEVTOOLS}/pacman.conf.d/extra.conf"]
        make += ["-M", f"{_DEVTOOLS}/makepkg.conf.d/{machine}.conf", str(root), "base-devel"]
        lacking.append(f"there is no {root}; this makes it:")
        lacking.append(f"  sudo mkdir -p {shlex.quote(str(root.parent))} && {shlex.join(make)}")
    if lacking:
        raise PkggenError(f"{name} cannot be built in a clean root yet", "\n".join(lacking))
    return root


def dependency_versions(wanted: Sequence[str], root: Path, given: Sequence[Path]) -> dict[str, str]:
    """By name, what the build will have. A dependency that it cannot have is an error."""
    installed = _versions(_pacman(root, "--query"))
    names = (*_TOOLCHAIN, *(Relation.parse(entry).name for entry in wanted))
    versions = {name: installed[name] for name in names if name in installed}
    passed = set()
    for package in given:
        name, version = _name_and_version(package)
        versions[name] = version
        passed |= {name, *(Relation.parse(e).name for e in fields(package, ".PKGINFO", "provides"))}
    unmet = _pacman(root, "--deptest", "--", *wanted).split() if wanted else []
    needed = [entry for entry in unmet if Relation.parse(entry).name not in passed]
    return versions | (_offered(root, needed) if needed else {})


def fields(package: Path, file: str, key: str) -> Iterator[str]:
    """The values of a key in a package's .PKGINFO or .BUILDINFO."""
    for line in output_of(["bsdtar", "-xOqf", package, file]).splitlines():
        if line.startswith(f"{key} = "):
            yield line.partition(" = ")[2]


def _name_and_version(package: Path) -> tuple[str, str]:
    found = [*fields(package, ".PKGINFO", "pkgname"), *fields(package, ".PKGINFO", "pkgver")]
    if len(found) != 2:
        raise PkggenError(f"--install: {package} is not a pacman package", "give a .pkg.tar.zst")
    return found[0], found[1]


def _offered(root: Path, entries: Sequence[str]) -> dict[str, str]:
    # Given once, --nodeps ignores only versions, and pacman lists the indirect dependencies too.
    said = _pacman(root, "--sync", "--nodeps", "--nodeps", "--print-format=%n %v", "--", *entries)
    if absent := re.findall(r"^error: target not found: (.+)", said, re.MULTILINE):
        raise PkggenError(
            f"no repository of the root has these dependencies: {' '.join(absent)}",
            "if one is in the AUR, build it, and pass its package with --install FILE",
        )
    return _versions(said)


def _pacman(root: Path, *args: str) -> str:
    """What it prints of the root's databases. These questions need no rights, and no network."""
    places = ["--config", f"{root}/etc/pacman.conf", "--dbpath", f"{root}/var/lib/pacman"]
    done = run_tool(["pacman", *places, "--noconfirm", *args], env=os.environ | {"LC_ALL": "C"})
    errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    if others := [line for line in errors if "target not found" not in line]:
        raise PkggenError(f"pacman cannot read the root {root}", "\n".join(others))
    return "\n".join([done.stdout, *errors])


def _versions(listing: str) -> dict[str, str]:
    return dict(re.findall(r"^(\S+) (\S+)$", listing, re.MULTILINE))
