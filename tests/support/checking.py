"""A tiny project to check: a tree of given files, and a recipe with one given layer."""

import difflib
import io
import json
import subprocess
import tarfile
from dataclasses import dataclass

from tests.support.cli import pkggen
from tests.support.needs import need, need_pyalpm

RECIPE = """\
name = "tiny"
{top}
[output.tiny]
version = "1.2"
[[layer]]
description = "A tiny project"
license = "MIT"
source = {source}
[[layer]]
{layer}
"""
SOURCE = '{ url = "https://example.org/tiny-{version}.tar.gz" }'


@dataclass
class Checked:
    findings: list
    notes: str  # stderr, which says what went unchecked

    @property
    def brief(self):
        return sorted((f["severity"], f["check"], f["subject"]) for f in self.findings)

    def about(self, subject):
        (finding,) = (f for f in self.findings if f["subject"] == subject)
        return f"{finding['message']}\n{finding['fix']}"


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_recipe(folder, layer, top="", source=SOURCE):
    return write_files(folder, {"pkggen.toml": RECIPE.format(layer=layer, top=top, source=source)})


def checked(folder, *args, mirror=None):
    result = pkggen(folder, "check", *args, "--json", status=None, mirror=mirror)
    assert result.stdout, result.stderr
    findings = json.loads(result.stdout)
    assert result.exit_code == any(finding["severity"] == "error" for finding in findings)
    return Checked(findings, result.stderr)


def check_tiny(folder, files, layer, *args, own=None, top="", mirror=None):
    """`own` are the files beside the recipe."""
    tree = write_files(folder / "tree", files)
    write_files(write_recipe(folder, layer, top), own or {})
    return checked(folder, "tiny", "--source", tree, *args, mirror=mirror)


def diff(path, old, new):
    lines = difflib.unified_diff(
        old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"
    )
    return "".join(lines)


def tar_of(files, top="tiny-1.2/", tar_format=tarfile.PAX_FORMAT, more=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tar_format) as tar:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(top + name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
        for member in more:
            tar.addfile(member)
    return packed.getvalue()


def sync_database(dbpath, name, packages):
    """Have repo-add make DBPATH/sync/NAME.db. A package is "NAME VERSION [PROVIDES|+DEPEND]..."."""
    need("repo-add")
    need_pyalpm()
    sync, files = write_files(dbpath / "sync", {}), []
    for package in packages:
        pkgname, version, *provides = package.split()
        info = f"pkgname = {pkgname}\npkgver = {version}\narch = any\nsize = 0\n"
        for entry in provides:
            info += f"depend = {entry[1:]}\n" if entry[0] == "+" else f"provides = {entry}\n"
        files.append(dbpath / f"{pkgname}.pkg.tar")
        files[-1].write_bytes(tar_of({".PKGINFO": info}, top=""))
    subprocess.run(["repo-add", "-q", sync / f"{name}.db.tar.gz", *files], check=True)
    return dbpath
