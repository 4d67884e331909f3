"""The recipe's files and the licence are there, and its unwanted files are not."""

from collections.abc import Iterator

from pkggen.checks.finding import Finding
from pkggen.verify.installed import Installed
from pkggen.verify.result import Verdict


def check(installed: Installed) -> Iterator[Verdict]:
    if installed.planned:
        yield Verdict("files", "expected files", _findings(installed))


def _findings(installed: Installed) -> Iterator[Finding]:
    layout, folder = installed.layout, installed.root.folder

    def placed(glob: str) -> str:
        if glob.startswith("lib/"):
            return f"{layout.libdir}/{glob.removeprefix('lib/')}"
        return f"{layout.prefix}/{glob}"

    for package in installed.planned:
        for glob in (*map(placed, package.verify.files), layout.licence.format(name=package.name)):
            if not any(folder.glob(glob[1:])):
                yield Finding("error", glob, f"{glob} is missing")
        for path in (f"/{name}" for name in package.backup if not (folder / name).is_file()):
            yield Finding("error", path, f"{path} is in `backup`, and not in the package")
        for glob in map(placed, package.verify.absent):
            for path in (f"/{found.relative_to(folder)}" for found in folder.glob(glob[1:])):
                yield Finding("error", path, f"{path} should not be there")
