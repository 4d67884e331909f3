"""Tiny packages that a few lines of shell fill, pacman's databases of them, and their verdicts."""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.support.cli import pkggen
from tests.support.needs import need, need_pyalpm

# Each of these takes a path in the package. A library's SONAME is its file's name.
HELPERS = r"""
file() { mkdir -p "$(dirname "$1")"; printf "${2-}" >"$1"; }
lax=(-w -Wno-implicit-int -Wno-implicit-function-declaration) # errors from gcc 14 on
program() { file "$1"; cc "${lax[@]}" -xc - -xnone -o "$1" -Wl,--no-as-needed "${@:3}" <<<"$2"; }
library() { program "$1" "${2-}" -shared -fPIC -Wl,-soname,"${1##*/}" "${@:3}"; }
needs() { library "../outside/$2" "${3-}"; patchelf --add-needed "$2" "$1"; }
wheel() {
  site=$(compgen -G 'usr/lib/python3*/site-packages' || echo usr/lib/python3.11/site-packages)
  file "$site/$1-$2.dist-info/METADATA" "Name: $1\nVersion: $2\n"
  for each in "${@:3}"; do echo "Requires-Dist: $each"; done >>"$(echo usr/lib/*/*/"$1"-*/METADATA)"
}
"""


def fill(root, script):
    need("cc", "patchelf", "bsdtar")
    subprocess.run(["bash", "-ec", HELPERS + script], cwd=root, check=True, umask=0o022)


def _filled(folder, script):
    root = Path(tempfile.mkdtemp(dir=folder), "root")
    (root / "usr").mkdir(parents=True)
    fill(root, script)
    return root


def pacman_package(folder, name="a", script="", version="1.0", **fields):
    """`fields` are those of a .PKGINFO, each with its values between spaces."""
    root = _filled(folder, script)
    fields = {"pkgname": name, "pkgver": f"{version}-1", "arch": "x86_64", **fields}
    lines = (f"{key} = {value}\n" for key, values in fields.items() for value in values.split())
    (root / ".PKGINFO").write_text("".join(lines))
    path = root.parent / f"{name}-{version}-1-x86_64.pkg.tar"
    subprocess.run(
        ["bsdtar", "--uid=0", "-cf", path, *sorted(p.name for p in root.iterdir())],
        cwd=root,
        check=True,
    )
    return path


def deb(folder, name="aa", script="", version="1.0", **fields):
    need("dpkg-deb")
    root = _filled(folder, script)
    fields = {"Package": name, "Version": f"{version}-1", "Architecture": "amd64", **fields}
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in fields.items()))
    path = root.parent / f"{name}_{version}-1.deb"
    subprocess.run(
        ["dpkg-deb", "-Znone", "--root-owner-group", "-b", root, path],
        check=True,
        capture_output=True,
    )
    return path


def repository(dbpath, *packages):
    """A DBPath as `pacman -Sy` and `pacman -Fy` leave it."""
    need("repo-add")
    need_pyalpm()
    (dbpath / "sync").mkdir(parents=True)
    subprocess.run(["repo-add", "-q", dbpath / "sync/core.db.tar.gz", *packages], check=True)
    return dbpath


def verdicts(folder, *args, **options):
    """The results of `verify`, as {status: {the check's name: its details}}."""
    done = pkggen(folder, "verify", "--json", *args, status=None, **options)
    found = {}
    for result in json.loads(done.stdout):
        details = found.setdefault(result["status"], {})
        details[result["name"]] = details.get(result["name"], "") + result["detail"]
    assert done.exit_code == ("failed" in found)
    return found


def faults(found):
    """Each status but "passed", with its checks."""
    return {status: set(checks) for status, checks in found.items() if status != "passed"}
