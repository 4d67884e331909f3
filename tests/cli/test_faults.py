"""Nothing is lost, and there is no traceback, when the machine lets pkggen down."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.aur import commit_all
from tests.support.cli import ROOT, pkggen, snapshot, start_pkggen
from tests.support.downloads import ARCHIVE
from tests.support.killing import killed_runs
from tests.support.server import Server
from tests.support.tools import need
from tests.support.workspace import configure

BUMP = ("bump", "2.15.0", "--render", "--no-check")


@pytest.fixture
def clone(tmp_path):
    """With a PKGBUILD that has somebody's own work in it."""
    folder = configure(tmp_path / "tensorflow-rocm", 'set.bazel = "system"')
    pkggen(folder, "bump", "2.11.0", "--render", "--no-check")
    with (folder / "PKGBUILD").open("a") as pkgbuild:
        pkgbuild.write("# my own work\n")
    return folder


@pytest.mark.parametrize("args", [BUMP, ("render", "--at", "2.15.0")], ids=["bump", "render"])
@pytest.mark.parametrize("tries", [6, pytest.param(200, marks=pytest.mark.trial)])
def test_a_kill_at_any_moment(clone, args, tries):
    before = snapshot(clone)
    whole, killed = killed_runs(clone, *args, by_the_clock=tries)
    after, states = snapshot(whole), {}
    for folder in killed:
        files = {k: v for k, v in snapshot(folder).items() if not k.endswith(".pkggen-part")}
        assert files.keys() >= before.keys()
        assert all(data in (before.get(name), after[name]) for name, data in files.items())
        assert before["PKGBUILD"] in files.values()
        states[frozenset(snapshot(folder).items())] = folder
    assert len(states) > 4, "the kills must land among the writes"
    for folder in states.values():
        pkggen(folder, *args)
        assert snapshot(folder) == after


@pytest.mark.parametrize("args", [("init", "--new", "mine"), ("init", "ngraph")])
def test_init_finishes_after_a_kill(tmp_path, args):
    (work := tmp_path / "work").mkdir()
    pkggen(work, "bump", "2.11.0", "--no-check")
    whole, killed = killed_runs(work, *args)
    unfinished = [folder for folder in killed if snapshot(folder) != snapshot(whole)]
    assert len({frozenset(snapshot(folder)) for folder in unfinished}) > 4
    for folder in unfinished:
        pkggen(folder, *args)
        assert snapshot(folder) == snapshot(whole)


def test_a_rebuild_that_is_repeated_after_a_kill_raises_the_release_once(clone):
    args = ("bump", "--rebuild", "--render", "--no-check")
    whole, killed = killed_runs(clone, *args, step=3)
    said = [pkggen(folder, *args).stderr for folder in killed]
    assert all(snapshot(folder) == snapshot(whole) for folder in killed)
    assert any("finishing the rebuild of tensorflow-rocm" in text for text in said)
    assert "2.11.0-2 -> 2.11.0-3" in pkggen(whole, *args).stdout


def test_once_an_interrupted_rebuild_is_committed_the_next_is_a_new_one(clone, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    commit_all(clone)
    with monkeypatch.context() as patch:
        patch.setattr("pkggen.cli.commands.bump.advise", interrupt)
        pkggen(clone, "bump", "--rebuild", "--render", status=130)
    commit_all(clone)
    assert "2.11.0-2 -> 2.11.0-3" in pkggen(clone, "bump", "--rebuild", "--no-check").stdout


def in_a_sandbox(clone, mounts, script):
    """Run a script in which `pkggen` is a command, with bubblewrap's mounts in place."""
    need("bwrap")
    define = f'pkggen() {{ {shlex.quote(sys.executable)} -m pkggen --offline "$@"; }}\n'
    argv = ["bwrap", "--dev-bind", "/", "/", *mounts, "bash", "-c", define + script]
    env = os.environ | {"PYTHONPATH": str(ROOT), "CLONE": str(clone)}
    return subprocess.run(argv, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("free_kib", [0, 4, 16])
def test_a_full_disk(clone, tmp_path, free_kib):
    (small := tmp_path / "small").mkdir()
    script = f"""
        cd {small} && cp -a "$CLONE" . && cd tensorflow-rocm
        cat /dev/zero >../filler 2>/dev/null; truncate -s -{free_kib}K ../filler
        pkggen {shlex.join(BUMP)}; echo "status $?"; diff -r "$CLONE" .
    """
    done = in_a_sandbox(clone, ["--size", str(2**20), "--tmpfs", small], script)
    assert (done.stdout, done.returncode) == ("status 1\n", 0), done.stderr
    assert "No space left on device" in done.stderr
    assert done.stderr.count("error: ") == 1


@pytest.mark.parametrize("args", [BUMP, ("render",), ("render", "tensorflow-cpu")])
def test_a_read_only_folder(clone, args):
    script = f'pkggen -C "$CLONE" {shlex.join(args)}'
    done = in_a_sandbox(clone, ["--ro-bind", clone, clone], script)
    assert done.returncode == 1
    assert "Read-only file system\n  check the folder's permissions" in done.stderr


def test_eight_processes_on_one_workspace_and_cache(clone):
    with Server(latency=0.1) as serve:
        serve.add("github.com/tensorflow/tensorflow/archive/v2.11.9.tar.gz", ARCHIVE)
        commands = [("bump", "2.11.9", "--render", "--no-check"), ("render",)] * 4
        running = [start_pkggen(clone, *args, mirror=serve.url) for args in commands]
        errors = [process.communicate()[1] for process in running]
    assert [process.returncode for process in running] == [0] * 8, errors
    assert len(serve.requests) == 1
    assert "pkgver=2.11.9\n" in (clone / "PKGBUILD").read_text()
    pkggen(clone, "render", "--check")
    assert [name for name in snapshot(clone) if "orig" in name or "part" in name] == [
        "PKGBUILD.orig"
    ]


def test_a_damaged_cache_entry_is_fetched_again(clone):
    with Server() as serve:
        serve.add("github.com/tensorflow/tensorflow/archive/v2.11.9.tar.gz", ARCHIVE)
        pkggen(clone, "bump", "2.11.9", "--no-check", mirror=serve.url)
        [cached] = Path(os.environ["PKGGEN_CACHE"]).rglob("*.tar.gz")
        cached.write_bytes(ARCHIVE[:100] + b"!" + ARCHIVE[101:])
        pkggen(clone, "fetch", "-o", clone, mirror=serve.url)
    assert (clone / "tensorflow-2.11.9.tar.gz").read_bytes() == ARCHIVE


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    process = start_pkggen(tmp_path, "explain", "tensorflow-rocm")
    process.stdout.close()
    assert process.stderr.read() == ""
    process.wait()
