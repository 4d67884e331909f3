from pathlib import Path
from typing import Any

import click

from pkggen.build.process import interruptible
from pkggen.build.request import Chroot
from pkggen.cli import options
from pkggen.cli.app import App, pass_app
from pkggen.cli.building import Options, flag
from pkggen.cli.options import EXISTING, FOLDER
from pkggen.cli.stack.building import build_members
from pkggen.cli.stack.members import Member
from pkggen.errors import PkggenError

_FOR_A_PKGBUILD = ("folder", "jobs", "chroot", "install", "clean", "no_check", "no_verify")
_FOR_A_RECIPE = (
    "at",
    "settings",
    "variants",
    "prebuilt",
    "source",
    "source_only",
    "bazel",
    "analyze",
)
_USUAL_ROOT = "\0"  # what --chroot gives without a PATH; no argument can be this


@click.command("build")
@options.outputs_argument
@click.option("--all", "everything", is_flag=True, help="Build every package of the workspace.")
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
@click.option(
    "--repo",
    metavar="PATH/NAME.db.tar.zst",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Put the packages beside this database of pacman's, and add them to it.",
)
@click.option(
    "--sign", is_flag=True, help="Sign the packages and the database, with your GnuPG key."
)
@click.option("--clean", is_flag=True, help="Do not go on from an earlier build.")
@click.option("--no-check", is_flag=True, help="Do not run `check` first.")
@click.option("--no-verify", is_flag=True, help="Do not run `verify` afterwards.")
@pass_app
@interruptible()
def command(
    app: App,
    /,
    outputs: tuple[str, ...],
    everything: bool,
    pkgbuild: Path | None,
    chroot: str | None,
    install: tuple[Path, ...],
    repo: Path | None,
    sign: bool,
    **given: Any,
) -> None:
    """Build packages with their real builder, then verify them.

    Run again after a failure, it goes on; a finished compile is only repackaged. Several packages
    are built in the order of their dependencies, and one that is built already is left as it is.

    \b
    Examples:
      pkggen build tensorflow-rocm --variant opt-rocm --jobs 16
      pkggen build tensorflow-rocm --analyze
      pkggen build --pkgbuild PKGBUILD
      pkggen build --all --chroot --sign --repo repo/lab.db.tar.zst
      pkggen build tensorflow-cpu --variant cpu --prebuilt tensorflow_cpu-2.15.0-*.whl
    """
    if chroot and _is_a_package(app, chroot):  # as in `build --chroot OUTPUT`
        outputs, chroot = (chroot, *outputs), _USUAL_ROOT
    opts = Options(chroot=_chroot(chroot, install), **given)
    if everything and (outputs or pkgbuild):
        raise click.UsageError("give packages or --all, not both")
    if (repo or sign) and (opts.no_verify or opts.analyze):
        raise click.UsageError("--repo and --sign take only packages that were built and verified")
    members = _members(app, outputs, everything, pkgbuild)
    if len(members) > 1 or not members[0].output:
        for name in _FOR_A_RECIPE:
            if getattr(opts, name):
                spelled = {"settings": "--set", "variants": "--variant"}.get(name, flag(name))
                raise click.UsageError(f"{spelled} is for a single output of a recipe")
    may_skip = everything or len(members) > 1 or bool(repo or sign)
    build_members(app.stack, members, opts, repo and repo.absolute(), sign, may_skip)


def _members(
    app: App, outputs: tuple[str, ...], everything: bool, pkgbuild: Path | None
) -> list[Member]:
    if everything:
        if not app.stack.members:
            raise PkggenError(
                "this folder has no package folder and no recipe of its own",
                "name a bundled output, or start a recipe with `pkggen init --new NAME --from URL`",
            )
        return app.stack.members
    if file := app.handwritten(pkgbuild, outputs, allowed=(*_FOR_A_PKGBUILD, "repo", "sign")):
        return [app.stack.at(file.folder)]
    if not outputs and app.has_only_folders:
        raise click.UsageError("this folder holds several packages, so name some, or give --all")
    return app.stack.named(app.named(outputs))


def _is_a_package(app: App, word: str) -> bool:
    if Path(word).exists() and not (Path(word) / "PKGBUILD").exists():
        return False
    return word in (*app.workspace.outputs(), *(member.label for member in app.stack.members))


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
