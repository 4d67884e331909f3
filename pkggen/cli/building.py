"""Building one output or one hand-written PKGBUILD, as the command line asks."""

import platform
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from pkggen.build import machine
from pkggen.build.arch import handwritten
from pkggen.build.bazel import possible_releases
from pkggen.build.deliver import Subject, subject_of
from pkggen.build.local import with_archive, with_tree
from pkggen.build.manifest import read_manifest
from pkggen.build.prebuilt import Prebuilt, read_prebuilt, with_prebuilt
from pkggen.build.python import python_for_builder, python_version, system_python
from pkggen.build.request import Builder, Chroot, Request
from pkggen.build.work import held, remove, work_folder
from pkggen.checks.tree.source import strip_of
from pkggen.cli.app import App
from pkggen.cli.delivery import verify_and_deliver
from pkggen.cli.findings import require_clean
from pkggen.cli.handwritten.checking import require_sound
from pkggen.cli.report import report, warn
from pkggen.cli.results import echo_results
from pkggen.errors import PkggenError
from pkggen.files import File, write_together
from pkggen.links import follow
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.targets.output import build_checksum, render_warnings
from pkggen.targets.traits import traits_of
from pkggen.verify.run import Job, verify
from pkggen.verify.verifier import verifier_of
from pkggen.version import Version

_NOT_FOR_EVERY_TARGET = (
    *("prebuilt", "source", "source_only", "bazel", "python", "remote_cache", "remote_executor"),
    *("analyze", "chroot"),
)
# An option, those that it rules out, and why.
_CLASHES = (
    ("prebuilt", ("source", "bazel", "analyze", "chroot"), "compiles nothing"),
    ("source_only", ("analyze", "chroot"), "compiles nothing"),
    ("chroot", ("bazel",), "builds with what the package declares"),
)


@dataclass(frozen=True)
class Options:
    at: Version | None
    settings: Mapping[str, str]
    variants: tuple[str, ...]
    folder: Path | None
    prebuilt: Path | None
    source: Path | None
    source_only: bool
    bazel: Path | None
    python: Path | None
    jobs: int | None
    ram: int | None
    remote_cache: str | None
    remote_executor: str | None
    analyze: bool | None
    chroot: Chroot | None
    clean: bool
    no_check: bool
    no_verify: bool


def build_output(app: App, output: str, opts: Options) -> None:
    builder = _builder(app, output, opts)
    prebuilt = read_prebuilt(opts.prebuilt) if opts.prebuilt else None
    plan = _plan(app, output, opts, prebuilt)
    if not (prebuilt or opts.no_check):
        require_clean(plan, app.network, opts.source, _python_that_builds(plan, opts), app.siblings)
    work = work_folder(app.network.cache, app.root, f"{output}-prebuilt" if prebuilt else output)
    with held(work):
        if opts.clean:
            _empty(work)
        request = replace(
            _request(app, app.root, output, work, opts),
            rendered=app.workspace.output_folder(output),
            bazel_releases=possible_releases(plan, opts.bazel, work),
        )
        if prebuilt:
            version = python_version(python_for_builder(opts.python))
            plan = with_prebuilt(plan, prebuilt, version, work)
        elif opts.source and opts.source.is_dir():
            plan = with_tree(plan, opts.source, request)
        elif opts.source:
            plan = with_archive(plan, opts.source, strip_of(opts.source, plan.source))
        warn(render_warnings(plan))
        request.log.unlink(missing_ok=True)
        if opts.analyze:
            builder.build(plan, request)
            click.echo(f"{output}: the analysis found no error, and its downloads are in the cache")
            return
        warn(machine.shortages(plan, work))
        if app.network.offline and plan.uses_bazel and "bazel" not in builder.options:
            warn([f"--offline does not reach the Bazel that the {plan.target} target runs"])
        _build(builder, plan, request, opts)
        if prebuilt:
            _empty(work)
        else:
            report("note", f"{work} is kept for the next build; delete it to free the space")


def build_handwritten(app: App, file: Handwritten, opts: Options) -> None:
    if not re.fullmatch(r"\w[\w.+@-]*", file.name, re.ASCII):
        raise PkggenError(
            f"{file.where('pkgbase')}: {file.name} is no package's name", "write it out"
        )
    if not opts.no_check:
        require_sound(app, file, None, "nothing was built", "builds", app.siblings)
    work = work_folder(app.network.cache, file.folder, file.name)
    with held(work):
        if opts.clean:
            _empty(work)
        request = _request(app, file.folder, file.name, work, opts)
        if not request.folder.exists():  # It is to stay out of git, with no file of the clone's.
            write_together({request.folder / ".gitignore": File(b"*\n")})
        request.log.unlink(missing_ok=True)
        info, checksum = file.declared, handwritten.checksum(file)
        built = handwritten.build(file, request)
        sources = list(dict.fromkeys(entry.source for entry in file.entries))
        subject = Subject(file.name, info.one("pkgver"), info.one("pkgrel"), sources)
        verify_and_deliver(
            built, subject, None, request, local={}, checksum=checksum, no_verify=opts.no_verify
        )
        report("note", f"{work} has the build's tree; delete it to free the space")


def is_built(app: App, subject: Handwritten | str, opts: Options) -> bool:
    """Whether the last build was of the same files, did all that is asked, and is still there."""
    if opts.clean or opts.prebuilt or opts.source or opts.bazel or opts.analyze or opts.source_only:
        return False
    if isinstance(subject, Handwritten):
        name, checksum = subject.name, handwritten.checksum(subject)
    else:
        name, checksum = subject, build_checksum(_plan(app, subject, opts, None))
    folder = opts.folder or app.root / "dist"
    manifest = read_manifest(folder, name)
    lacks_verifying = manifest.linked and not (manifest.verify or opts.no_verify)
    if manifest.checksum != checksum or lacks_verifying or (opts.chroot and not manifest.chroot):
        return False
    return bool(manifest.files) and all(file.is_intact(folder) for file in manifest.files)


def verify_again(app: App, output: str, paths: Sequence[Path], opts: Options) -> None:
    """For packages that were built earlier."""
    verifier = verifier_of(paths[0])
    packages, plan = [verifier.read(path) for path in paths], _plan(app, output, opts, None)
    results = echo_results(
        verify(Job(verifier, packages, app.network.cache, plan, [], opts.python))
    )
    if any(result.status == "failed" for result in results):
        raise PkggenError(f"the packages of {output} no longer pass verification")


def _python_that_builds(plan: Plan, opts: Options) -> str:
    """Its version, where a PKGBUILD takes this machine's. The other targets name their own."""
    python = opts.python or system_python()
    if python is None or opts.chroot or not traits_of(plan.target).goes_to_aur:
        return ""
    return python_version(python)


def _builder(app: App, output: str, opts: Options) -> Builder:
    target = app.workspace.output(output)[1].target
    builder: Builder = import_module(f"pkggen.build.{target}").BUILDER
    for name in _NOT_FOR_EVERY_TARGET:
        if getattr(opts, name) and name not in builder.options:
            raise click.UsageError(f"the {target} target has no {flag(name)}")
    for name, others, why in _CLASHES:
        if getattr(opts, name) and (given := [flag(o) for o in others if getattr(opts, o)]):
            raise click.UsageError(f"{flag(name)} {why}, so it takes no {' or '.join(given)}")
    if opts.prebuilt and len(set(opts.variants)) > 1:
        raise click.UsageError(
            "a wheel belongs to one variant, so give --prebuilt just one --variant"
        )
    for url in filter(None, (opts.remote_cache, opts.remote_executor)):
        if not url.isprintable() or " " in url:
            raise click.UsageError("a remote's URL has no spaces or control characters")
    return builder


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _plan(app: App, output: str, opts: Options, prebuilt: Prebuilt | None) -> Plan:
    at = opts.at
    if prebuilt:
        if at not in (None, prebuilt.version):
            raise click.UsageError(f"--at is {at}, but the wheel is {prebuilt.version}")
        at = prebuilt.version
    wanted = partial(
        resolve,
        app.workspace,
        output,
        at=at,
        variants=opts.variants,
        prebuilt=bool(prebuilt),
        machine=platform.machine(),
    )
    plan = wanted(settings=opts.settings)
    choice = plan.settings.get("bazel")
    if opts.bazel and choice and "system" in choice.setting.choices:
        # The recipe may set things up for its own Bazel, such as a JDK.
        plan = wanted(settings={**opts.settings, "bazel": "system"})
    first, *others = plan.variants
    if prebuilt and others:
        report("note", f"packaging the wheel as {first.name}; --variant chooses another")
        plan = plan.only([first.name])
    return plan.on_each_machine(partial(replace, bazel=None)) if opts.bazel else plan


def _request(app: App, root: Path, name: str, work: Path, opts: Options) -> Request:
    folder = opts.folder or root / "dist"
    follow(folder)
    ram = opts.ram or machine.default_ram()
    return Request(
        folder=folder,
        work=work,
        log=folder / f"{name}.log",
        rendered=root,
        network=replace(app.network, offline=True) if opts.prebuilt else app.network,
        jobs=opts.jobs or machine.default_jobs(ram),
        ram=ram,
        chosen=frozenset(name for name in ("jobs", "ram") if getattr(opts, name)),
        bazel=opts.bazel,
        python=opts.python,
        remote_cache=opts.remote_cache,
        remote_executor=opts.remote_executor,
        prebuilt=bool(opts.prebuilt),
        source_only=opts.source_only,
        analyze=opts.analyze,
        chroot=opts.chroot,
    )


def _build(builder: Builder, plan: Plan, request: Request, opts: Options) -> None:
    local = {"source": opts.source, "prebuilt": opts.prebuilt, "bazel": opts.bazel}
    # It is taken first, since the workspace may change while the build runs.
    checksum = "" if any(local.values()) else build_checksum(plan)
    built = builder.build(plan, request)
    verify_and_deliver(
        built,
        subject_of(plan),
        plan,
        request,
        local=local,
        checksum=checksum,
        no_verify=opts.no_verify,
    )


def _empty(folder: Path) -> None:
    """The folder itself stays, since it is the lock."""
    for path in folder.iterdir():
        remove(path)
