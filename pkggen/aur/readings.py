"""Reading a PKGBUILD from wherever it is: a file, a git revision, or what a recipe gives."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pkggen.bash.script import Script
from pkggen.editing.git import FILE, PROGRAM, Tree
from pkggen.errors import PkggenError
from pkggen.pkgbuild.files import read_files
from pkggen.pkgbuild.following import (
    USUAL_MACHINE,
    Pkgbuild,
    follow,
    on_its_first_machine,
    other_machines,
)
from pkggen.pkgbuild.reading import Reading, read, version_of
from pkggen.pkgbuild.sources import Locate, files_in
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.targets.arch import pkgbuild as rendering
from pkggen.targets.arch.metadata import metadata


def pkgbuild_in(path: Path) -> Path:
    file = path / "PKGBUILD" if path.is_dir() else path
    if not file.is_file():
        raise PkggenError(f"{path} has no PKGBUILD", "name a PKGBUILD, or a folder that has one")
    return file


def read_file(
    file: Path, label: str, workspace: Workspace, *, on_every_machine: bool = False
) -> tuple[Reading, SrcInfo]:
    """With the .SRCINFO that lies beside it."""
    script, srcinfo = read_files(file, label)
    pkgbuild = on_its_first_machine(script, srcinfo)
    if pkgbuild.is_complete and not (pkgbuild.info.packages or pkgbuild.written.one("pkgver")):
        raise PkggenError(f"{label} sets no pkgname and no pkgver", "name a PKGBUILD")
    locate = files_in(file.parent)
    reading = read(pkgbuild, locate, _like(pkgbuild, workspace))
    if on_every_machine:
        reading = _with_others(reading, srcinfo, locate)
    return reading, srcinfo


def read_plan(plan: Plan) -> Reading:
    """The PKGBUILD that the plan renders to. Its sources need no pins yet."""
    script = Script("PKGBUILD", rendering.pkgbuild(plan, metadata(plan)))
    paths = {source.name: source.path for source in plan.sources}
    machine = USUAL_MACHINE if plan.machine == "any" else plan.machine
    reading = read(follow(script, SrcInfo({}, {}), machine), paths.get, plan)
    return _with_others(reading, SrcInfo({}, {}), paths.get)


def read_commit(tree: Tree, label: str, workspace: Workspace) -> Reading:
    if "PKGBUILD" not in tree:
        raise PkggenError(f"{label}: there is no such file", "name a revision that has one")
    # makepkg reads only the files at the top.
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        for name, blob in tree.items():
            if blob.mode in (FILE, PROGRAM) and "/" not in name and name != "..":
                Path(scratch, name).write_bytes(blob.content)
        return read_file(Path(scratch, "PKGBUILD"), label, workspace, on_every_machine=True)[0]


def _with_others(reading: Reading, srcinfo: SrcInfo, locate: Locate) -> Reading:
    others = {}
    for machine in other_machines(reading.pkgbuild):
        like = reading.like.on(machine) if reading.like else None
        others[machine] = read(follow(reading.pkgbuild.script, srcinfo, machine), locate, like)
    return replace(reading, others=others)


def _like(pkgbuild: Pkgbuild, workspace: Workspace) -> Plan | None:
    """What a recipe gives for this package: at its version, or else at the recipe's own."""
    pkgbase = pkgbuild.info.one("pkgbase")
    if not (pkgbase and (output := workspace.output_for(pkgbase))):
        return None
    # A version like r12.gabc is refused with a ValueError, once it is compared.
    with suppress(PkggenError, ValueError):
        return resolve(workspace, output, at=version_of(pkgbuild.info))
    with suppress(PkggenError):
        return resolve(workspace, output)
    return None
