"""`bump` and `render`."""

import re
from contextlib import nullcontext
from functools import partial

import click

from pkggen.cli import findings
from pkggen.cli.app import App
from pkggen.cli.handwritten.checking import echo_fixed, echo_written, editing
from pkggen.cli.handwritten.opening import has_just_finished
from pkggen.cli.report import echo_diff, shown, warn
from pkggen.editing import journal
from pkggen.errors import PkggenError
from pkggen.pkgbuild.edits.version import with_next_release
from pkggen.pkgbuild.handwritten import Handwritten
from pkggen.pkgbuild.vercmp import vercmp
from pkggen.release.handwritten.bump import bumped
from pkggen.release.handwritten.fix import checked, fix_handwritten
from pkggen.release.outdated import newer_than_handwritten


def bump(
    app: App, old: Handwritten, given: str, *, repin: bool, fix: bool, no_check: bool, dry_run: bool
) -> None:
    """`given` is the command line's VERSION; it is empty for a rebuild."""
    if not given and has_just_finished("rebuild"):
        click.echo(f"{old.name}: now at {old.info.version}")
        return
    old.require_known()
    start = old if given else with_next_release(old)
    moved = bumped(start, _version(app, old, given), app.network, repin=repin)
    before, after = old.info.version, moved.file.info.version
    with editing(old, findings.checker_for(app.network, siblings=app.siblings)) as writer:
        writer.write(moved.file)
        fixed = fix_handwritten(writer, app.on_disk) if fix else None
        draft, job = writer.draft, "bump" if given else "rebuild"
        with nullcontext() if dry_run else journal.writing(draft, job, app.network.cache):
            if vercmp(after, before) < 0:
                warn([f"pacman would see {after} as older than {before}; raise epoch to go back"])
            warn(moved.warnings)
            move = f"already at {after}" if before == after else f"{before} -> {after}"
            click.echo(f"{old.name}: {move}")
            for name in moved.summed:
                click.echo(f"summed {name}")
            for name, fingerprint in moved.signers.items():
                click.echo(f"{name} is signed by {fingerprint}")
            if fixed:
                echo_fixed(app, fixed, writer, dry_run)
            elif dry_run:
                echo_diff(old.label, old.content, moved.file.content)
            echo_written(list(draft.files()), dry_run)
        if fixed:
            findings.echo_advice(fixed.after)
        elif not no_check:
            findings.advise_from(partial(checked, writer, app.on_disk))


def _version(app: App, old: Handwritten, given: str) -> str:
    now = old.info.one("pkgver")
    if given == "latest":
        given = [now, *newer_than_handwritten(old, app.network)][-1]
    if not re.fullmatch(r"[\w.+~@-]*", given, re.ASCII):
        raise click.UsageError(f"{given!r} is not a version; write it like 1.2.3")
    if re.match(r"v\d", given) and not now.startswith("v"):
        return given[1:]
    return given or now


def render(app: App, file: Handwritten, check: bool) -> None:
    with editing(file, findings.checker_for(app.network)) as writer:
        writer.write(file)
        draft = writer.draft
        if not draft.files():
            if not check:
                click.echo(f"{shown(file.folder / '.SRCINFO')} is up to date")
        elif check:
            echo_diff(".SRCINFO", draft.before[".SRCINFO"], draft.changed[".SRCINFO"])
            raise PkggenError(".SRCINFO is not what the PKGBUILD gives", "run `pkggen render`")
        else:
            with journal.writing(draft, "render", app.network.cache) as written:
                echo_written(written)
