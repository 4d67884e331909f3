"""Running `pkggen build`, and looking into what it made."""

import json
import subprocess

from tests.support.cli import start_pkggen
from tests.support.tools import make_reachable, need


def build_environment(cache):
    """A cache that the builder's user can reach, so that the work folder is in it."""
    need("makepkg", "pacman", "fakeroot", "bsdtar")
    cache.mkdir(exist_ok=True)
    make_reachable(cache)
    return {"PKGGEN_CACHE": str(cache)}


def build(folder, *args, cache=None, status=0, env=None, **options):
    """By default the cache is FOLDER.cache."""
    folder.mkdir(exist_ok=True)
    env = build_environment(cache or folder.with_name(f"{folder.name}.cache")) | (env or {})
    process = start_pkggen(folder, "build", *args, env=env, **options)
    stdout, stderr = process.communicate()
    assert process.returncode == status, stdout + stderr
    return subprocess.CompletedProcess(args, status, stdout, stderr)


def manifest(folder):
    [path] = (folder / "dist").glob("*.manifest.json")
    return json.loads(path.read_text())


def package(folder, name):
    [path] = (folder / "dist").glob(f"{name}-[0-9]*.pkg.tar*")
    return path


def unpack(path, folder):
    folder.mkdir(exist_ok=True)
    subprocess.run(["bsdtar", "-xf", path, "-C", folder], check=True)
    return folder
