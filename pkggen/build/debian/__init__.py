"""Building with dpkg-buildpackage, natively or cross, or with sbuild in a clean root."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from pkggen.build import analysis, user
from pkggen.build.debian import host
from pkggen.build.debian.host import is_cross, is_foreign_program
from pkggen.build.debian.sbuild import require_root, run_sbuild
from pkggen.build.process import output_of, run_builder
from pkggen.build.request import Builder, Built, Chroot, Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.files import write_together
from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.variant import Run
from pkggen.sources.gather import gather, place
from pkggen.targets.debian import layout
from pkggen.targets.debian.keys import OutputKeys, RunKeys
from pkggen.targets.output import reader, render

__all__ = ["BUILDER", "is_cross", "is_foreign_program"]

# -sa: a private repository or a PPA may not have the upstream tarballs yet.
_COMMAND = ("dpkg-buildpackage", "--no-sign", "--no-check-builddeps", "-sa")
_SOURCE_ONLY = ("--build=source", "--no-pre-clean")


def _build(plan: Plan, request: Request) -> Built:
    if request.chroot:
        return _build_in_root(plan, request, request.chroot)
    if request.source_only:
        return _results(plan, _dpkg(plan, request, _SOURCE_ONLY))
    if request.network.offline and plan.table(OutputKeys).pip:
        say("note: --offline does not hold for pip, which installs what this build needs")
    if analysis.is_wanted(plan, request):
        _analyse(plan, request)
    return Built() if request.analyze else _results(plan, _dpkg(plan, request, ()))


def _build_in_root(plan: Plan, request: Request, chroot: Chroot) -> Built:
    root = require_root(plan, request, chroot)
    uses_bazel = any(part.uses_bazel for part in (plan, *plan.components))
    if request.analyze or (uses_bazel and request.analyze is None):
        say("note: sbuild's builds have no network, so the analysis downloads on this machine")
        try:
            _analyse(plan, request)
        except PkggenError as error:
            error.fix += "\nif the cache has the downloads already, --no-analyze leaves this out"
            raise
    if request.analyze:
        return Built()
    folder = _dpkg(plan, request, _SOURCE_ONLY)
    [dsc] = folder.glob("*.dsc")
    run_sbuild(plan, request, chroot, root, dsc)
    return replace(_results(plan, folder), tools=_version("sbuild"), root=root)


def _analyse(plan: Plan, request: Request) -> None:
    _dpkg(analysis.up_to_analysis(_with_tests_as_targets(plan)), request, ("--rules-target=build",))


def _with_tests_as_targets(plan: Plan) -> Plan:
    """So that Bazel judges them too, and downloads what they need."""

    def changed(run: Run) -> Run:
        keys, origin = run.table(RunKeys), run.origins.of("debian.bazel_tests")
        if not (keys.bazel_tests and origin) or is_cross(plan):
            return run
        targets = tuple(Stated(target, origin) for target in keys.bazel_tests)
        actions = (*run.actions, replace(run.stated_bazel, targets=targets))
        return replace(run, actions=actions, target_table=structs.replace(keys, bazel_tests=()))

    variants = (replace(v, runs=tuple(map(changed, v.runs))) for v in plan.variants)
    components = map(_with_tests_as_targets, plan.components)
    return replace(plan, variants=tuple(variants), components=tuple(components))


def _dpkg(plan: Plan, request: Request, flags: tuple[str, ...]) -> Path:
    """Run dpkg-buildpackage in a new tree, and give the folder that has its results."""
    compiles = flags != _SOURCE_ONLY
    files = render(plan, reader(request.rendered))
    host.require_programs(plan, request, compiles=compiles)
    # The path is the same each time, so that Bazel finds what it compiled before.
    folder = request.work / "dpkg"
    remove(folder)
    write_together({folder / n: file for n, file in files.items() if n.startswith("debian/")})
    env = user.environment(request.work)
    if compiles:
        host.check_build_depends(plan, request, folder)
        env = host.for_compiling(env, plan, request)
        flags = (*flags, *host.cross_flags(plan))
    tree = _lay_out(plan, request, folder, env)
    run_builder([*_COMMAND, *flags], tree, env, request, plan.name)
    remove(tree)
    return folder


def _lay_out(plan: Plan, request: Request, folder: Path, env: Mapping[str, str]) -> Path:
    place(gather(plan.sources, request.network), folder / "downloads")
    user.hand_over(folder)
    argv = [str(folder / "debian/lay-out"), "downloads"]
    run_builder(argv, folder, {**env, "PKGGEN_OFFLINE": "1"}, request, plan.name)
    remove(folder / "downloads")
    return folder / layout.tree_name(plan)


def _results(plan: Plan, folder: Path) -> Built:
    made = sorted(path for path in folder.iterdir() if path.is_file())
    names = {package.name for package in plan.packages}
    packages = tuple(p for p in made if p.suffix == ".deb" and p.name.partition("_")[0] in names)
    others = tuple(path for path in made if path not in packages)
    return Built(packages, others, tools=_version("dpkg-buildpackage"))


def _version(program: str) -> dict[str, str]:
    version = re.search(r"\d[\w.]*\w", output_of([program, "--version"]))
    return {program.partition("-")[0]: version[0]} if version else {}


BUILDER = Builder(
    _build,
    frozenset({"source", "source_only", "bazel", "python", "remote_cache", "remote_executor"})
    | {"analyze", "chroot"},
)
