"""Checking a PKGBUILD where it lies, and holding it against its clone's last commit."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pkggen.aur.readings import read_file
from pkggen.bash.script import Script
from pkggen.checks import syntax
from pkggen.checks.finding import Finding
from pkggen.checks.pkgbuild import check_pkgbuild, declarations, updates
from pkggen.checks.report import Report
from pkggen.checks.run import Checker
from pkggen.editing.git import Git
from pkggen.errors import PkggenError
from pkggen.pkgbuild.following import on_its_first_machine
from pkggen.pkgbuild.srcinfo import SrcInfo, parse_srcinfo
from pkggen.plan.output import Plan
from pkggen.recipe.workspace import Workspace
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.arch.pkgbuild import pkgbuild
from pkggen.targets.arch.srcinfo import srcinfo
from pkggen.targets.traits import traits_of

_NOTHING = SrcInfo({}, {})


def check_file(
    file: Path, label: str, workspace: Workspace, checker: Checker, committed: SrcInfo | None = None
) -> Report:
    reading, srcinfo = read_file(file, label, workspace, on_every_machine=True)
    return check_pkgbuild(reading, srcinfo, file, checker, committed)


def check_rendered(workspace: Workspace, plan: Plan) -> Iterator[Finding]:
    """The mistakes that only an output's files as a whole can show."""
    if not traits_of(plan.target).goes_to_aur:
        return
    if committed := committed_info(workspace.output_folder(plan.output)):
        now = parse_srcinfo(srcinfo(metadata(plan), plan.templates))
        yield from updates.against(committed, now, lambda _key: "the last commit's .SRCINFO")
    # The bundled template gives nothing that makepkg refuses. The workspace's own may.
    if plan.templates.is_dir():
        script = Script(f"{plan.output}/PKGBUILD", pkgbuild(plan, metadata(plan)))
        yield from syntax.unreadable(script)
        yield from declarations.refused_by_makepkg(on_its_first_machine(script, _NOTHING))


def committed_info(folder: Path) -> SrcInfo | None:
    """What the last commit declares in that folder: its .SRCINFO, or else its PKGBUILD."""
    if not (
        folder.is_dir() and any((each / ".git").exists() for each in (folder, *folder.parents))
    ):
        return None
    git = Git(folder)
    with suppress(PkggenError):  # Without git, or for a file past a limit, there is no answer.
        if text := git.ask("cat-file", "blob", "HEAD:./.SRCINFO"):
            return parse_srcinfo(text)
        if text := git.ask("cat-file", "blob", "HEAD:./PKGBUILD"):
            return on_its_first_machine(Script("PKGBUILD", text), _NOTHING).written
    return None
