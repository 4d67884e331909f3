"""Building with the rendered build.sh, which gets its sources from the cache."""

import os
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

from pkggen.build import user
from pkggen.build.bazel import with_bazel
from pkggen.build.process import run_builder
from pkggen.build.python import python_for_builder
from pkggen.build.request import Builder, Built, Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.files import write_together
from pkggen.plan.output import Plan
from pkggen.plan.source import Checkout
from pkggen.sources.gather import gather, place
from pkggen.targets.output import render
from pkggen.targets.script.document import SCRIPT
from pkggen.targets.script.keys import OutputKeys
from pkggen.targets.script.stack import Folders, stack
from pkggen.targets.script.target import script_files

_RECORDS = ".done"
_PIP_SETTINGS = (
    ".config/pip/pip.conf",
    "Library/Application Support/pip/pip.conf",
    ".pip/pip.conf",
)


def _build(plan: Plan, request: Request) -> Built:
    folder, output = request.work / "script", request.work / "output"
    plan = _with_marked_checkouts(plan)
    render(plan)  # This refuses a source that has no pin.
    files = script_files(plan, _checkouts(plan, request))
    remove(folder)
    write_together({folder / name: file for name, file in files.items()})
    downloads = gather([source for source in plan.sources if source.url], request.network)
    place(downloads, folder / "downloads")
    user.hand_over(folder)

    argv = [str(folder / SCRIPT), "--verbose", f"--jobs={request.jobs}", f"--output={output}"]
    argv += [f"--work={request.work / 'build'}", f"--downloads={folder / 'downloads'}"]
    argv += [f"--python={python_for_builder(request.python)}"] if request.python else []
    argv += [f"--bazel={request.bazel}"] if request.bazel else []
    if own := plan.table(OutputKeys).output:
        say(f"note: -o says where the results go; {own} is for when you run {SCRIPT} yourself")
    run_builder(argv, folder, _environment(request), request, plan.output)
    return Built(others=(*_wheels(plan, output), *_artifacts(plan, output)))


def _with_marked_checkouts(plan: Plan) -> Plan:
    """The script is started in the work folder, so pkggen looks in its own for the marker."""
    plan = replace(plan, components=tuple(map(_with_marked_checkouts, plan.components)))
    marker = plan.table(OutputKeys).checkout_marker
    if not (marker and plan.source.url and Path(marker).exists()):
        return plan
    say(f"note: {plan.recipe} is built from the checkout {Path.cwd()}")
    return replace(plan, source=Checkout(plan.recipe, origin=plan.source.origin, folder="."))


def _environment(request: Request) -> dict[str, str]:
    env = with_bazel(user.environment(request.work), request)
    # The builder has a home of its own, but pip must still find the user's registry.
    settings = (Path.home() / name for name in _PIP_SETTINGS)
    if found := next((path for path in settings if path.is_file() and user.can_reach(path)), None):
        env.setdefault("PIP_CONFIG_FILE", str(found))
    return env | {"PKGGEN_OFFLINE": "1"}


def _checkouts(plan: Plan, request: Request) -> Folders:
    """Each checkout as an absolute path that the builder can read."""
    folders = {}
    for recipe in stack(plan):
        for checkout in recipe.checkouts:
            folder = _folder(checkout, recipe.expects(checkout))
            if checkout is recipe.plan.source and not recipe.keys.in_place:
                folder = _copied(folder, request.work / "checkouts" / recipe.name, request)
            if not user.can_reach(folder):
                raise PkggenError(
                    f"the user that builds, nobody, cannot read {folder}",
                    "move it to a folder that any user can reach",
                )
            folders[checkout] = str(folder)
    return folders


def _folder(source: Checkout, expects: tuple[str, ...]) -> Path:
    folder = Path(source.folder)
    folder = (folder.expanduser() if source.folder.split("/")[0] == "~" else folder).absolute()
    for path in (folder, *(folder / name for name in expects)):
        if not path.exists() or not folder.is_dir():
            raise PkggenError(
                f"{source.origin}: there is no checkout at {folder}: {path} is missing",
                "start pkggen in the checkout, or name it; `pkggen explain` lists the settings",
            )
    return folder


def _copied(checkout: Path, copy: Path, request: Request) -> Path:
    """The copy leaves out what pkggen writes, or each build would look like a new source."""
    own = {path.resolve() for path in (request.folder, request.log, request.work.parent)}
    own.add(request.network.cache.resolve())

    def ignored(folder: str, names: list[str]) -> list[str]:
        # .build-id marks the work folder of a run by hand.
        paths = (Path(folder, name) for name in names)
        return [path.name for path in paths if path in own or os.path.lexists(path / ".build-id")]

    remove(copy)
    shutil.copytree(checkout.resolve(), copy, symlinks=True, ignore=ignored)
    user.hand_over(copy.parent)
    return copy


def _wheels(plan: Plan, output: Path) -> list[Path]:
    """From the script's records, since the folder may hold wheels of an earlier selection."""
    records = (output / _RECORDS / recipe.name for recipe in stack(plan))
    lines = (line.partition(" ") for path in records for line in path.read_text().splitlines())
    return [output / name for field, _, name in lines if field == "wheel" and name]


def _artifacts(plan: Plan, output: Path) -> list[Path]:
    """All but the wheels, as one archive that keeps links and modes."""
    if all(path.name == _RECORDS or path.suffix == ".whl" for path in output.iterdir()):
        return []

    def public(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return None if member.name == f"artifacts/{_RECORDS}" else member

    archive = output.with_name(f"{plan.output}-{plan.version}-artifacts.tar.gz")
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        tar.add(output, "artifacts", filter=public)
    return [archive]


BUILDER = Builder(
    _build, frozenset({"source", "bazel", "python", "remote_cache", "remote_executor"})
)
