"""Building the published PKGBUILD in a clean root, with devtools' makechrootpkg."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.build import analysis, bazel, user
from pkggen.build.arch import folder as makepkg
from pkggen.build.arch.config import UNTIDIED, keeping_the_untidied
from pkggen.build.arch.host import integrity_flags, makepkg_version, plan_faults
from pkggen.build.arch.root import dependency_versions, fields, require_root
from pkggen.build.process import Launch, run_builder
from pkggen.build.request import Built, Chroot, Request
from pkggen.build.status import say
from pkggen.build.tunables import tunables
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.output import render

_COPY = "pkggen"  # of the root, beside it; each build starts it anew
_HOME = Path("/build")  # in the root; it is makepkg's BUILDDIR too
_LAUNCH = Launch(as_caller=True, through_sudo=True, patience=30)


@dataclass(frozen=True)
class CleanRoot:
    """A root that is up to date, and what a build will have in it."""

    root: Path
    versions: Mapping[str, str]  # of the dependencies, by name
    request: Request

    @property
    def home(self) -> Path:
        """The builder's, where Bazel keeps what it compiled in a root. No host build uses it."""
        return self.request.work / "root-home"

    def run(
        self, name: str, title: str, folder: Path, packages: Path, flags: Sequence[str]
    ) -> None:
        """Build the PKGBUILD in that folder, whose pkgbase is `name`. The flags are makepkg's."""
        request = self.request
        argv = ["makechrootpkg", "-c", "-r", str(self.root.parent), "-l", _COPY]
        argv += ["-d", f"{self.home}:{_HOME}", "-d", str(bazel.repository_cache(request))]
        for package in request.chroot.packages if request.chroot else ():
            argv += ["-I", str(package)]
        env = {"PKGDEST": str(packages), "NPROC": str(request.jobs)}
        env |= dict.fromkeys(("SRCDEST", "SRCPKGDEST", "LOGDEST"), str(folder))
        remove(self.home / name)
        _run([*argv, "--", *flags], folder, env, request, title)

    def make_home(self, variables: Mapping[str, str], uses_bazel: bool) -> None:
        request, record = self.request, self.request.work / "dependencies"
        now = [f"{name} {version}" for name, version in sorted(self.versions.items())]
        before = record.read_text().splitlines() if record.is_file() else []
        # Bazel does not watch the system's files, so it would not miss a library that has gone.
        if changed := [line for line in before if line not in now]:
            if uses_bazel:
                gone = ", ".join(changed)
                say(f"note: all is compiled anew, since the root no longer has {gone}")
            remove(self.home)
        record.write_text("".join(f"{line}\n" for line in now))
        user.make_folder(self.home)
        flags = bazel.flags_for(request, bazel.repository_cache(request), _HOME / ".bazel-actions")
        bazel.write_rc(self.home / ".bazelrc", flags)
        variables = {"JOBS": str(request.jobs), **variables}
        lines = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        (self.home / ".makepkg.conf").write_text("".join(lines) + keeping_the_untidied())


def updated_root(root: Path, wanted: Sequence[str], request: Request, chroot: Chroot) -> CleanRoot:
    """`wanted` is all that makepkg installs before it builds."""
    say(f"note: makechrootpkg needs root's rights for {root.parent}, and asks sudo for them")
    _update(root, request)
    return CleanRoot(root, dependency_versions(wanted, root, chroot.packages), request)


def build_in_root(plan: Plan, request: Request, chroot: Chroot) -> Built:
    root = require_root(plan.output, plan_faults(plan), chroot.root)
    published = render(plan)
    clean = updated_root(root, _dependencies(plan), request, chroot)
    if plan.bazel is None:
        releases = bazel.releases_in([clean.versions.get("bazel", "")])
        request = replace(request, bazel_releases=releases)
        clean = replace(clean, request=request)
    folder, home = user.make_folder(request.work / "makepkg"), clean.home
    makepkg.lay_out_sources(plan, request, folder)
    clean.make_home(tunables(plan), plan.uses_bazel)
    remove(request.work / "packages")
    packages = user.make_folder(request.work / "packages")
    # This machine's makepkg verifies the sources first. Without --holdver it would fetch.
    usual = ["--holdver", "--nocolor", *integrity_flags(plan.sources, makepkg_version())]

    def run(*flags: str) -> None:
        clean.run(plan.name, plan.output, folder, packages, [*usual, *flags])

    if analysis.is_wanted(plan, request):
        say(f"{plan.output}: analysing, before anything is compiled")
        makepkg.write_files(plan, render(analysis.up_to_analysis(plan)), folder)
        run(*makepkg.ANALYSIS_FLAGS)
    if request.analyze:
        return Built()
    makepkg.write_files(plan, published, folder)
    run()
    remove(home / plan.name / "pkg")
    debug = makepkg.debug_packages(plan.name, (p.name for p in plan.packages), packages)
    made = tuple(path for path in makepkg.packages_in(packages) if path not in debug)
    src = home / plan.name / "src"
    wheels = {v.name: tuple(makepkg.wheels_of(v.name, src)) for v in plan.variants}
    return Built(made, tuple(debug), wheels, tools_of(made), root, home / UNTIDIED)


def _update(root: Path, request: Request) -> None:
    """As `pkgctl build` does, or pacman would ask a mirror for versions that it no longer has."""
    if request.network.offline:
        say("note: the root is not updated, but pacman still downloads what its cache lacks")
        return
    say(f"updating {root}")
    argv = ["arch-nspawn", str(root), "pacman", "-Syuu", "--noconfirm"]
    _run(argv, request.work, {}, request, "the root")


def _dependencies(plan: Plan) -> list[str]:
    base = metadata(plan.alone)
    groups = (group for kind in base.build_relations.values() for group in kind.values())
    return sorted({entry for group in (base.relations["depends"], *groups) for entry in group})


def _run(
    argv: Sequence[str], folder: Path, env: Mapping[str, str], request: Request, title: str
) -> None:
    # Asked here, the question for a password is not lost among the lines of progress.
    if sys.stdin.isatty() and subprocess.run(["sudo", "--validate"]).returncode:
        raise PkggenError("sudo did not give root's rights", f"{argv[0]} cannot do without them")
    env = {**os.environ, "LANGUAGE": "en", **env}
    run_builder(argv, folder, env, request, title, launch=_LAUNCH)


def tools_of(packages: Sequence[Path]) -> dict[str, str]:
    """The root's own, as makepkg recorded them."""
    installed = (entry for p in packages[:1] for entry in fields(p, ".BUILDINFO", "installed"))
    versions = {words[0]: words[1] for entry in installed if (words := entry.rsplit("-", 3))[1:]}
    names = {"makepkg": "pacman", "python": "python"}
    return {tool: versions[package] for tool, package in names.items() if package in versions}
