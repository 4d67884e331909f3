"""What `build` says first, how it fails, and how it stops."""

import signal
import subprocess
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from pkggen.build import machine
from pkggen.build.arch import pacman
from pkggen.build.log import Reader
from pkggen.build.manifest import read_manifest
from pkggen.build.provenance import build_report
from tests.support import miniature
from tests.support.building import build, build_environment, package, unpack
from tests.support.cli import pkggen, start_pkggen
from tests.support.signing import signer
from tests.support.tools import need
from tests.support.workspace import configure, plan_of, small_recipe


def test_all_that_is_missing_is_said_at_once(tmp_path, monkeypatch):
    """On a machine whose pacman database holds gcc 13 alone."""
    entry = tmp_path / "db/local/gcc-13-1"
    entry.mkdir(parents=True)
    (entry / "desc").write_text("%NAME%\ngcc\n\n%VERSION%\n13-1\n\n%PROVIDES%\ncc\n\n")
    (entry.parent / "ALPM_DB_VERSION").write_text("9\n")
    monkeypatch.setattr(pacman, "DATABASE", tmp_path / "db")
    layer = {
        "makedepends": ["gcc", "cc", "gcc>=14"],
        "depends": ["zlib"],
        "tools": ["no-such-tool"],
        "resources": {"disk": 10**6, "memory": 10**6},
    }
    work = small_recipe(tmp_path / "work", {"README": ""}, layer)
    env = build_environment(tmp_path / "cache")
    error = pkggen(work, "build", "small", "--no-check", env=env, status=1).stderr
    assert "install these programs: no-such-tool\n" in error
    assert "pacman -S --asdeps 'gcc>=14' zlib\n" in error
    assert "may need 1000000 GiB of disk" in error
    assert "may need 1000000 GiB of memory" in error
    assert not (work / "dist").exists()


def test_an_error_of_check_stops_it_before_makepkg(tmp_path):
    edit = {"file": "README", "find": "absent", "replace": ""}
    work = small_recipe(tmp_path / "work", {"README": ""}, {"edits": [edit]})
    assert "check found 1 error, so nothing was built" in build(work, "small", status=1).stderr
    assert not (work / "dist").exists()
    assert "README does not contain: absent" in build(work, "small", "--no-check", status=1).stderr


@pytest.mark.parametrize(("ram", "cores", "jobs"), [(1000, 8, 1), (8192, 8, 4), (65536, 8, 8)])
def test_jobs_follow_memory_and_cores(monkeypatch, ram, cores, jobs):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(cores))
    assert machine.default_jobs(ram) == jobs


def test_a_change_to_the_compile_compiles_again_and_one_to_metadata_does_not(tmp_path):
    work = small_recipe(tmp_path / "my w\xf6rk", {"README": ""}, {"env": {"A": "first"}})

    def compiles_after(old, new):
        configure(work, (work / "pkggen.toml").read_text().replace(old, new))
        done = build(work, "small", "--no-check", "--no-verify", cache=tmp_path / "cache")
        return "build()" in done.stderr

    assert compiles_after("", "")
    assert not compiles_after("Small", "Smaller")
    assert compiles_after("first", "second")
    assert compiles_after('"MIT"', '"MIT"\nprefix = "/opt/a"')


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (
            "ERROR: harmless\n==> Starting build()...\n[1,200 / 9,000] Compiling a.cc\n"
            "a.cc:3:1: warning: unused\nERROR: /x/BUILD:1:1: Compiling a.cc failed: (Exit 1)\n"
            "a.cc:9:5: error: no uint8_t\nb.cc:1:1: error: later\n==> ERROR: A failure occurred",
            ["a.cc:9:5: error: no uint8_t"],
        ),
        (
            "==> Starting build()...\n\x1b[31mERROR: \x1b[0mno such target\nERROR: Build failed",
            ["ERROR: no such target"],
        ),
        (
            "==> Starting package()...\ninstall: cannot stat 'x'\n==> ERROR: It failed.\n Aborting",
            ["install: cannot stat 'x'", "==> ERROR: It failed."],
        ),
    ],
)
def test_the_first_real_error(log, expected):
    reader = Reader()
    for line in log.splitlines():
        reader.read(line)
    assert reader.first_error() == expected


def processes_in(folder):
    def inside(process):
        places = [process.info["cwd"] or "", *(process.info["cmdline"] or ())]
        return process.info["status"] != "zombie" and any(str(folder) in place for place in places)

    return [p for p in psutil.process_iter(["cmdline", "cwd", "status"]) if inside(p)]


def test_a_kill_while_packaging_ends_fakeroot_and_keeps_the_compile(tmp_path):
    """The tree is the workspace too, so the log lies in it."""
    work = small_recipe(tmp_path / "work", {"README": ""}, {"steps": {"install": ["slow.sh"]}})
    (work / "slow.sh").write_text('[[ -z $SLOW ]] || { echo "==> Sleeping"; sleep 4321; }\n')
    args = ("build", "small", "--source", work, "--no-check", "--no-verify")
    env = build_environment(tmp_path / "cache")
    with start_pkggen(work, *args, env=env | {"SLOW": "1"}) as first:
        assert "default: Sleeping\n" in iter(first.stderr.readline, "")
        family = processes_in(tmp_path / "cache")
        with start_pkggen(work, *args, env=env) as second:
            assert "waiting for the build that is running" in second.stderr.readline()
            first.terminate()
            assert "already compiled" in second.stderr.read()
    assert (first.returncode, second.returncode) == (130, 0)
    assert len(family) > 1
    assert processes_in(tmp_path / "cache") == []


def test_each_variant_keeps_its_debug_package_from_a_zip_with_no_top_folder(tmp_path):
    need("cc")
    layer = {"package": "small-{variant}", "options": ["debug"], "steps": {"install": ["cc.sh"]}}
    work = small_recipe(tmp_path / "work", {}, layer, axis={"kind": {"values": ["a", "b"]}})
    (work / "cc.sh").write_text('cc -g "$STAGE"/../small-a/main.c -o "$DESTDIR/main"\n')
    with zipfile.ZipFile(tmp_path / "flat.zip", "w") as archive:
        archive.writestr("main.c", "int main(void) { return 0; }")
    build(work, "small", "--source", tmp_path / "flat.zip", "--no-check", "--no-verify")
    assert sorted(path.parent.name for path in work.glob("dist/**/small-debug-*")) == ["a", "b"]


def test_a_signed_source_a_commit_and_an_install_script_are_built_as_they_are_published(tmp_path):
    upstream = miniature.git_repository(tmp_path / "upstream", "2.11.0", "v1")
    commit = subprocess.check_output(["git", "-C", upstream, "rev-parse", "HEAD"], text=True)
    extra = {"name": "extra", "git": upstream.as_uri(), "commit": commit.strip()}
    with signer() as key:
        layer = {"source": {"file": "small.tar.gz", "signature": "small.tar.gz.sig"}}
        layer |= {"validpgpkeys": [key.fingerprint], "sources": [extra], "install": "a.install"}
        layer |= {"steps": {"install": ["copy.sh"]}, "backup": ["etc/LICENSE"]}
        work = small_recipe(tmp_path / "work", {"README": ""}, layer)
        (work / "small.tar.gz.sig").write_bytes(key.sign((work / "small.tar.gz").read_bytes()))
        key.export_to(work)
    (work / "a.install").write_text("post_install() { :; }\n")
    (work / "copy.sh").write_text('install -Dm644 -t "$DESTDIR/etc" "$SOURCE_EXTRA/LICENSE"\n')
    args = ("small", "--no-check", "--no-verify")
    build(work, *args, "--analyze", mirror="")
    build(work, *args)
    root = unpack(package(work, "small"), tmp_path / "root")
    assert (root / "etc/LICENSE").read_text() == (upstream / "LICENSE").read_text()
    assert (root / ".INSTALL").read_text() == "post_install() { :; }\n"
    report = build_report(plan_of(work, "small", None), read_manifest(work / "dist", "small"))
    assert report == "exactly these files were built here, but not verified"


def test_a_python_that_cannot_run_installer_is_refused_before_the_compile(tmp_path, monkeypatch):
    work = small_recipe(tmp_path / "work", {"README": ""}, {"steps": {"install": ["wheel.sh"]}})
    (work / "wheel.sh").write_text('"$PYTHON" -m installer "$STAGE"/*.whl\n')
    (tmp_path / "new").mkdir()
    (tmp_path / "new/__init__.py").write_text("syntax of a later Python")
    monkeypatch.setattr("installer.__file__", str(tmp_path / "new/__init__.py"))
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
    args = ("build", "small", "--no-check", "--python", tmp_path / "v/bin/python")
    result = pkggen(work, *args, env=build_environment(tmp_path / "cache"), status=1)
    assert "-m pip install installer" in result.stderr
    assert not (work / "dist").exists()


@pytest.mark.slow
def test_ctrl_c_ends_every_child_and_bazels_server(tmp_path):
    need("bazel-4")
    tree = miniature.tree(tmp_path, "2.11.0")
    with (tree / "BUILD").open("a") as rules:
        rules.write('\ngenrule(name = "slow", outs = ["never"], cmd = "sleep 4321")\n')
    work = configure(tmp_path / "work", '[[layer]]\nbazel.targets = ["//:slow"]')
    args = ("tensorflow-cpu", "--at", "2.11.0", "--source", tree, "--bazel", "bazel", "--no-check")
    process = start_pkggen(
        work,
        *("build", *args, "--no-analyze", "--jobs", "3", "--ram", "999"),
        env=build_environment(tmp_path / "cache"),
        # The test runner may have been started with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    sleeping = []
    while not sleeping:
        assert process.poll() is None, process.communicate()
        time.sleep(0.2)
        family = [c for p in processes_in(tmp_path / "cache") for c in children(p)]
        sleeping = [child for child in family if child.info == ["sleep", "4321"]]
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].endswith("error: interrupted\n")
    assert process.returncode == 130
    assert processes_in(tmp_path / "cache") == []
    assert not Path(f"/proc/{sleeping[0].pid}/exe").exists()
    [rc] = tmp_path.glob("cache/builds/*/home/.bazelrc")
    assert "--jobs=3\nbuild --local_ram_resources=999\n" in rc.read_text()


def children(process):
    """With each one's command line as `info`."""
    try:
        found = process.children(recursive=True)
        for child in found:
            child.info = child.cmdline()
    except psutil.Error:
        return []
    return found
