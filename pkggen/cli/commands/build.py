import platform
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pkggen.build import machine
from pkggen.build.arch import handwritten
from pkggen.build.bazel import possible_releases
from pkggen.build.deliver import Subject, subject_of
from pkggen.build.local import with_archive, with_tree
from pkggen.build.prebuilt import Prebuilt, read_prebuilt, with_prebuilt
from pkggen.build.process import interruptible
from pkggen.build.python import python_for_builder, python_version, system_python
from pkggen.build.request import Builder, Chroot, Request
from pkggen.build.work import held, remove, work_folder
from pkggen.checks.tree.source import strip_of
from pkggen.cli import options
from pkggen.cli.app import App, pass_app
from pkggen.cli.delivery import verify_and_deliver
from pkggen.cli.findings import require_clean
from pkggen.cli.handwritten.checking import require_sound
from pkggen.cli.options import EXISTING, FOLDER
from pkggen.cli.report import report, warn
from pkggen.errors import PkggenError
from pkggen.files import File, write_together
from pkggen.links import follow
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.targets.output import build_checksum, render_warnings
from pkggen.targets.traits import traits_of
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
_FOR_A_PKGBUILD = ("folder", "jobs", "chroot", "install", "clean", "no_check", "no_verify")
_USUAL_ROOT = "\0"  # what --chroot gives without a PATH; no argument can be this


@dataclass(frozen=True)
class _Options:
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


@click.command("build")
@options.output_argument
@options.pkgbuild_option
@options.at_option
@options.set_option
@click.option("--variant", "variants", metavar="NAME", multiple=True, help="Only this. Repeatable.")
@click.option("-o", "folder", metavar="DIR", type=FOLDER, help="For the results; dist/ by default.")
@click.option("--prebuilt", type=EXISTING, help="Package this wheel, or folder; compile nothing.")
@click.option("--source", type=EXISTING, help="An archive or tree in place of the main source.")
@click.option("--source-only", is_flag=True, help="Debian: stop at the source package.")
@click.option("--bazel", metavar="PATH", callback=options.program, help="A Bazel of your own.")
@options.python_option
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Compilers at once.")
@click.option("--ram", type=click.IntRange(1), metavar="MIB", help="Memory for them to share.")
@click.option("--remote-cache", metavar="URL", help="Bazel's --remote_cache.")
@click.option("--remote-executor", metavar="URL", help="Bazel's --remote_executor.")
@click.option(
    "--analyze/--no-analyze",
    default=None,
    help="Stop after configure and Bazel's analysis; or compile without that first.",
)
@click.option(
    "--chroot",
    metavar="[PATH]",
    is_flag=False,
    flag_value=_USUAL_ROOT,
    help="Build in a clean root, with makechrootpkg or sbuild.",
)
@click.option(
    "--install",
    metavar="PACKAGE",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    multiple=True,
    help="With --chroot: a built dependency that no repository has. Repeatable.",
)
@click.option("--clean", is_flag=True, help="Do not go on from an earlier build.")
@click.option("--no-check", is_flag=True, help="Do not run `check` first.")
@click.option("--no-verify", is_flag=True, help="Do not run `verify` afterwards.")
@pass_app
@interruptible()
def command(
    app: App,
    /,
    output: str | None,
    pkgbuild: Path | None,
    chroot: str | None,
    install: tuple[Path, ...],
    **given: Any,
) -> None:
    """Build an output with its real builder, then verify the packages.

    Run again after a failure, it goes on; a finished compile is only repackaged.

    \b
    Examples:
      pkggen build tensorflow-rocm --variant opt-rocm --jobs 16
      pkggen build tensorflow-rocm --analyze
      pkggen build tensorflow-rocm --chroot
      pkggen build --pkgbuild PKGBUILD
      pkggen build tensorflow-cpu --variant cpu --prebuilt tensorflow_cpu-2.15.0-*.whl
    """
    if not output and chroot in app.workspace.outputs() and not Path(chroot or "").exists():
        output, chroot = chroot, _USUAL_ROOT  # as in `build --chroot OUTPUT`
    opts = _Options(chroot=_chroot(chroot, install), **given)
    if file := app.handwritten(pkgbuild, output, allowed=_FOR_A_PKGBUILD):
        _build_handwritten(app, file, opts)
        return
    [output] = app.named([output] if output else [])
    builder = _builder(app, output, opts)
    prebuilt = read_prebuilt(opts.prebuilt) if opts.prebuilt else None
    plan = _plan(app, output, opts, prebuilt)
    if not (prebuilt or opts.no_check):
        require_clean(plan, app.network, opts.source, _python_that_builds(plan, opts))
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


def _build_handwritten(app: App, file: Handwritten, opts: _Options) -> None:
    if not re.fullmatch(r"\w[\w.+@-]*", file.name, re.ASCII):
        raise PkggenError(
            f"{file.where('pkgbase')}: {file.name} is no package's name", "write it out"
        )
    if not opts.no_check:
        require_sound(app, file, None, "nothing was built", "builds")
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


def _python_that_builds(plan: Plan, opts: _Options) -> str:
    """Its version, where a PKGBUILD takes this machine's. The other targets name their own."""
    python = opts.python or system_python()
    if python is None or opts.chroot or not traits_of(plan.target).goes_to_aur:
        return ""
    return python_version(python)


def _chroot(root: str | None, packages: tuple[Path, ...]) -> Chroot | None:
    if root is None:
        if packages:
            raise click.UsageError(
                "--install is for --chroot; on this machine, install it yourself"
            )
        return None
    return Chroot(
        None if root in ("", _USUAL_ROOT) else Path(root).expanduser().resolve(), packages
    )


def _builder(app: App, output: str, opts: _Options) -> Builder:
    target = app.workspace.output(output)[1].target
    builder: Builder = import_module(f"pkggen.build.{target}").BUILDER
    for name in _NOT_FOR_EVERY_TARGET:
        if getattr(opts, name) and name not in builder.options:
            raise click.UsageError(f"the {target} target has no {_flag(name)}")
    for name, others, why in _CLASHES:
        if getattr(opts, name) and (given := [_flag(o) for o in others if getattr(opts, o)]):
            raise click.UsageError(f"{_flag(name)} {why}, so it takes no {' or '.join(given)}")
    if opts.prebuilt and len(set(opts.variants)) > 1:
        raise click.UsageError("a wheel is one variant's: give --prebuilt just one --variant")
    for url in filter(None, (opts.remote_cache, opts.remote_executor)):
        if not url.isprintable() or " " in url:
            raise click.UsageError("a remote's URL has no spaces or control characters")
    return builder


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _plan(app: App, output: str, opts: _Options, prebuilt: Prebuilt | None) -> Plan:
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


def _request(app: App, root: Path, name: str, work: Path, opts: _Options) -> Request:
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


def _build(builder: Builder, plan: Plan, request: Request, opts: _Options) -> None:
    local = {"source": opts.source, "prebuilt": opts.prebuilt, "bazel": opts.bazel}
    # For `publish`. It is taken first, since the workspace may change while the build runs.
    is_as_published = traits_of(plan.target).goes_to_aur and not any(local.values())
    checksum = build_checksum(plan) if is_as_published else ""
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
