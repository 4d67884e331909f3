"""Building with makepkg, one variant at a time, never compiling the same thing twice."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pkggen.build import analysis, user
from pkggen.build.arch import folder as makepkg
from pkggen.build.arch.chroot import build_in_root
from pkggen.build.arch.config import UNTIDIED, arch_settings
from pkggen.build.arch.host import Host, environment, inspect_host
from pkggen.build.process import run_builder
from pkggen.build.request import Builder, Built, Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.plan.variant import Variant
from pkggen.targets.arch.places import stage_name
from pkggen.targets.output import render
from pkggen.targets.shell import actions


def _build(plan: Plan, request: Request) -> Built:
    if request.chroot:
        return build_in_root(plan, request, request.chroot)
    host = inspect_host(plan, request)
    rendered = {v.name: render(plan.only([v.name])) for v in plan.variants}
    folder = user.make_folder(request.work / "makepkg")
    makepkg.lay_out_sources(plan, request, folder)
    remove(request.work / "packages")
    packages = user.make_folder(request.work / "packages")
    env = environment(plan, host, request) | {"PKGDEST": str(packages)}
    env |= dict.fromkeys(("BUILDDIR", "SRCDEST", "LOGDEST"), str(folder))
    job = _Job(plan, request, host, folder, env)
    job.analyse()
    if request.analyze:
        return Built()
    by_variant = {}
    for variant in plan.variants:
        job.build(variant, rendered[variant.name])
        # makepkg names a debug package after the base, so the next variant's would replace it.
        aside = user.make_folder(packages / variant.name)
        found = makepkg.debug_packages(plan.name, (p.name for p in plan.packages), packages)
        debug = [path.rename(aside / path.name) for path in found]
        by_variant[variant.name] = (*makepkg.wheels_of(variant.name, folder / "src"), *debug)
    remove(folder / "pkg")
    signatures = tuple(sorted(packages.glob("*.sig")))
    tools = {"makepkg": host.makepkg, "python": host.python_version}
    untidied = Path(env["HOME"], UNTIDIED)
    return Built(makepkg.packages_in(packages), signatures, by_variant, tools, untidied=untidied)


@dataclass(frozen=True)
class _Job:
    plan: Plan
    request: Request
    host: Host
    folder: Path
    env: Mapping[str, str]

    def analyse(self) -> None:
        """A variant that is compiled has passed already, and its $STAGE must stay."""
        compiled = [variant.name for variant in self.plan.variants if self._is_compiled(variant)]
        if self.request.analyze and compiled:
            say(f"note: not analysed, since already compiled: {', '.join(compiled)}")
        pending = self.plan.only({variant.name for variant in self.plan.variants} - {*compiled})
        if not analysis.is_wanted(pending, self.request):
            return
        say(f"{self.plan.output}: analysing, before anything is compiled")
        pending = analysis.up_to_analysis(pending)
        for variant in pending.variants:
            self._stamp(variant).unlink(missing_ok=True)
            makepkg.write_files(self.plan, render(pending.only([variant.name])), self.folder)
            argv = self._command(*makepkg.ANALYSIS_FLAGS)
            run_builder(argv, self.folder, self.env, self.request, variant.name)

    def build(self, variant: Variant, files: Mapping[str, File]) -> None:
        makepkg.write_files(self.plan, files, self.folder)
        argv, stamp = self._command(), self._stamp(variant)
        if self._is_compiled(variant):
            say(f"{variant.name}: already compiled; repackaging")
            argv.append("--repackage")
        else:
            stamp.unlink(missing_ok=True)

        def on_stage(stage: str) -> None:
            # makepkg cannot stop after build(), but this is the next thing that it says.
            if stage.startswith("Entering fakeroot") and not stamp.exists():
                stamp.write_text(_compile_inputs(self.plan, variant, self.request, self.host))

        run_builder(argv, self.folder, self.env, self.request, variant.name, on_stage)

    def _command(self, *flags: str) -> list[str]:
        program = shutil.which("makepkg", path=self.env["PATH"]) or "makepkg"
        return [
            program,
            "--force",
            "--holdver",
            "--nocolor",
            "--noconfirm",
            *self.host.flags,
            *flags,
        ]

    def _stamp(self, variant: Variant) -> Path:
        return self.folder / "src" / stage_name(variant.name) / ".compiled"

    def _is_compiled(self, variant: Variant) -> bool:
        stamp = self._stamp(variant)
        inputs = _compile_inputs(self.plan, variant, self.request, self.host)
        return stamp.is_file() and stamp.read_text() == inputs


def _compile_inputs(plan: Plan, variant: Variant, request: Request, host: Host) -> str:
    """A checksum of all that goes into $STAGE. Install steps and metadata are not part of it."""
    inputs: list[object] = [plan.version, request.bazel, host.python, host.python_version]
    inputs += [(source.key, source.pin.sha512) for source in plan.inputs]
    inputs += [variant.prefix, arch_settings(), *(option.text for option in plan.options)]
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
    frozenset({"prebuilt", "source", "bazel", "python", "remote_cache", "remote_executor"})
    | {"analyze", "chroot"},
)
