"""Repack installed Debian libraries as pacman packages, and print what `verify` finds in them.

Usage: scripts/try-libraries COUNT

Each is a -dev package with the libraries of its source that it depends on, moved to Arch's
folders. It is judged once with no database, and once with one of all that is installed here.
"""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

FIELDS = "${Package}\t${source:Package}\t${Provides}\t${Pre-Depends},${Depends},${Recommends}\n"
TRIPLET = "/x86_64-linux-gnu"


def installed():
    """By name: its source, what it provides, and what it depends on."""
    said = subprocess.check_output(["dpkg-query", "-W", f"-f={FIELDS}"], text=True)
    rows = (line.split("\t") for line in said.splitlines())
    return {name: (source, names_in(has), names_in(needs)) for name, source, has, needs in rows}


def names_in(field):
    return re.findall(r"(?:^|[,|]) *([a-z0-9][^\s,|:]*)", field)


def files_of(name):
    listed = subprocess.check_output(["dpkg-query", "-L", name], text=True).splitlines()
    paths = [Path(line) for line in listed if line.startswith("/")]
    return [path for path in paths if len(path.parts) > 2 and (path.is_symlink() or path.is_file())]


def moved(text):
    """As Arch has it: with no folder for the machine, and with /lib and /sbin in /usr."""
    text = re.sub(
        r"(?<![\w}])/(lib|bin|sbin)/", r"/usr/\1/", re.sub(rf"{TRIPLET}(?![\w-])", "", text)
    )
    return text.replace("/usr/sbin/", "/usr/bin/")


def content_of(path):
    content = path.read_bytes()
    if path.suffix == ".cmake" and TRIPLET in str(path):  # It now lies one folder higher.
        up = b'get_filename_component(_IMPORT_PREFIX "${_IMPORT_PREFIX}" PATH)\n'
        content = content.replace(up, b"", 1).replace(b'/../../../../"', b'/../../../"')
    if path.suffix in (".pc", ".cmake"):
        return moved(content.decode()).encode()
    return content


def repack(folder, name, members, packages):
    """`members` are the Debian packages that become one."""
    provides = {*members, *(entry for each in members for entry in packages[each][1])} - {name}
    known = {*packages, *(entry for _, has, _ in packages.values() for entry in has)}
    depends = {entry for each in members for entry in packages[each][2]} & known - provides - {name}
    lines = [f"pkgname = {name}", "pkgver = 1-1", "arch = x86_64", "size = 0"]
    lines += [f"provides = {entry}" for entry in provides] + [f"depend = {d}" for d in depends]
    lines += [f"conflict = {member}" for member in members if member != name]
    file = folder / f"{name}-1-1-x86_64.pkg.tar"
    with tarfile.open(file, "w") as archive:
        add(archive, tarfile.TarInfo(".PKGINFO"), "\n".join([*lines, ""]).encode())
        paths = {moved(str(path))[1:]: path for each in members for path in files_of(each)}
        for place, path in paths.items():
            member = tarfile.TarInfo(place)
            member.mode = path.lstat().st_mode & 0o7777
            if path.is_symlink():
                target = path.parent.resolve() / path.readlink()
                member.type, member.linkname = tarfile.SYMTYPE, moved(os.path.normpath(target))
                archive.addfile(member)
            else:
                add(archive, member, content_of(path))
    return file


def add(archive, member, content):
    member.size = len(content)
    archive.addfile(member, io.BytesIO(content))


def database(folder, packages):
    """In the form that `pacman -Sy` and `pacman -Fy` leave. repo-add would take minutes."""
    (folder / "sync").mkdir()
    with tarfile.open(folder / "sync/core.files", "w") as archive:
        for name, (_, provides, depends) in packages.items():
            fields = {"NAME": [name], "VERSION": ["1-1"], "PROVIDES": provides, "DEPENDS": depends}
            paths = {Path(moved(str(path))[1:]) for path in files_of(name)}
            folders = {f"{parent}/" for path in paths for parent in path.parents[:-1]}
            for file, lists in (
                ("desc", fields),
                ("files", {"FILES": [*map(str, paths), *folders]}),
            ):
                text = "".join(f"%{key}%\n" + "\n".join([*v, "\n"]) for key, v in lists.items())
                add(archive, tarfile.TarInfo(f"{name}-1-1/{file}"), text.encode())
    (folder / "sync/core.db").symlink_to("core.files")


def main(count, folder):
    packages, totals = installed(), Counter()
    names = [name for name in packages if re.fullmatch(r"lib.*-dev", name)]
    names = [name for name in names if not re.search(r"cross|gcc|stdc|libc6?-|clang|llvm", name)]
    database(folder, packages)
    for name in names[:: max(len(names) // count, 1)][:count]:
        members = [name]
        for member in members:
            source, _, depends = packages[member]
            members += {d for d in depends if packages.get(d, [""])[0] == source} - {*members}
        file = repack(folder, name, members, packages)
        totals["packages"] += 1
        for options in ([], ["--dbpath", folder]):
            argv = [
                sys.executable,
                "-m",
                "pkggen",
                "verify",
                "--json",
                "--no-recipe",
                *options,
                file,
            ]
            done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
            for result in json.loads(done.stdout or "[]"):
                if result["status"] in ("failed", "warning"):
                    kind = f"{result['status']}[{result['name']}]"
                    kind += " with the database" if options else ""
                    totals[kind] += 1
                    print(f"{kind}: {name}: {result['detail']}", flush=True)
            if not done.stdout:
                totals["refused"] += 1
                print(done.stderr)
        file.unlink()
    print(", ".join(f"{number} {kind}" for kind, number in sorted(totals.items())))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]), Path(temporary))
