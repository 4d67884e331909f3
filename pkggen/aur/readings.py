"""Reading a PKGBUILD from wherever it is: a file, a git revision, or what a recipe gives."""

import tempfile
from contextlib import suppress
from pathlib import Path

from pkggen.editing.git import FILE, PROGRAM, Tree
from pkggen.errors import PkggenError
from pkggen.pkgbuild.reading import Reading, read, script_of, version_of
from pkggen.pkgbuild.script import Script, follow
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.output import Plan
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.arch.pkgbuild import pkgbuild


def pkgbuild_in(path: Path) -> Path:
    file = path / "PKGBUILD" if path.is_dir() else path
    if not file.is_file():
        raise PkggenError(f"{path} has no PKGBUILD", "name a PKGBUILD, or a folder that has one")
    return file


def read_file(file: Path, label: str, workspace: Workspace) -> tuple[Reading, SrcInfo]:
    """With the .SRCINFO that lies beside it."""
    script, srcinfo = script_of(file, label)
    if not (script.info.packages or script.written.one("pkgver") or not script.is_complete):
        raise PkggenError(f"{label} sets no pkgname and no pkgver", "name a PKGBUILD")
    return read(script, files_in(file.parent), _like(script, workspace)), srcinfo


def read_plan(plan: Plan) -> Reading:
    """The PKGBUILD that the plan renders to. Its sources need no pins yet."""
    text = pkgbuild(plan, metadata(plan))
    paths = {source.name: source.path for source in plan.sources}
    return read(follow(text, "PKGBUILD", SrcInfo({}, {}), plan.machine), paths.get, plan)


def read_commit(tree: Tree, label: str, workspace: Workspace) -> Reading:
    if "PKGBUILD" not in tree:
        raise PkggenError(f"{label}: there is no such file", "name a revision that has one")
    # makepkg reads only the files at the top.
    with tempfile.TemporaryDirectory(prefix="pkggen-") as scratch:
        for name, blob in tree.items():
            if blob.mode in (FILE, PROGRAM) and "/" not in name and name != "..":
                Path(scratch, name).write_bytes(blob.content)
        return read_file(Path(scratch, "PKGBUILD"), label, workspace)[0]


def _like(script: Script, workspace: Workspace) -> Plan | None:
    """What a recipe gives for this package: at its version, or else at the recipe's own."""
    if not (output := workspace.output_for(script.info.one("pkgbase"))):
        return None
    # A version like r12.gabc is refused with a ValueError, once it is compared.
    with suppress(PkggenError, ValueError):
        return resolve(workspace, output, at=version_of(script.info))
    with suppress(PkggenError):
        return resolve(workspace, output)
    return None
