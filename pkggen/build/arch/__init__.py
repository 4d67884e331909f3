"""Building with makepkg, one variant at a time, never compiling the same thing twice."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from pkggen.build import user
from pkggen.build.arch.config import arch_settings
from pkggen.build.arch.host import Host, environment, inspect_host
from pkggen.build.process import run_builder
from pkggen.build.request import Builder, Built, Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.plan.output import Plan
from pkggen.plan.source import GitTag
from pkggen.plan.variant import Variant
from pkggen.shell import actions
from pkggen.sources.gather import gather, place
from pkggen.targets.arch.places import stage_name
from pkggen.targets.output import render


def _build(plan: Plan, request: Request) -> Built:
    host = inspect_host(plan, request)
    rendered = {v.name: render(plan.only([v.name])) for v in plan.variants}
    folder = user.make_folder(request.work / "makepkg")
    _lay_out_sources(plan, request, folder)
    remove(request.work / "packages")
    packages = user.make_folder(request.work / "packages")
    env = environment(plan, host, request) | {"PKGDEST": str(packages)}
    env |= dict.fromkeys(("BUILDDIR", "SRCDEST", "LOGDEST"), str(folder))
    by_variant = {}
    for variant in plan.variants:
        (folder / "PKGBUILD").write_bytes(rendered[variant.name]["PKGBUILD"].content)
        user.hand_over(folder / "PKGBUILD")
        _makepkg(plan, variant, request, host, folder, env)
        stage = folder / "src" / stage_name(variant.name)
        debug = _set_debug_aside(plan, packages, user.make_folder(packages / variant.name))
        by_variant[variant.name] = (*sorted(stage.glob("wheel/*.whl")), *debug)
    remove(folder / "pkg")
    made = tuple(sorted(path for path in packages.glob("*.pkg.tar*") if path.suffix != ".sig"))
    signatures = tuple(sorted(packages.glob("*.sig")))
    tools = {"makepkg": host.makepkg, "python": host.python_version}
    return Built(made, signatures, by_variant, tools)


def _set_debug_aside(plan: Plan, packages: Path, folder: Path) -> list[Path]:
    """makepkg names a debug package after the base, so the next variant's would replace it."""
    name = f"{plan.name}-debug"
    if any(package.name == name for package in plan.packages):
        return []
    found = (path for path in packages.iterdir() if path.name.rsplit("-", 3)[0] == name)
    return [path.rename(folder / path.name) for path in sorted(found) if path.is_file()]


def _lay_out_sources(plan: Plan, request: Request, folder: Path) -> None:
    """makepkg finds every source in place, verified, and so downloads nothing."""
    gathered = gather(plan.sources, request.network)
    src = user.make_folder(folder / "src")
    for source in gathered:
        remove(folder / source.name)
        remove(src / source.name)
    place(gathered, folder)
    for source in gathered:
        user.hand_over(folder / source.name)
        if not isinstance(source, GitTag):
            # As makepkg would; but it does not when it only repackages.
            (src / source.name).symlink_to(folder / source.name)


def _makepkg(
    plan: Plan, variant: Variant, request: Request, host: Host, folder: Path, env: Mapping[str, str]
) -> None:
    stamp = folder / "src" / stage_name(variant.name) / ".compiled"
    inputs = _compile_inputs(plan, variant, request, host)
    argv = [shutil.which("makepkg", path=env["PATH"]) or "makepkg", "--force", "--holdver"]
    argv += ["--nocolor", "--noconfirm", *host.flags]
    if stamp.is_file() and stamp.read_text() == inputs:
        say(f"{variant.name}: already compiled; repackaging")
        argv.append("--repackage")
    else:
        stamp.unlink(missing_ok=True)

    def on_stage(stage: str) -> None:
        # makepkg cannot stop after build(), but this is the next thing that it says.
        if stage.startswith("Entering fakeroot") and not stamp.exists():
            stamp.write_text(inputs)

    run_builder(argv, folder, env, request, variant.name, on_stage)


def _compile_inputs(plan: Plan, variant: Variant, request: Request, host: Host) -> str:
    """A checksum of all that goes into $STAGE. Install steps and metadata are not part of it."""
    inputs: list[object] = [plan.version, request.bazel, host.python, host.python_version]
    inputs += [(source.key, source.pin.sha512) for source in plan.inputs]
    inputs += [arch_settings(), *(option.text for option in plan.options)]
    inputs += [step.text for step in variant.helpers]
    by_content = actions.Dialect(lambda source: str(source.pin.sha512))
    for run in variant.runs:
        lines = actions.script(run.actions, by_content)
        inputs += [line for line in lines if not line.startswith("#")]
        inputs += [os.environ.get(export.name) for export in run.exports if export.is_tunable]
        inputs += [step.text for step in run.steps]
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


BUILDER = Builder(
    _build,
    frozenset({"prebuilt", "source", "bazel", "python", "remote_cache", "remote_executor"}),
)
