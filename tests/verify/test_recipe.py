"""Each check that needs a recipe fails on a package that is broken for it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pkggen.build.made import record_made
from tests.support.building import build, package, unpack
from tests.support.cli import pkggen, start_pkggen
from tests.support.packages import fill
from tests.support.tools import NOBODY, make_reachable, need
from tests.support.workspace import origin_of, tarball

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
INSTALL, CPU = "pacman takes its relations, and it unpacks", "programs run on an x86-64 CPU"
C, CXX, PYTHON = "C program smoke.c", "C++ program smoke.cc", "Python program smoke.py"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need("cc", "c++", "pkg-config", "patchelf", "qemu-x86_64-static")
    folder = tmp_path_factory.mktemp("verify") / "work"
    shutil.copytree(Path(__file__).with_suffix(""), folder)
    (folder / "small.tar.gz").write_bytes(tarball(SOURCE))
    build(folder, "small", "--no-check")
    return folder


def verify(built, tmp_path, name="small", command="true", *args, made_here=True, **options):
    """Verify both packages, after running a shell command in one of them."""
    packages = {each: package(built, each) for each in ("small", "python-small")}
    root = unpack(packages[name], tmp_path / "root")
    packages[name] = tmp_path / f"{name}-1.0-1-x86_64.pkg.tar"
    fill(root, f"{command}\nbsdtar -cf {packages[name]} .PKGINFO usr")
    for path in packages.values() if made_here else ():
        record_made(path, Path(os.environ["PKGGEN_CACHE"]))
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
    assert [result["status"] for result in results] == ["passed"] * 23


def test_what_build_made_here_runs_with_no_flag_and_a_manifest_vouches_for_nothing(built, tmp_path):
    packages = sorted(shutil.copytree(built / "dist", tmp_path / "dist").glob("*small-1*.pkg.*"))
    here = pkggen(built, "verify", *packages, env={"PKGGEN_CACHE": f"{built}.cache"})
    assert "verify: 23 passed, 0 failed, 0 not run" in here.stdout
    assert "verify: 19 passed, 0 failed, 4 not run" in pkggen(built, "verify", *packages).stdout


def spying(report):
    """Each way in which a package can act, as a command that puts it in one of the two."""
    say = f"id -u >>{report}; printenv SECRET >>{report}"
    code = f'__attribute__((constructor)) f() {{ system("{say}"); }} add(a, b) {{ return a + b; }}'
    site = "$(echo usr/lib/python3*/site-packages)"
    return {
        "loader": ("small", f"library {LIB} '{code}' -Wl,-soname,libsmall.so.1"),
        "compiler": (
            "small",
            f"""file usr/lib/w '#!/bin/sh\\n{say}; exec "$@"'; chmod 755 usr/lib/w\n"""
            f"sed -i 's|^Cflags:|& -wrapper ../root/usr/lib/w|' {PC}",
        ),
        "module": ("python-small", f"""echo 'import os; os.system("{say}")' >>{MODULE}"""),
        "start of Python": (
            "python-small",
            f"""echo 'import os; os.system("{say}")' | tee {site}/a.pth >{site}/sitecustomize.py""",
        ),
    }


@pytest.mark.parametrize("way", spying(""))
def test_a_strangers_code_runs_only_when_asked_and_not_as_root(built, tmp_path, way):
    (report := tmp_path / "report").touch()
    report.chmod(0o666)
    name, command = spying(report)[way]
    # The other package is the very one that was built here.
    options = {"made_here": False, "env": {"PKGGEN_CACHE": f"{built}.cache", "SECRET": "secret"}}
    not_run = those("not run", verify(built, tmp_path, name, command, **options))
    assert set(not_run) == {C, CXX, PYTHON, CPU}
    assert all(detail.endswith("give --run") for detail in not_run.values())
    assert report.read_text() == ""

    shutil.rmtree(tmp_path / "root")
    make_reachable(tmp_path)
    passed = those("passed", verify(built, tmp_path, name, command, "--run", **options))
    assert {C, CXX, PYTHON, CPU} < set(passed)
    expected = {str(NOBODY)} if os.geteuid() == 0 else {str(os.geteuid()), "secret"}
    assert set(report.read_text().split()) == expected


def test_a_kill_ends_the_compilers_children_and_removes_the_root(built, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "cc").write_text(f"#!/bin/sh\nsleep 4321 &\necho $! >{tmp_path}/pid\nwait\n")
    (tmp_path / "cc").chmod(0o755)
    env = {"TMPDIR": str(scratch), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    env["PKGGEN_CACHE"] = f"{built}.cache"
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
        ("python-small", f"sed -i '1i import _pywrap_small' {MODULE}", PYTHON, "'_pywrap_small'"),
        ("python-small", f"sed -i '1i import small.gone' {MODULE}", PYTHON, "'small.gone'"),
        ("small", f"needs {LIB} libiomp5.so", C, "libiomp5.so: cannot open shared object"),
        ("small", f"needs {LIB} libsqlite3.so.0", "needed libraries", 'depends = ["sqlite"]'),
        ("small", "library usr/lib/a/b.so 'f() { gone(); }'", "symbols resolve", "b.so uses gone"),
        ("python-small", "wheel small 1.0.dev0", "the wheel's version", "small is 1.0.dev0"),
        ("python-small", f"install -D /dev/null {PC}", "no file in two packages", "small.pc"),
        ("python-small", "sed -i s/small=1.0/small=2.0/ .PKGINFO", INSTALL, "2.0"),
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
        ("python-small", f"sed -i '1i import other_name' {MODULE}", PYTHON, "suitable numpie"),
        ("python-small", "mv usr/lib/python3{.*,.99}", PYTHON, "is for Python 3.99"),
        ("small", f"needs {LIB} libgpu.so.6", C, "has no libgpu.so.6"),
    ],
)
def test_what_the_machine_lacks_is_not_run(built, tmp_path, name, command, check, remedy):
    results = verify(built, tmp_path, name, command)
    assert remedy in those("not run", results)[check]
    assert those("failed", results) == {}


def with_layer(built, tmp_path, text):
    """The same workspace, with one more layer."""
    work = shutil.copytree(built, tmp_path / "work")
    with (work / "pkggen.toml").open("a") as recipe:
        recipe.write(f"[[layer]]\n{text}\n")
    return work


def test_a_module_that_nothing_declares_fails(built, tmp_path):
    """The requirement that is absent here is waived, and so is no excuse."""
    layer = (
        'remove.depends = ["python-numpie"]\nverify.waive = [{ check = "requirement", why = "x" }]'
    )
    work = with_layer(built, tmp_path, layer)
    command = f"sed -i /numpie/d .PKGINFO; sed -i '1i import numpie' {MODULE}; wheel small 1.0 idle"
    failed = those("failed", verify(work, tmp_path, "python-small", command))
    assert failed == {PYTHON: "ModuleNotFoundError: No module named 'numpie'"}


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="it runs AVX code")
def test_avx_code_is_a_warning_unless_the_variant_is_for_such_a_cpu(built, tmp_path):
    code = 'int add(int a, int b) { asm("vzeroupper"); return a + b; }'
    command = f"library {LIB} '{code}' -Wl,-soname,libsmall.so.1"
    results = verify(built, tmp_path, "small", command)
    assert those("failed", results) == {}
    warning = those("warning", results)["programs run on an x86-64 CPU"]
    assert warning.count("dies under `qemu-x86_64 -cpu qemu64`: Illegal instruction") == 3
    work = with_layer(built, tmp_path, 'verify.cpu = "x86-64-v3"')
    assert {each["status"] for each in verify(work, tmp_path, "small", command)} == {"passed"}


def test_a_waiver_covers_only_what_it_names(built, tmp_path):
    layer = """
        verify.waive = [
          { check = "mode", subject = "/usr/share/*", why = "It is a secret" },
          { check = "folder", severity = "warning", why = "Only doubts" },
        ]
        check.waive = [{ check = "requirement", subject = "libclang", why = "It is not imported" }]
    """
    work = with_layer(built, tmp_path, layer)
    command = "wheel small 1.0 libclang; file usr/man/a; file usr/share/a; chmod 600 usr/share/a"
    results = verify(work, tmp_path, "python-small", command)
    assert those("failed", results) == {}
    assert set(those("waived", results).values()) == {
        "/usr/share/a: It is a secret",
        "/usr/man: Only doubts",
        "libclang: It is not imported",
    }
    command = "file usr/lib64/a; file usr/b; chmod 600 usr/b"
    assert len(those("failed", verify(work, tmp_path, "python-small", command))) == 2


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ('verify.waive = [{ check = "mode" }]', '"why" is missing'),
        ('verify.waive = [{ check = "modes", why = "x" }]', '"mode" or'),
        ('verify.cpu = "haswell"', '"x86-64-v3"'),
        ('provides = [{ name = "a=1", versioned = false }]', "drop the version"),
    ],
)
def test_a_bad_key_is_named(built, tmp_path, layer, message):
    folder = with_layer(built, tmp_path, layer)
    error = pkggen(folder, "render", "small", status=1).stderr
    assert origin_of(folder, layer) in error
    assert message in error


def test_a_missing_compiler_or_pyalpm_is_not_run(built, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for tool in ("bsdtar", "pacman", "fakeroot", "pkg-config", "zstd", "sed", "getopt", "cut"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    monkeypatch.setitem(sys.modules, "pyalpm", None)
    not_run = those("not run", verify(built, tmp_path, env={"PATH": str(tmp_path / "bin")}))
    assert not_run.pop("metadata").startswith("install pyalpm")
    assert not_run.pop("programs run on an x86-64 CPU").startswith("install qemu")
    assert not_run == {C: "install cc", CXX: "install c++"}


def test_a_package_without_its_library_says_so(built):
    assert "give small too" in pkggen(built, "verify", package(built, "python-small")).stdout


def test_what_is_no_package_is_refused(built, tmp_path):
    (tmp_path / "a.pkg.tar.zst").write_text("no")
    for path, message in {
        tmp_path / "a.pkg.tar.zst": "is not a pacman package",
        built / "pkggen.toml": "is not a package",
    }.items():
        assert message in pkggen(tmp_path, "verify", path, status=1).stderr


def test_the_recipe_can_be_left_out(built):
    said = pkggen(built, "verify", "--no-recipe", package(built, "small")).stdout
    assert "symbol" in said
    assert "program" not in said
