"""Building the published PKGBUILD in a clean root, with devtools' makechrootpkg."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pkggen.build import analysis, bazel, user
from pkggen.build.arch import folder as makepkg
from pkggen.build.arch.host import integrity_flags, makepkg_version
from pkggen.build.arch.root import dependency_versions, fields, require_root
from pkggen.build.process import Launch, run_builder
from pkggen.build.request import Built, Chroot, Request
from pkggen.build.status import say
from pkggen.build.tunables import tunables
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.targets.output import render

_COPY = "pkggen"  # of the root, beside it; each build starts it anew
_HOME = Path("/build")  # in the root; it is makepkg's BUILDDIR too
_LAUNCH = Launch(as_caller=True, through_sudo=True, patience=30)


def build_in_root(plan: Plan, request: Request, chroot: Chroot) -> Built:
    root = require_root(plan, chroot.root)
    published = render(plan)
    say(f"note: makechrootpkg needs root's rights for {root.parent}, and asks sudo for them")
    _update(root, request)
    versions = dependency_versions(plan, root, chroot.packages)
    if plan.bazel is None:
        request = replace(request, bazel_releases=bazel.releases_in([versions.get("bazel", "")]))
    folder = user.make_folder(request.work / "makepkg")
    makepkg.lay_out_sources(plan, request, folder)
    home = _home(plan, request, versions)
    remove(request.work / "packages")
    packages = user.make_folder(request.work / "packages")
    env = {"PKGDEST": str(packages), "NPROC": str(request.jobs)}
    env |= dict.fromkeys(("SRCDEST", "SRCPKGDEST", "LOGDEST"), str(folder))
    argv = _command(plan, request, chroot, root, home)

    def run(*flags: str) -> None:
        remove(home / plan.name)
        _run([*argv, *flags], folder, env, request, plan.output)

    if analysis.is_wanted(plan, request):
        say(f"{plan.output}: analysing, before anything is compiled")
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


def _update(root: Path, request: Request) -> None:
    """As `pkgctl build` does, or pacman would ask a mirror for versions that it no longer has."""
    if request.network.offline:
        say("note: the root is not updated, but pacman still downloads what its cache lacks")
        return
    say(f"updating {root}")
    argv = ["arch-nspawn", str(root), "pacman", "-Syuu", "--noconfirm"]
    _run(argv, request.work, {}, request, "the root")


def _home(plan: Plan, request: Request, versions: Mapping[str, str]) -> Path:
    """The builder's home, where Bazel keeps what it compiled in a root. No host build uses it."""
    home, record = request.work / "root-home", request.work / "dependencies"
    now = [f"{name} {version}" for name, version in sorted(versions.items())]
    before = record.read_text().splitlines() if record.is_file() else []
    # Bazel does not watch the system's files, so it would not miss a library that has gone.
    if changed := [line for line in before if line not in now]:
        if plan.uses_bazel:
            say(f"note: all is compiled anew, since the root no longer has {', '.join(changed)}")
        remove(home)
    record.write_text("".join(f"{line}\n" for line in now))
    user.make_folder(home)
    flags = bazel.flags_for(request, bazel.repository_cache(request), _HOME / ".bazel-actions")
    bazel.write_rc(home / ".bazelrc", flags)
    variables = {"JOBS": str(request.jobs), **tunables(plan)}
    lines = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    (home / ".makepkg.conf").write_text("".join(lines))
    return home


def _command(plan: Plan, request: Request, chroot: Chroot, root: Path, home: Path) -> list[str]:
    argv = ["makechrootpkg", "-c", "-r", str(root.parent), "-l", _COPY]
    argv += ["-d", f"{home}:{_HOME}", "-d", str(bazel.repository_cache(request))]
    for package in chroot.packages:
        argv += ["-I", str(package)]
    # This machine's makepkg verifies the sources first. Without --holdver it would fetch.
    return [*argv, "--", "--holdver", "--nocolor", *integrity_flags(plan, makepkg_version())]


def _run(
    argv: Sequence[str], folder: Path, env: Mapping[str, str], request: Request, title: str
) -> None:
    # Asked here, the question for a password is not lost among the lines of progress.
    if sys.stdin.isatty() and subprocess.run(["sudo", "--validate"]).returncode:
        raise PkggenError("sudo did not give root's rights", f"{argv[0]} cannot do without them")
    env = {**os.environ, "LANGUAGE": "en", **env}
    run_builder(argv, folder, env, request, title, launch=_LAUNCH)


def _tools(packages: Sequence[Path]) -> dict[str, str]:
    """The root's own, as makepkg recorded them."""
    installed = (entry for p in packages[:1] for entry in fields(p, ".BUILDINFO", "installed"))
    versions = {words[0]: words[1] for entry in installed if (words := entry.rsplit("-", 3))[1:]}
    names = {"makepkg": "pacman", "python": "python"}
    return {tool: versions[package] for tool, package in names.items() if package in versions}
