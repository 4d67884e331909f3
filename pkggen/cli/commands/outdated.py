from collections.abc import Callable
from functools import cache
from pathlib import Path

import click

from pkggen.build.manifest import read_manifest
from pkggen.cli.app import App, pass_app
from pkggen.cli.options import (
    EXISTING,
    dbpath_option,
    json_option,
    outputs_argument,
    pkgbuild_option,
)
from pkggen.cli.report import echo_json, echo_table, refuse, warn
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.release import rebuild
from pkggen.release.outdated import Tags, feed_of, newer, newer_than_handwritten, query_of
from pkggen.sources import pacman
from pkggen.sources.catalogue import Catalogue
from pkggen.targets.traits import traits_of

_Row = tuple[str, str, list[str]]  # an output, its version, and the newer ones


@click.command("outdated")
@outputs_argument
@pkgbuild_option
@click.option("--pre", is_flag=True, help="Also list pre-releases.")
@click.option("--dist", metavar="DIR", type=EXISTING, help="Look for builds here, not in dist/.")
@dbpath_option
@json_option
@pass_app
def command(
    app: App,
    outputs: tuple[str, ...],
    pkgbuild: Path | None,
    pre: bool,
    dist: Path | None,
    dbpath: Path | None,
    as_json: bool,
) -> None:
    """List the newer upstream releases of each output, and say when a rebuild is due.

    With no OUTPUT, it looks at this clone's package, or at your own recipes, or else at every
    output. A rebuild is due when a library or the Python of the last build has left pacman's
    repositories. The exit status is 0 whether or not there is work to do, and 1 if an output's
    tags could not be listed. For a hand-written PKGBUILD it goes by .nvchecker.toml, or else by
    the sources' addresses.

    \b
    Examples:
      pkggen outdated
      pkggen outdated tensorflow-rocm --pre --json
    """
    if file := app.handwritten(pkgbuild, outputs, allowed=("pre", "as_json")):
        row = (
            file.name,
            file.declared.one("pkgver"),
            newer_than_handwritten(file, app.network, pre=pre),
        )
        (_echo_json if as_json else _echo_text)([row], {})
        return
    workspace, tags = app.workspace, Tags(app.network)
    everything = not (outputs or workspace.clone)
    repositories = cache(lambda: _repositories(dbpath))
    found: list[_Row] = []
    errors = list(workspace.faults.values()) if everything else []
    due: dict[str, list[str]] = {}
    for output in workspace.wanted_outputs() if everything else app.named(outputs):
        try:
            plan = resolve(workspace, output)
            if (reasons := _rebuild(plan, dist or app.root / "dist", repositories)) is not None:
                due[output] = reasons
            can_ask = feed_of(plan) or query_of(workspace, plan)
            if output in due and not can_ask:
                warn([f"{output} may have newer releases: its recipe has no upstream.git"])
                found.append((output, str(plan.version), []))
            elif everything and not can_ask:
                warn([f"{output} is left out: its recipe has no upstream.git"])
            else:
                versions = [str(version) for version in newer(workspace, plan, tags, pre=pre)]
                found.append((output, str(plan.version), versions))
        except PkggenError as error:
            errors.append(error)
    warn(tags.warnings)
    (_echo_json if as_json else _echo_text)(found, due)
    refuse(errors)


def _repositories(dbpath: Path | None) -> Catalogue | None:
    try:
        return pacman.catalogue(dbpath or pacman.DBPATH, rebuild.is_library, installed=False)
    except PkggenError as error:
        if dbpath:
            raise
        warn([f"cannot tell whether a rebuild is due: {error.message}"])
        return None


def _rebuild(
    plan: Plan, dist: Path, repositories: Callable[[], Catalogue | None]
) -> list[str] | None:
    """The reasons for one. None with no build of this release, or no repositories."""
    if not traits_of(plan.target).goes_to_aur:
        return None
    manifest = read_manifest(dist, plan.output)
    is_current = (manifest.version, manifest.release) == (str(plan.version), plan.release)
    if not (is_current and manifest.linked and (catalogue := repositories())):
        return None
    reasons = []
    for name, linked in manifest.linked.items():
        moved = rebuild.moved(plan, name, linked.sonames, linked.python, catalogue)
        reasons += [f"{name} {reason}" for reason in moved]
    sonames = {soname for linked in manifest.linked.values() for soname in linked.sonames}
    if unlisted := ", ".join(rebuild.unlisted(sonames, catalogue)):
        warn([f"{plan.output}: no repository is known to have {unlisted}; try `pacman -Fy`"])
    return reasons


def _echo_json(found: list[_Row], due: dict[str, list[str]]) -> None:
    rows = []
    for output, now, later in found:
        row = {"output": output, "version": now, "latest": [now, *later][-1], "newer": later}
        rows.append(row | {"rebuild": due[output]} if output in due else row)
    echo_json(rows)


def _echo_text(found: list[_Row], due: dict[str, list[str]]) -> None:
    if found:
        rows = [
            (output, now, " ".join(later) or ("none" if due.get(output) else "up to date"))
            for output, now, later in found
        ]
        echo_table([("OUTPUT", "VERSION", "NEWER"), *rows])
    for output, reasons in due.items():
        if reasons:
            click.echo("\n  ".join([f"a rebuild is due: pkggen bump --rebuild {output}", *reasons]))
