from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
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
from pkggen.cli.stack.members import Member, attempt
from pkggen.errors import PkggenError
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.plan.output import Plan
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

    With no OUTPUT, it looks at this clone's package, or at your own recipes and package folders,
    or else at every output. A rebuild is due when a library or the Python of the last build has
    left pacman's repositories. The exit status is 0 whether or not there is work to do, and 1 if
    some releases could not be listed. For a hand-written PKGBUILD it goes by .nvchecker.toml, or
    else by the sources' addresses.

    \b
    Examples:
      pkggen outdated
      pkggen outdated tensorflow-rocm --pre --json
    """
    survey = _Survey(Tags(app.network), pre, dist, cache(lambda: _repositories(dbpath)))
    errors: list[PkggenError | None] = []
    if file := app.handwritten(pkgbuild, outputs, allowed=("pre", "as_json")):
        survey.of_a_file(file.name, file)
    elif app.stack.has_in_folders(outputs):
        members = app.stack.named(outputs) if outputs else app.stack.members
        errors += (attempt(m, partial(survey.of_a_member, is_named=bool(outputs))) for m in members)
    else:
        is_named = bool(outputs or app.workspace.clone)
        if not is_named:
            errors += app.workspace.faults.values()
        for output in app.named(outputs) if is_named else app.workspace.wanted_outputs():
            member = Member(output, app, output)
            errors.append(attempt(member, partial(survey.of_a_member, is_named=is_named)))
    warn(survey.tags.warnings)
    (_echo_json if as_json else _echo_text)(survey.found, survey.due)
    refuse(filter(None, errors))


@dataclass(frozen=True)
class _Survey:
    tags: Tags
    pre: bool
    dist: Path | None
    repositories: Callable[[], Catalogue | None]
    found: list[_Row] = field(default_factory=list)
    due: dict[str, list[str]] = field(default_factory=dict)  # each with its reasons

    def of_a_file(self, label: str, file: Handwritten) -> None:
        versions = newer_than_handwritten(file, self.tags.network, pre=self.pre)
        self.found.append((label, file.declared.one("pkgver"), versions))

    def of_a_member(self, member: Member, is_named: bool) -> None:
        label, app = member.label, member.app
        if member.file:
            self.of_a_file(label, member.file)
            return
        plan = member.plan
        reasons = _rebuild(plan, self.dist or app.root / "dist", self.repositories)
        if reasons is not None:
            self.due[label] = reasons
        can_ask = feed_of(plan) or query_of(app.workspace, plan)
        if label in self.due and not can_ask:
            warn([f"{label} may have newer releases: its recipe has no upstream.git"])
            self.found.append((label, str(plan.version), []))
        elif not (is_named or can_ask):
            warn([f"{label} is left out: its recipe has no upstream.git"])
        else:
            versions = newer(app.workspace, plan, self.tags, pre=self.pre)
            self.found.append((label, str(plan.version), list(map(str, versions))))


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
