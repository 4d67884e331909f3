"""`build --remote-executor`, and the count of where actions ran."""

import pytest

from pkggen.build.tally import Tally, tally
from tests.support import miniature
from tests.support.building import build, manifest
from tests.support.debian import stub
from tests.support.executor import executor
from tests.support.tools import make_reachable, need
from tests.support.workspace import configure, small_recipe

# The miniature's .bazelrc has --spawn_strategy=local, as TensorFlow's does. These outrank that.
STRATEGIES = """
set.bazel = "system"
[[layer]]
bazel.flags = ["--spawn_strategy=standalone", "--strategy=CppCompile=local"]
"""


@pytest.mark.slow
def test_a_real_executor_runs_the_miniatures_actions_whatever_strategy_is_set(tmp_path):
    need("bazel-4")
    tree, work = miniature.tree(tmp_path, "2.11.0"), configure(tmp_path / "work", STRATEGIES)
    args = ("tensorflow-cpu", "--variant", "cpu", "--at", "2.11.0", "--source", tree, "--no-check")
    with executor() as url:
        said = build(work, *args, "--remote-executor", url).stderr
    made = manifest(work)
    assert {result["status"] for result in made["verify"]} == {"passed"}
    # All that stays here is the two links to each of the three libraries.
    assert made["actions"] == {"remote": 8, "remote_cache": 0, "local_cache": 0, "here": 6}
    assert "Bazel's actions: 8 ran remotely, 0 came from a cache, 6 ran here\n" in said
    assert "no action ran" not in said


def test_it_says_so_if_the_executor_did_nothing(tmp_path):
    work = small_recipe(tmp_path / "work", {"README": ""}, {"bazel": {"targets": ["//:all"]}})
    bazel = tmp_path / "bin/bazel"
    summary = "INFO: 5 processes: 2 internal, 3 local."
    stub(bazel.parent, "bazel").write_text(f'#!/bin/sh\n[ "$1" != build ] || echo "{summary}"\n')
    make_reachable(bazel.parent)
    args = ("small", "--bazel", bazel, "--remote-executor", "grpc://127.0.0.1:1", "--no-check")
    warning = "warning: no action ran on the remote executor or came from its cache: "
    assert f"{warning}the tree's rules" in build(work, *args, "--no-verify").stderr
    assert f"{warning}Bazel had nothing to compile" in build(work, *args, "--no-verify").stderr


def test_the_runs_are_added_up_by_where_their_actions_ran(tmp_path):
    (tmp_path / "log").write_text(
        "INFO: 0 processes.\n"
        "INFO: 20 processes: 4 remote cache hit, 7 internal, 1 linux-sandbox, 8 remote.\n"
        "INFO: 1 process: 1 local.\n"
        "INFO: 6 processes: 9 action cache hit, 2 disk cache hit, 1 internal, 3 worker.\n"
    )
    counted = tally(tmp_path / "log", has_remote=True)
    assert counted == Tally(remote=8, remote_cache=4, local_cache=11, here=5)
    assert tally(tmp_path / "log", has_remote=False).local_cache == 15
    (tmp_path / "log").write_text("INFO: 1 process: 1 internal.\n")
    assert str(tally(tmp_path / "log", has_remote=True)) == "all were up to date"
