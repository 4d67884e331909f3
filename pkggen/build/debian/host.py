"""What dpkg-buildpackage needs of this machine, natively or cross."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pkggen.build.bazel import memory_flag, with_bazel
from pkggen.build.elf import elf_or_none
from pkggen.build.machine import missing_programs
from pkggen.build.python import python_for_builder, python_version
from pkggen.build.request import Request
from pkggen.build.status import say
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.targets.debian import layout
from pkggen.targets.debian.keys import OutputKeys
from pkggen.targets.debian.names import architecture, cross_compiler_package, triplet

# These give the package that has each program.
_TO_PACK = {"dpkg-buildpackage": "dpkg-dev"}
_TO_COMPILE = {"dh": "debhelper", "make": "make"}


def is_cross(plan: Plan) -> bool:
    return plan.machine not in ("any", platform.machine())


def is_foreign_program(path: Path) -> bool:
    elf = elf_or_none(path)
    return elf is not None and elf.machine != platform.machine()


def cross_flags(plan: Plan) -> list[str]:
    return [f"-a{architecture(plan)}", "-Pcross,nocheck"] if is_cross(plan) else []


def require_programs(plan: Plan, request: Request, *, compiles: bool) -> None:
    packages = dict(_TO_PACK)
    if compiles:
        packages |= _TO_COMPILE
        if is_cross(plan) and "CC" not in os.environ:
            packages |= _cross_compiler(plan)
    if layout.uses_git(plan):
        packages["git"] = "git"
    if layout.is_repacked(plan):
        packages["bsdtar"] = "libarchive-tools"
    if missing := missing_programs(packages, request.work):
        fix = f"on Debian or Ubuntu, install: {' '.join(packages[name] for name in missing)}"
        if plan.settings and _cross_compiler(plan).keys() & missing:
            fix += f"\nor change the settings: see `pkggen explain {plan.output} settings`"
        raise PkggenError(f"{plan.output} cannot be built here without {', '.join(missing)}", fix)


def _cross_compiler(plan: Plan) -> dict[str, str]:
    """The one that debian/steps calls, and the package that has it."""
    if gcc := plan.table(OutputKeys).gcc:
        return {f"{triplet(plan)}-gcc-{gcc}": cross_compiler_package(plan, gcc)}
    return {f"{triplet(plan)}-gcc": f"crossbuild-essential-{architecture(plan)}"}


def check_build_depends(plan: Plan, request: Request, folder: Path) -> None:
    """This comes before any download, so that a build that cannot start fails at once."""
    argv = ["dpkg-checkbuilddeps", *cross_flags(plan)]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, errors="replace")
    if not done.returncode:
        return
    unmet = done.stderr.strip().rpartition(": ")[2]
    if request.chroot:
        say(f"warning: the analysis runs outside the root, and goes on without: {unmet}")
        return
    if not is_cross(plan):
        raise PkggenError(
            f"{plan.output} has unmet build dependencies: {unmet}",
            "install them, or drop one that you have by other means with `remove.makedepends`",
        )
    # They often come from a sysroot, which dpkg knows nothing of.
    say(f"warning: this cross build goes on without these build dependencies: {unmet}")


def for_compiling(env: Mapping[str, str], plan: Plan, request: Request) -> dict[str, str]:
    options, request = build_options(env, plan, request)
    env = {**env, "DEB_BUILD_OPTIONS": options}
    if python := _python(plan, request, env):
        env["PYTHON"] = str(python)
    if not any(part.uses_bazel for part in (plan, *plan.components)):
        return env
    if request.bazel:
        env["BAZEL"] = str(request.bazel)
    return with_bazel(env, request)


def build_options(env: Mapping[str, str], plan: Plan, request: Request) -> tuple[str, Request]:
    """DEB_BUILD_OPTIONS, and the request with the same limits."""
    options = env.get("DEB_BUILD_OPTIONS", "").split()
    jobs, ram = limits(options, request)
    options = [option for option in options if not option.startswith(("parallel=", "ram="))]
    options.append(f"parallel={jobs}")
    # debian/steps makes this flag of it. Any other Bazel has the limit from pkggen's .bazelrc.
    if not plan.uses_bazel or memory_flag(request.bazel_releases) == "--local_ram_resources":
        options.append(f"ram={ram}")
    if is_cross(plan):
        options.append("nocheck")
    return " ".join(options), replace(request, jobs=jobs, ram=ram)


def limits(options: list[str], request: Request) -> tuple[int, int]:
    """Jobs and memory: the command line's, or else DEB_BUILD_OPTIONS', or else the machine's."""
    found = (re.fullmatch(r"(parallel|ram)=([1-9][0-9]{0,8})", option) for option in options)
    asked = {match[1]: int(match[2]) for match in found if match}
    return (
        request.jobs if "jobs" in request.chosen else asked.get("parallel", request.jobs),
        request.ram if "ram" in request.chosen else asked.get("ram", request.ram),
    )


def _python(plan: Plan, request: Request, env: Mapping[str, str]) -> Path | None:
    """A Python for the packages' machine is meant for `verify`."""
    given = request.python if request.python and not is_foreign_program(request.python) else None
    wanted = plan.table(OutputKeys).python
    if not wanted:
        return given and python_for_builder(given)
    found = given or shutil.which(env.get("PYTHON") or f"python{wanted}", path=env["PATH"])
    if not found or python_version(Path(found)) != wanted:
        raise PkggenError(
            f"{plan.output} is set to be built for Python {wanted}, "
            + (f"which {found} is not" if found else "which is not on PATH"),
            "name one with --python, or change the settings: "
            f"see `pkggen explain {plan.output} settings`",
        )
    return python_for_builder(Path(found))
