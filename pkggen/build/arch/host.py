"""Getting makepkg to work on this machine, be it Arch or not."""

import platform
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import installer

from pkggen import bundled
from pkggen.build import user
from pkggen.build.arch.config import differences, write_config
from pkggen.build.arch.pacman import is_arch, not_installed
from pkggen.build.bazel import installed_release, with_bazel
from pkggen.build.machine import missing_programs
from pkggen.build.process import output_of
from pkggen.build.python import python_for_builder, python_version
from pkggen.build.request import Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.plan.source import Checkout, GitSource, Source
from pkggen.targets.arch.metadata import makedepends, metadata

_SUMS_GIT_SINCE = (6, 1)


@dataclass(frozen=True)
class Host:
    makepkg: str  # its version
    flags: tuple[str, ...]
    python: Path
    python_version: str


def inspect_host(plan: Plan, request: Request) -> Host:
    """Or one error with all that is missing."""
    checks_packages = is_arch() and not request.prebuilt
    lacking = _lacking(plan, request, checks_packages)
    if lacking:
        raise PkggenError(f"this machine cannot build {plan.output} yet", "\n".join(lacking))
    say_what_is_unlike_arch()
    version = makepkg_version()
    flags = [] if checks_packages and not request.bazel else ["--nodeps"]
    flags += integrity_flags(plan.sources, version)
    python = python_for_builder(request.python)
    if request.python not in (None, python) and not request.prebuilt:
        say(f"note: the user that builds, nobody, cannot run {request.python}; it gets {python}")
    return Host(version, tuple(flags), python, python_version(python))


def say_what_is_unlike_arch() -> None:
    if not is_arch():
        say("note: pacman does not manage this machine, so dependencies are not checked")
    for difference in differences():
        say(f"note: {difference}")


def makepkg_version() -> str:
    version = re.search(r"\d+\.\d+\S*", output_of(["makepkg", "--version"]))
    if not version:
        raise PkggenError("makepkg does not say its version", "reinstall it")
    return version[0]


def integrity_flags(sources: Sequence[Source], makepkg: str) -> list[str]:
    """What makepkg need not verify, since pkggen has, and may not be able to."""
    has_git = any(isinstance(source, GitSource) for source in sources)
    is_old = tuple(map(int, re.findall(r"\d+", makepkg)[:2])) < _SUMS_GIT_SINCE
    flags = ["--skipchecksums"] if has_git and is_old else []
    # The key may be only in the workspace, and makepkg would look in the builder's keyring.
    return [*flags, "--skippgpcheck"] if any(s.signature for s in sources) else flags


def _lacking(plan: Plan, request: Request, checks_packages: bool) -> list[str]:
    programs = []
    if plan.patches:
        programs.append("patch")
    if any(isinstance(source, GitSource) for source in plan.sources):
        programs.append("git")
    if plan.uses_bazel and not (plan.bazel or request.bazel):
        programs.append("bazel")
    programs += [tool for variant in plan.variants for tool in variant.tools]
    packages = None
    if checks_packages:
        wanted = {name for variant in plan.variants for name in makedepends(plan, variant)}
        wanted |= {*metadata(plan.alone).relations["depends"]}
        packages = sorted(wanted - ({"bazel"} if request.bazel else set()))
    return [*to_install(programs, packages, request.work), *plan_faults(plan)]


def to_install(programs: Sequence[str], packages: list[str] | None, work: Path) -> Iterator[str]:
    """What this machine lacks of those, and of makepkg's own tools. None does not ask pacman."""
    if missing := missing_programs(["makepkg", "fakeroot", "bsdtar", *programs], work):
        yield f"install these programs: {' '.join(missing)}"
    if packages is not None and (absent := not_installed(packages)):
        yield f"install these packages: pacman -S --asdeps {shlex.join(absent)}"


def plan_faults(plan: Plan) -> list[str]:
    """What rules a build out on this machine, in a clean root too."""
    lacking = []
    if isinstance(plan.source, Checkout):
        lacking.append("name the checkout with --source")
    if plan.machine not in ("any", platform.machine()):
        lacking.append(f"the packages are for {plan.machine}, and this is {platform.machine()}")
    return lacking


def environment(plan: Plan, host: Host, request: Request) -> dict[str, str]:
    if plan.uses_bazel and not (plan.bazel or request.bazel):
        request = replace(request, bazel_releases=installed_release(Path("bazel"), request.work))
    env = with_bazel(user.environment(request.work), request)
    env = configured(env | {"PYTHON": str(host.python)}, request)
    # With --prebuilt, nothing has seen to it that Arch's python-installer is there.
    if request.python or request.prebuilt or not is_arch():
        env["PYTHONPATH"] = str(arch_layout(request.work / "python"))
        if any("-m installer" in step.text for step in plan.steps):
            _require_installer(host, env)
    return env


def configured(env: Mapping[str, str], request: Request) -> dict[str, str]:
    """The environment as makepkg needs it, with a makepkg.conf in its home."""
    write_config(Path(env["HOME"], ".makepkg.conf"), request.jobs)
    # This is for makepkg's `sign`.
    keyring = {} if user.drops_root() else {"GNUPGHOME": str(Path.home() / ".gnupg")}
    return {**keyring, **env, "JOBS": str(request.jobs)}


def arch_layout(folder: Path) -> Path:
    """With this on its path, any Python has `installer` and installs wheels as Arch's does."""
    remove(folder)
    shutil.copytree(Path(installer.__file__).parent, folder / "installer")
    shutil.copyfile(bundled.TEMPLATES / "arch/sitecustomize.py", folder / "sitecustomize.py")
    user.hand_over(folder)
    return folder


def _require_installer(host: Host, env: Mapping[str, str]) -> None:
    """A Python that is too old for pkggen's copy must have its own: say so before compiling."""
    folder = Path(env["PYTHONPATH"])

    def runs() -> bool:
        argv = [str(host.python), "-m", "installer", "--help"]
        return bool(output_of(argv, cwd=folder, env=env, **user.identity()))

    if not runs():
        remove(folder / "installer")
        if not runs():
            raise PkggenError(
                f"Python {host.python_version} cannot run pkggen's copy of `installer`",
                f"install it there: {shlex.quote(str(host.python))} -m pip install installer",
            )
