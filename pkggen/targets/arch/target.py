"""Arch Linux: a PKGBUILD, its .SRCINFO, and a .gitignore for the AUR."""

import re
from collections.abc import Iterator

from pkggen.errors import PkggenError
from pkggen.filenames import LOCK_FILE, SETTINGS_FILE
from pkggen.files import File
from pkggen.plan.output import Plan
from pkggen.targets.arch import licensing
from pkggen.targets.arch.metadata import metadata
from pkggen.targets.arch.pkgbuild import pkgbuild
from pkggen.targets.arch.srcinfo import srcinfo
from pkggen.targets.target import Previous, Target
from pkggen.targets.templating import render_template

FOLDERS = ("keys", "LICENSES")  # the only ones that the AUR takes
_OWN_FILES = (".gitignore", ".SRCINFO", "PKGBUILD", LOCK_FILE, SETTINGS_FILE)


def package_files(plan: Plan, previous: Previous) -> list[str]:
    """The files that belong in the package's repository, if they exist."""
    local = [source.name for source in plan.sources if source.path or source.is_missing]
    names = [*_OWN_FILES, *local, *_attachments(plan), *(key.file for key in plan.keys)]
    if licensing.is_licensed(plan, previous):
        names += licensing.FILES
    return list(dict.fromkeys([*names, *plan.keep, *plan.spare]))


def _attachments(plan: Plan) -> dict[str, File]:
    files = (file for package in plan.packages for file in (package.scriptlet, package.changelog))
    return {file.name: File(file.content) for file in files if file}


def _render(plan: Plan, previous: Previous) -> dict[str, File]:
    reserved = (*_OWN_FILES, "src", "pkg", *(licensing.FILES if plan.packaging_license else ()))
    for source in (source for source in plan.sources if source.name in reserved):
        raise PkggenError(f'{source.origin}: a source cannot be "{source.name}"', "rename it")
    for name in (name for name in _attachments(plan) if name in reserved):
        raise PkggenError(f'{plan.output}: install or changelog cannot be "{name}"', "rename it")
    base, names = metadata(plan), package_files(plan, previous)
    allowed = dict.fromkeys(path for name in names for path in _allowing(name))
    texts = {
        "PKGBUILD": pkgbuild(plan, base),
        ".SRCINFO": srcinfo(base, plan.templates),
        ".gitignore": render_template("arch/gitignore.j2", {"allowed": allowed}, plan.templates),
    }
    files = {name: File(text.encode()) for name, text in texts.items()} | _attachments(plan)
    files |= {source.name: File(source.path.read_bytes()) for source in plan.sources if source.path}
    return files | licensing.files(plan, names, previous)


def _lacks(plan: Plan, previous: Previous) -> Iterator[str]:
    return licensing.warnings(plan, package_files(plan, previous), previous)


def _allowing(name: str) -> list[str]:
    """git does not look into an ignored folder, so each folder on the way is allowed too."""
    parts = re.sub(r"[\\*?\[]| $", r"\\\g<0>", name).rstrip("/").split("/")
    paths = ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    # `*` also matches inside an allowed folder. Only the name can tell that it is one.
    is_folder = name.endswith("/") or (parts[0] in FOLDERS and "." not in parts[-1])
    return [*paths, f"{paths[-1]}/**"] if is_folder else paths


TARGET = Target(_render, "sha512", lambda _plan: "PKGBUILD", licensing.generated_part, lacks=_lacks)
