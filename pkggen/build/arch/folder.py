"""The folder that makepkg runs in, and what it leaves."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pkggen.build import user
from pkggen.build.request import Request
from pkggen.build.work import remove
from pkggen.files import File, write_together
from pkggen.plan.output import Plan
from pkggen.plan.source import GitSource
from pkggen.sources.gather import gather, place
from pkggen.targets.arch.places import stage_name

# With these makepkg runs prepare() and build() as ever, and makes no package.
ANALYSIS_FLAGS = ("--nocheck", "--noarchive")


def lay_out_sources(plan: Plan, request: Request, folder: Path) -> None:
    """makepkg finds every source in place, verified, and so downloads nothing."""
    gathered = gather(plan.alone.sources, request.network)
    src = user.make_folder(folder / "src")
    for source in gathered:
        remove(folder / source.name)
        remove(src / source.name)
    place(gathered, folder)
    for source in gathered:
        user.hand_over(folder / source.name)
        if not isinstance(source, GitSource):
            # As makepkg would; but it does not when it only repackages.
            (src / source.name).symlink_to(folder / source.name)


def write_files(plan: Plan, rendered: Mapping[str, File], folder: Path) -> None:
    """The PKGBUILD and what it names, but for the sources, which are there already."""
    sources = {source.name for source in plan.sources}
    files = {folder / name: file for name, file in rendered.items() if name not in sources}
    write_together(files)
    user.hand_over(*files)


def wheels_of(variant: str, src: Path) -> list[Path]:
    return sorted((src / stage_name(variant)).glob("wheel/*.whl"))


def debug_packages(pkgbase: str, pkgnames: Iterable[str], packages: Path) -> list[Path]:
    name = f"{pkgbase}-debug"
    if name in pkgnames:
        return []
    found = (path for path in packages.iterdir() if path.name.rsplit("-", 3)[0] == name)
    return sorted(path for path in found if path.is_file())


def packages_in(folder: Path) -> tuple[Path, ...]:
    return tuple(sorted(path for path in folder.glob("*.pkg.tar*") if path.suffix != ".sig"))
