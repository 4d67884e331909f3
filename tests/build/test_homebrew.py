"""`pkggen build` for a formula, with the Ruby harness standing in for brew."""

import json
import re
import signal
import tarfile
import time

import pytest

from tests.support.checking import write_files
from tests.support.cli import pkggen, start_pkggen
from tests.support.homebrew import HELLO_TREE, Brew, hello_workspace, pin_miniature
from tests.support.stacks import commit

ALL_COMMANDS = ["tap-new", "install", "test", "uninstall", "untap"]


@pytest.fixture
def brew(tmp_path):
    return Brew(tmp_path / "brew")


def build(workspace, brew, *args, status=0):
    env = brew.for_pkggen()
    return pkggen(workspace, "build", *args, "--no-check", status=status, mirror="", env=env)


def leftovers(brew):
    patterns = ("Cellar/*", "Library/Taps/*/*", "developer-mode")
    return [path for pattern in patterns for path in brew.prefix.glob(pattern)]


def test_it_says_that_brew_is_missing(tmp_path):
    env = {"PATH": str(tmp_path)}
    result = pkggen(tmp_path, "build", "libtensorflow", "--no-check", status=1, env=env)
    assert "brew is not on PATH" in result.stderr
    assert not (tmp_path / "dist").exists()


def test_it_installs_tests_and_leaves_only_the_results(tmp_path, brew):
    workspace = hello_workspace(tmp_path)
    # brew must get the verified copy in pkggen's cache.
    (tmp_path / "hello-1.2.3.tar.gz").unlink()
    build(workspace, brew, "libhello")
    assert [command[0] for command in brew.commands()] == ALL_COMMANDS
    assert {"--build-from-source", "--include-test"} < set(brew.commands()[1])
    assert not leftovers(brew)
    with tarfile.open(workspace / "dist/libhello-1.2.3.keg.tar.gz") as keg:
        assert keg.getmember("libhello/1.2.3/lib/libhello.so").linkname == "libhello.so.1"
    manifest = json.loads((workspace / "dist/libhello.manifest.json").read_text())
    assert manifest["tools"] == {"brew": "stand-in"}


def test_a_failed_compile_of_a_local_tree_shows_its_error_and_clears_up(tmp_path, brew):
    tree = write_files(tmp_path / "tree", {**HELLO_TREE, "src/hello.c": "#error no greeting\n"})
    result = build(hello_workspace(tmp_path), brew, "libhello", "--source", tree, status=1)
    assert "src/hello.c:1:2: error: #error no greeting" in result.stderr
    assert re.search(r"brew failed in bash \S+ build\n", result.stderr)
    assert "curl" not in (tmp_path / "workspace/dist/libhello.log").read_text()
    assert not leftovers(brew)


def test_a_dependency_that_brew_lacks_is_named(tmp_path, brew):
    workspace = hello_workspace(tmp_path, 'makedepends = ["no-such-formula"]\n')
    result = build(workspace, brew, "libhello", status=1)
    assert "did not install it\n  Error: No formulae or casks found for no-such" in result.stderr
    assert not leftovers(brew)


def test_a_failed_test_fails_the_build_and_keeps_what_was_built(tmp_path, brew):
    workspace = hello_workspace(tmp_path, 'verify.files = ["bin/hello"]\n')
    result = build(workspace, brew, "libhello", status=1)
    assert "bin/hello to exist" in result.stderr
    kept = result.stderr.partition("what was built is in ")[2].strip()
    assert tarfile.is_tarfile(f"{kept}/libhello-1.2.3.keg.tar.gz")
    assert [path.name for path in (workspace / "dist").iterdir()] == ["libhello.log"]
    assert not leftovers(brew)


def test_a_test_that_brew_cannot_start_does_not_hold_the_keg_back(tmp_path, brew):
    (brew.prefix / "no-gems").touch()
    workspace = hello_workspace(tmp_path)
    assert "the test of libhello was not run" in build(workspace, brew, "libhello").stderr
    assert tarfile.is_tarfile(workspace / "dist/libhello-1.2.3.keg.tar.gz")
    assert not leftovers(brew)


def test_the_users_own_keg_is_left_alone(tmp_path, brew):
    receipt = '{"source": {"tap": "homebrew/core"}}'
    keg = write_files(brew.prefix / "Cellar/libhello/1.0", {"INSTALL_RECEIPT.json": receipt})
    result = build(hello_workspace(tmp_path), brew, "libhello", status=1)
    assert "brew uninstall libhello" in result.stderr
    assert keg.is_dir()
    assert not (brew.prefix / "commands").exists()


def test_it_clears_up_after_a_build_that_could_not(tmp_path, brew):
    workspace, program = hello_workspace(tmp_path), brew.prefix / "bin/brew"
    whole = program.read_text()
    program.write_text(whole.replace("set -e", "[[ $1 != uninstall ]] || exit 1"))
    assert "cannot remove the tap" in build(workspace, brew, "libhello").stderr
    assert len(leftovers(brew)) == 2

    program.write_text(whole)
    build(workspace, brew, "libhello")
    assert not leftovers(brew)


def test_a_signal_removes_the_tap(tmp_path, brew):
    wait = 'touch "$HOMEBREW_PREFIX/started"\nsleep 60\n'
    workspace = hello_workspace(tmp_path, files={"build.sh": wait})
    env = brew.for_pkggen()
    with start_pkggen(workspace, "build", "libhello", "--no-check", mirror="", env=env) as child:
        while not (brew.prefix / "started").exists():
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.05)
        child.send_signal(signal.SIGTERM)
        assert "Traceback" not in child.communicate()[1]
    assert child.returncode != 0
    assert not leftovers(brew)


@pytest.mark.slow
def test_libtensorflow_2_20_with_its_wheel(tmp_path, brew):
    pin_miniature(tmp_path, "2.20.0")
    build(tmp_path, brew, "libtensorflow", "--set", "with_python=true", "--jobs", "3")
    with tarfile.open(tmp_path / "dist/libtensorflow-2.20.0.keg.tar.gz") as keg:
        links = {m.name.rpartition("/")[2]: m.linkname for m in keg if m.issym()}
        assert "libtensorflow/2.20.0/LICENSE" in keg.getnames()
    names = ("libtensorflow", "libtensorflow_cc", "libtensorflow_framework")
    assert links == {
        **{f"{name}.so": f"{name}.so.2" for name in names},
        **{f"{name}.so.2": f"{name}.so.2.20.0" for name in names},
    }
    assert len(list(tmp_path.glob("dist/tensorflow-2.20.0-*.whl"))) == 1
    builds = (brew.prefix / "bazel.log").read_text().splitlines()[::2]
    assert [line.split()[:3] for line in builds] == [["7.4.1", "build", "--jobs=3"]] * 2
    log = (tmp_path / "dist/libtensorflow.log").read_text()
    assert f"pip install {brew.prefix}/opt/libtensorflow/share/libtensorflow/*.whl" in log
    assert all(step in log for step in ("==> cc test.c", "==> c++ ", "installed tensorflow"))
    assert not leftovers(brew)


def test_a_source_by_commit_with_check_steps(tmp_path, brew):
    upstream = write_files(tmp_path / "upstream", HELLO_TREE)
    wanted = commit(upstream, "early")
    commit(write_files(upstream, {"src/hello.c": "#error too late\n"}), "late")
    layer = f'[[layer]]\nsource = {{ git = "{upstream.as_uri()}", commit = "{wanted}" }}\n'
    steps = {"test.sh": 'ls "$STAGE/lib/libhello.so.1"\necho the suite passed\n'}
    workspace = hello_workspace(tmp_path, f'{layer}steps.check = ["test.sh"]\n', steps)
    build(workspace, brew, "libhello")
    assert "the suite passed\n" in (workspace / "dist/libhello.log").read_text()

    write_files(workspace, {"variants/hello/test.sh": "echo 'error: one test failed'\nfalse\n"})
    assert "error: one test failed" in build(workspace, brew, "libhello", status=1).stderr
