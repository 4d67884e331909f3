"""Real inputs, fetched once through apt and pip. Treat what these return as read-only.

They are kept in $PKGGEN_TEST_CACHE, by default /var/tmp/pkggen-tests-UID, where makepkg's
ordinary user can read them.
"""

import email
import fcntl
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import lack, need

SYSTEM_PYTHON = "/usr/bin/python3"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
TENSORFLOW_VERSION = "2.14.1"


def cache_folder():
    default = f"/var/tmp/pkggen-tests-{os.geteuid()}"
    return Path(os.environ.get("PKGGEN_TEST_CACHE") or default).resolve()


def cached(name, fill):
    """The cache's folder of this name, which fill(folder) fills once among all processes."""
    root = cache_folder()
    root.mkdir(parents=True, exist_ok=True)
    folder, done = root / name, root / f"{name}.done"
    with (root / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # A marker and no rename, since a venv cannot be moved.
        if not (done.exists() and folder.exists()):
            done.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            _run("chmod", "a+rx", root)
            _run("chmod", "-R", "a+rX", folder)
            done.touch()
    return folder


def debian_source(name, suite="bookworm"):
    """The upstream tarball (NAME_VERSION.orig.tar.*) of a Debian source package."""

    def fill(folder):
        with _apt("deb-src", suite) as apt_get:
            _run(*apt_get, "source", "--download-only", "--tar-only", name, cwd=folder)

    folder = cached(f"source-{name}-{suite}", fill)
    (tarball,) = (path for path in folder.glob("*.orig.tar.*") if path.suffix != ".asc")
    return tarball


def tensorflow_orig():
    """Debian's repack of TensorFlow 2.14.1, a .tar.xz."""
    tarball = debian_source("tensorflow", "sid")
    if not tarball.name.startswith(f"tensorflow_{TENSORFLOW_VERSION}"):
        raise RuntimeError(f"the tests expect {TENSORFLOW_VERSION}; Debian has {tarball.name}")
    return tarball


def tensorflow_tar_gz():
    """The same tree as a .tar.gz, with the top folder tensorflow-2.14.1."""
    name = f"tensorflow-{TENSORFLOW_VERSION}.tar.gz"

    def fill(folder):
        script = 'set -o pipefail; xz -dc "$1" | gzip -n >"$2"'
        _run("bash", "-c", script, "-", tensorflow_orig(), folder / name)

    return cached("tensorflow-tar-gz", fill) / name


def makepkg7():
    """A program that runs Debian sid's makepkg, 7.1 or later, with its own library and settings."""

    def fill(folder):
        with _apt("deb", "sid") as apt_get:
            _run(*apt_get, "download", "makepkg", cwd=folder)
        (package,) = folder.glob("*.deb")
        _run("dpkg-deb", "--extract", package, folder)
        launcher = folder / "bin" / "makepkg"
        launcher.parent.mkdir()
        launcher.write_text(
            "#!/bin/sh\n"
            f"root={shlex.quote(str(folder))}\n"
            'export MAKEPKG_LIBRARY="$root/usr/share/makepkg"\n'
            'export MAKEPKG_CONF="${MAKEPKG_CONF:-$root/etc/makepkg.conf}"\n'
            'exec "$root/usr/bin/makepkg" "$@"\n'
        )
        launcher.chmod(0o755)

    return cached("makepkg-sid", fill) / "bin" / "makepkg"


def gnupg_2_4():
    """The folder of its programs. Debian 12 has 2.2, which knows no keyboxd."""
    need("micromamba")

    def fill(folder):
        options = ("--quiet", "--yes", "--prefix", folder / "prefix", "-c", "conda-forge")
        _run("micromamba", "create", *options, "gnupg=2.4.5")

    return cached("gnupg-2.4.5", fill) / "prefix/bin"


def wheel(requirement):
    """The wheel of a requirement such as "tensorflow-cpu==2.15.0", for the system's Python."""
    if not _run(SYSTEM_PYTHON, "--version").startswith("Python 3.11."):
        lack("Python 3.11")

    def fill(folder):
        _pip(SYSTEM_PYTHON, "download", "--no-deps", "--dest", folder, requirement)

    (path,) = cached("wheel-" + re.sub(r"[^\w.]+", "-", requirement), fill).glob("*.whl")
    return path


def sdist(requirement):
    """The source archive of a requirement such as "wrapt==1.17.2"."""
    need("pip3")

    def fill(folder):
        options = ("--no-deps", "--no-build-isolation", "--no-binary=:all:", "--dest", folder)
        _pip(SYSTEM_PYTHON, "download", *options, requirement)

    (path,) = cached("sdist-" + re.sub(r"[^\w.]+", "-", requirement), fill).glob("*.tar.gz")
    return path


def python_for(wheel):
    """The Python of a venv that has this wheel's dependencies, and not the wheel."""

    def fill(folder):
        _run(SYSTEM_PYTHON, "-m", "venv", folder)
        # pip itself passes over those whose marker asks for an extra or another platform.
        if requirements := _requirements(wheel):
            _pip(folder / "bin" / "python", "install", *requirements)

    return cached(f"python-{Path(wheel).stem}", fill) / "bin" / "python"


def _requirements(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (n for n in archive.namelist() if re.fullmatch(r"[^/]+-info/METADATA", n))
        return email.message_from_bytes(archive.read(name)).get_all("Requires-Dist", [])


def _pip(python, command, *args):
    _run(python, "-m", "pip", command, "--quiet", "--only-binary=:all:", *args)


@contextmanager
def _apt(kind, suite):
    """An apt-get command line that sees one suite of the system's mirror, in a private state."""
    need("apt-get")
    mirrors = _run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise RuntimeError("apt knows no Debian mirror: run scripts/setup")
    with tempfile.TemporaryDirectory() as temp:
        state = Path(temp)
        state.chmod(0o755)  # apt downloads as the user _apt
        (state / "lists" / "partial").mkdir(parents=True)
        sources = state / "sources.list"
        sources.write_text(f"{kind} [signed-by={KEYRING}] {mirrors[0]} {suite} main\n")
        settings = {
            "Dir::Etc::SourceList": sources,
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": state / "lists",
            "Dir::Cache": state,
            "Acquire::Languages": "none",
            "Acquire::Retries": 3,
        }
        apt_get = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
        _run(*apt_get, "--error-on=any", "update")
        yield apt_get


def _run(*argv, cwd=None):
    result = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{shlex.join(map(str, argv))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout
