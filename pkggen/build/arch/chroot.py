"""Building the published PKGBUILD in a clean root, with devtools' makechrootpkg."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pkggen.build import analysis, bazel, user
from pkggen.build.arch import folder as makepkg
from pkggen.build.arch.host import checksum_flags, makepkg_version, plan_faults
from pkggen.build.chroot import kept_home, tunables
from pkggen.build.process import Launch, output_of, run_builder
from pkggen.build.request import Built, Chroot, Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.sources.catalogue import Catalogue
from pkggen.sources.pacman import NoPyalpm, catalogue
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.output import render

_DEVTOOLS = Path("/usr/share/devtools")
_ROOTS = Path("/var/lib/archbuild")  # where `pkgctl build` keeps its own
_COPY = "pkggen"  # of the root, beside it; each build starts it anew
_HOME = Path("/build")  # in the root; it is makepkg's BUILDDIR too
_LAUNCH = Launch(as_caller=True, on_terminal=True, patience=30)


def build_in_root(plan: Plan, request: Request, chroot: Chroot) -> Built:
    root = _root(plan, chroot)
    wanted = _dependencies(plan)
    offered = _offered(root)
    if offered:
        _require_dependencies(wanted, offered, root, chroot.packages)
    if plan.bazel is None:
        versions = (package.version for package in offered.named("bazel")) if offered else ()
        request = replace(request, bazel_releases=bazel.releases_in(versions))
    say(f"note: makechrootpkg needs root's rights for {root}, and gets them through sudo")
    published = render(plan)
    folder = user.make_folder(request.work / "makepkg")
    makepkg.lay_out_sources(plan, request, folder)
    home = _home(plan, request, wanted)
    remove(request.work / "packages")
    packages = user.make_folder(request.work / "packages")
    env = os.environ | {"PKGDEST": str(packages), "LANGUAGE": "en"}
    env |= dict.fromkeys(("SRCDEST", "SRCPKGDEST", "LOGDEST"), str(folder))
    env |= {"NPROC": str(request.jobs)}
    argv = _command(plan, request, chroot, root, home)

    def run(*flags: str) -> None:
        remove(home / plan.name)
        _ask_for_sudo()
        run_builder([*argv, *flags], folder, env, request, plan.output, launch=_LAUNCH)

    if analysis.is_wanted(plan, request):
        makepkg.write_files(plan, render(analysis.up_to_analysis(plan)), folder)
        run(*makepkg.ANALYSIS_FLAGS)
    if request.analyze:
        return Built()
    makepkg.write_files(plan, published, folder)
    run()
    remove(home / plan.name / "pkg")
    debug = makepkg.debug_packages(plan, packages)
    made = tuple(path for path in makepkg.packages_in(packages) if path not in debug)
    src = home / plan.name / "src"
    wheels = {v.name: tuple(makepkg.wheels_of(v.name, src)) for v in plan.variants}
    return Built(made, tuple(debug), wheels, _tools(made), root)


def _root(plan: Plan, chroot: Chroot) -> Path:
    """The folder that holds root/, or one error with all that is missing."""
    machine = platform.machine()
    root = chroot.root or _ROOTS / f"extra-{machine}"
    if (root / ".arch-chroot").exists() and root.name == "root":
        root = root.parent
    lacking = plan_faults(plan)
    if missing := [name for name in ("makechrootpkg", "sudo") if not shutil.which(name)]:
        lacking.append(f"install {' and '.join(missing)}: on Arch, pacman -S devtools sudo")
    if user.drops_root():
        lacking.append("run pkggen as an ordinary user who may use sudo: makepkg refuses root")
    if not (root / "root/.arch-chroot").exists():
        make = ["mkarchroot", "-C", f"{_DEVTOOLS}/pacman.conf.d/extra.conf"]
        make += ["-M", f"{_DEVTOOLS}/makepkg.conf.d/{machine}.conf", f"{root}/root", "base-devel"]
        lacking.append(f"{root} holds no root; this makes one:")
        lacking.append(f"  sudo mkdir -p {shlex.quote(str(root))} && {shlex.join(make)}")
    if lacking:
        raise PkggenError(f"{plan.output} cannot be built in a clean root yet", "\n".join(lacking))
    return root


def _dependencies(plan: Plan) -> list[str]:
    """The names of all that makepkg installs before it builds."""
    base = metadata(plan)
    groups = (group for kind in base.build_relations.values() for group in kind.values())
    entries = (entry for group in (base.relations["depends"], *groups) for entry in group)
    return sorted({Relation.parse(entry).name for entry in entries})


def _offered(root: Path) -> Catalogue | None:
    try:
        return catalogue(root / "root/var/lib/pacman", keep=lambda _path: False)
    except NoPyalpm:
        say("note: without pyalpm, only pacman can tell whether the root has every dependency")
        return None


def _require_dependencies(
    wanted: Sequence[str], offered: Catalogue, root: Path, given: Sequence[Path]
) -> None:
    passed = {name for package in given for name in _names_of(package)}
    if absent := [name for name in wanted if name not in passed and not offered.named(name)]:
        update = shlex.join(["arch-nspawn", str(root / "root"), "pacman", "-Syu"])
        raise PkggenError(
            f"no repository of the root has these dependencies: {' '.join(absent)}",
            "if one is in the AUR, build it, and pass its package with --install FILE\n"
            f"if the root is only out of date, run: {update}",
        )


def _names_of(package: Path) -> set[str]:
    entries = [*_fields(package, ".PKGINFO", "pkgname"), *_fields(package, ".PKGINFO", "provides")]
    if not entries:
        raise PkggenError(f"--install: {package} is no package of pacman's", "give a .pkg.tar.zst")
    return {Relation.parse(entry).name for entry in entries}


def _fields(package: Path, file: str, key: str) -> Iterator[str]:
    for line in output_of(["bsdtar", "-xOqf", package, file]).splitlines():
        if line.startswith(f"{key} = "):
            yield line.partition(" = ")[2]


def _tools(packages: Sequence[Path]) -> dict[str, str]:
    """The root's own, as makepkg recorded them."""
    installed = (entry for p in packages[:1] for entry in _fields(p, ".BUILDINFO", "installed"))
    versions = {words[0]: words[1] for entry in installed if (words := entry.rsplit("-", 3))[1:]}
    names = {"makepkg": "pacman", "python": "python"}
    return {tool: versions[package] for tool, package in names.items() if package in versions}


def _home(plan: Plan, request: Request, dependencies: Sequence[str]) -> Path:
    home = kept_home(request.work, dependencies)
    flags = bazel.flags_for(request, bazel.repository_cache(request), _HOME / ".bazel-actions")
    bazel.write_rc(home / ".bazelrc", flags)
    variables = {"JOBS": str(request.jobs), **tunables(plan)}
    lines = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    (home / ".makepkg.conf").write_text("".join(lines))
    return home


def _command(plan: Plan, request: Request, chroot: Chroot, root: Path, home: Path) -> list[str]:
    argv = ["makechrootpkg", "-c", "-r", str(root), "-l", _COPY]
    if not request.network.offline:
        argv.append("-u")  # or pacman would ask the mirror for versions that it no longer has
    argv += ["-d", f"{home}:{_HOME}", "-d", str(bazel.repository_cache(request))]
    for package in chroot.packages:
        argv += ["-I", str(package)]
    # This machine's makepkg verifies the sources, before the root's builds.
    return [*argv, "--", "--nocolor", *checksum_flags(plan, makepkg_version())]


def _ask_for_sudo() -> None:
    """Here the question is not lost among the lines of progress."""
    if sys.stdin.isatty() and subprocess.run(["sudo", "--validate"]).returncode:
        raise PkggenError("sudo did not give root's rights", "makechrootpkg cannot do without them")
