"""Each check of `verify` fails on a package that is broken for it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.building import build, package, unpack
from tests.support.cli import pkggen, start_pkggen
from tests.support.tools import need
from tests.support.workspace import tarball

SOURCE = {
    "small.c": "int add(int a, int b) { return a + b; }\n",
    "small.h": "int add(int a, int b);\n",
    "small.pc": "prefix=/usr\nName: small\nDescription: In /home\nVersion: 1.0\n"
    "Libs: -L${prefix}/lib -lsmall\nCflags: -I${prefix}/include\n",
    "small.py": "import ctypes\nadd = ctypes.CDLL('libsmall.so.1').add\n",
}
LIB = "usr/lib/libsmall.so.1.0"
PC = "usr/lib/pkgconfig/small.pc"
MODULE = "usr/lib/python3*/site-packages/small.py"
FILES, LIBRARIES = "expected files", "SONAMEs and their links"
C, CXX, PYTHON = "C program smoke.c", "C++ program smoke.cc", "Python program smoke.py"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need("cc", "c++", "pkg-config", "patchelf")
    folder = tmp_path_factory.mktemp("verify") / "work"
    shutil.copytree(Path(__file__).with_suffix(""), folder)
    (folder / "small.tar.gz").write_bytes(tarball(SOURCE))
    build(folder, "small", "--no-check")
    return folder


def verify(built, tmp_path, name="small", command="true", *args, **options):
    """Verify both packages, after running a shell command in one of them."""
    packages = {each: package(built, each) for each in ("small", "python-small")}
    root = unpack(packages[name], tmp_path / "root")
    packages[name] = tmp_path / f"{name}-1.0-1-x86_64.pkg.tar"
    script = f"{command}\nbsdtar -cf {packages[name]} .PKGINFO usr"
    subprocess.run(["bash", "-ec", script], cwd=root, check=True)
    result = pkggen(built, "verify", "--json", *packages.values(), *args, status=None, **options)
    results = json.loads(result.stdout)
    assert result.exit_code == any(each["status"] == "failed" for each in results)
    return results


def those(status, results):
    return {result["check"]: result["detail"] for result in results if result["status"] == status}


def test_sound_packages_pass_everything(built, tmp_path, monkeypatch):
    (tmp_path / "a space").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "a space"))
    monkeypatch.setattr("tempfile.tempdir", None)
    results = verify(built, tmp_path)
    assert [result["status"] for result in results] == ["passed"] * 11


def test_a_kill_ends_the_compilers_children_and_removes_the_root(built, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "cc").write_text(f"#!/bin/sh\nsleep 4321 &\necho $! >{tmp_path}/pid\nwait\n")
    (tmp_path / "cc").chmod(0o755)
    env = {"TMPDIR": str(scratch), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    pid = tmp_path / "pid"
    with start_pkggen(built, "verify", package(built, "small"), env=env) as process:
        while not (pid.exists() and pid.read_text()):
            assert process.poll() is None
            time.sleep(0.05)
        process.terminate()
        assert process.communicate()[1] == "error: interrupted\n"
    assert not Path(f"/proc/{int(pid.read_text())}/exe").exists()
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "command", "check", "detail"),
    [
        ("small", "rm usr/include/small.h", FILES, "/usr/include/small.h is missing"),
        ("small", "rm -r usr/share", FILES, "/usr/share/licenses/small/* is missing"),
        ("python-small", "install -D /dev/null usr/bin/unwanted", FILES, "should not be there"),
        ("small", f"patchelf --set-soname libsmall.so.2 {LIB}", LIBRARIES, "SONAME libsmall.so.2"),
        ("small", "rm usr/lib/libsmall.so", LIBRARIES, "libsmall.so does not lead to a library"),
        (
            "small",
            "cd usr/lib; rm libsmall.so.1; ln -sf libsmall.so.1.0 libsmall.so; cd -",
            LIBRARIES,
            "libsmall.so.1 does not lead to libsmall.so.1.0",
        ),
        ("small", "ln -s /bin/sh usr/lib/link", "no dangling link", "points to /bin/sh"),
        ("small", "ln -s loop usr/lib/loop", "no dangling link", "points to loop"),
        ("small", f"patchelf --set-rpath /build/src {LIB}", "no build path", "names /build/src"),
        ("small", f"patchelf --set-rpath '$ORIGIN/../_solib' {LIB}", "no build path", "_solib"),
        ("small", f"sed -i 's|-lsmall|& -L/tmp/pkg|' {PC}", "no build path", "names /tmp/pkg"),
        ("small", f"sed -i 's| -lsmall||' {PC}", C, "undefined reference to"),
        ("small", "echo 'int add(int, int), class;' >usr/include/small.h", CXX, "error"),
        ("python-small", f"echo 'add = max' >{MODULE}", PYTHON, 'it printed "2", not "3"'),
        ("python-small", f"rm {MODULE}", PYTHON, "No module named 'small'"),
        ("python-small", f"install -D /dev/null {PC}", "no file in two packages", "small.pc"),
        ("python-small", "sed -i s/small=1.0/small=2.0/ .PKGINFO", "pacman -U installs it", "2.0"),
        ("small", "sed -i '/= other/d' .PKGINFO", "metadata", 'depends lacks "other<3"'),
        ("small", "sed -i s/1.0-1/1.0-2/ .PKGINFO", "metadata", 'version has "1.0-2"'),
    ],
)
def test_a_broken_package_fails(built, tmp_path, name, command, check, detail):
    assert detail in those("failed", verify(built, tmp_path, name, command))[check]


def test_a_copy_elsewhere_cannot_stand_in_for_the_packages_module(built, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [site] = tmp_path.glob("venv/lib/*/site-packages")
    (site / "small.py").write_text("from operator import add")
    python = ("--python", tmp_path / "venv/bin/python")
    results = verify(built, tmp_path, "python-small", f"rm {MODULE}", *python)
    assert "not from the package" in those("failed", results)[PYTHON]


@pytest.mark.parametrize(
    ("name", "command", "check", "remedy"),
    [
        ("python-small", f"sed -i '1i import numpie' {MODULE}", PYTHON, "has no suitable numpie"),
        ("python-small", "mv usr/lib/python3{.*,.99}", PYTHON, "is for Python 3.99"),
        ("small", f"patchelf --add-needed libgpu.so.6 {LIB}", C, "has no libgpu.so.6"),
    ],
)
def test_what_the_machine_lacks_is_not_run(built, tmp_path, name, command, check, remedy):
    results = verify(built, tmp_path, name, command)
    assert remedy in those("not run", results)[check]
    assert those("failed", results) == {}


def test_a_missing_compiler_or_pyalpm_is_not_run(built, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for tool in ("bsdtar", "pacman", "fakeroot", "pkg-config", "zstd", "sed", "getopt", "cut"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    monkeypatch.setitem(sys.modules, "pyalpm", None)
    not_run = those("not run", verify(built, tmp_path, env={"PATH": str(tmp_path / "bin")}))
    assert not_run.pop("metadata").startswith("install pyalpm")
    assert not_run == {C: "install cc", CXX: "install c++"}


def test_a_package_without_its_library_says_so(built):
    assert "give small too" in pkggen(built, "verify", package(built, "python-small")).stdout


def test_what_is_no_package_of_this_workspace_is_refused(built, tmp_path):
    (tmp_path / "a.pkg.tar.zst").write_text("no")
    for path, message in {
        tmp_path / "a.pkg.tar.zst": "is not a pacman package",
        built / "pkggen.toml": "is not a package",
        package(built, "small"): 'was built from "small", which no output here is',
    }.items():
        assert message in pkggen(tmp_path, "verify", path, status=1).stderr
