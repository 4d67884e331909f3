"""`build --analyze`, the analysis before a full build, and a Bazel that must not download."""

import hashlib
import platform
import re

import pytest

from tests.support import miniature
from tests.support.building import build, manifest
from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.debian import stub
from tests.support.server import Server
from tests.support.tools import make_reachable, need
from tests.support.workspace import configure, plan_of, small_recipe, tarball

ARCHIVE = """
load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
http_archive(name = "notice", urls = ["{url}"], sha256 = "{sha256}", strip_prefix = "top")
"""
NOTICE = tarball({"BUILD": 'exports_files(["NOTICE"])\n', "NOTICE": "downloaded\n"})
SHA256 = hashlib.sha256(NOTICE).hexdigest()


def miniature_with(folder, url, sha256=SHA256):
    """The 2.20 layout has two runs for each variant. Only the last will need the download."""
    tree = miniature.tree(folder, "2.20.0")
    with (tree / "WORKSPACE").open("a") as workspace:
        workspace.write(ARCHIVE.format(url=url, sha256=sha256))
    return tree


def workspace(folder, last_target):
    fixes = [patch.label for patch in plan_of(folder.parent, at="2.20.0").patches]
    fixes = list(dict.fromkeys(fixes))
    layers = [{"remove": {"patches": fixes}}, {"when": "libs", "bazel": {"targets": [last_target]}}]
    return configure(folder, {"set": {"bazel": "system"}, "layer": layers})


@pytest.mark.slow
def test_a_wrong_last_run_compiles_nothing_and_an_analysed_build_needs_no_server(tmp_path):
    need("bazel-4")
    work = tmp_path / "work"
    with Server() as server:
        url = server.add("/notice.tar.gz", NOTICE)
        tree = miniature_with(tmp_path, url)
        args = ("tensorflow-cpu", "--variant", "cpu", "--source", tree, "--no-check")

        said = build(workspace(work, "//tensorflow:libtensorflow_c.so"), *args, status=1).stderr
        assert "failed in the analysis of tensorflow cpu libs\n" in said
        assert "no such target '//tensorflow:libtensorflow_c.so'" in said
        log = (work / "dist/tensorflow-cpu.log").read_text()
        assert "Build completed successfully, 0 total actions" in log
        assert not re.search(r"[1-9]\d* process", log)

        said = build(workspace(work, "@notice//:NOTICE"), *args, status=1).stderr
        assert f"Error downloading [{url}]: it is not in the cache\n" in said
        assert "run `pkggen build --analyze`" in said
        assert server.paths == []

        done = build(work, *args, "--analyze", mirror="")
        assert "the analysis found no error" in done.stdout
        assert server.paths == ["/notice.tar.gz"]
        assert [path.name for path in (work / "dist").iterdir()] == ["tensorflow-cpu.log"]

    # With --clean, the shared cache alone has the download.
    done = build(work, *args, "--clean", "--no-analyze")
    assert "analysis" not in done.stderr
    assert {result["status"] for result in manifest(work)["verify"]} == {"passed"}
    assert manifest(work)["actions"]["here"] > 0
    assert "not analysed, since already compiled" in build(work, *args, "--analyze").stderr
    assert "already compiled" in build(work, *args, "--no-verify").stderr


@pytest.mark.slow
def test_a_stale_sum_in_a_debian_packages_tests_is_named_with_both_sums(tmp_path):
    need("bazel-4", "dpkg-buildpackage", "dh")
    stale = "0" * 64
    layer = {"bazel": {"targets": ["//:LICENSE"]}, "debian": {"bazel_tests": ["@notice//:NOTICE"]}}
    output = {"small": {"target": "debian", "version": "1.0", "machine": platform.machine()}}
    work = small_recipe(tmp_path / "work", {}, layer, output=output)
    with Server() as server:
        url = server.add("/notice.tar.gz", NOTICE)
        # The second mirror's fault is the only one that Bazel's error gives.
        tree = miniature_with(tmp_path, f'{url}", "{server.url}/gone.tar.gz', stale)
        args = ("small", "--source", tree, "--no-check", "--analyze")
        said = build(work, *args, mirror="", status=1).stderr
    assert "the fetch of repository 'notice'" in said
    assert f"{url}: Checksum was {SHA256} but wanted {stale}\n" in said
    assert "Traceback" not in said


def test_a_failed_find_package_is_named(tmp_path):
    need("cmake")
    lists = "cmake_minimum_required(VERSION 3.10)\nproject(a NONE)\nfind_package(Absent REQUIRED)\n"
    layer = {"steps": {"configure": ["cmake.sh"], "build": ["make.sh"]}}
    work = small_recipe(tmp_path / "work", {"CMakeLists.txt": lists}, layer)
    write_files(work, {"cmake.sh": "cmake -B out\n", "make.sh": "exit 1\n"})
    said = build(work, "small", "--no-check", "--analyze", status=1).stderr
    assert "small has no Bazel targets, so it is only prepared and configured" in said
    assert "CMake Error at CMakeLists.txt:3 (find_package):" in said
    assert 'Could not find a package configuration file provided by "Absent"' in said
    assert "Configuring incomplete" not in said


def two_runs(tmp_path, configure_step):
    """With a Bazel that only notes its calls. The first run leaves a file in $STAGE."""
    layers = [
        {"separate_runs": True, "bazel": {"targets": ["//:all"]}},
        {"when": "one", "steps": {"build": ["keep.sh"]}},
        {"when": "two", "steps": {"configure": ["look.sh"]}},
    ]
    work = small_recipe(tmp_path / "work", {"README": ""}, *layers, runs=["one", "two"])
    write_files(work, {"keep.sh": 'touch "$STAGE/first"\n', "look.sh": configure_step})
    bazel = tmp_path / "bin/bazel"
    stub(bazel.parent, "bazel", 'echo "called: $*"').with_suffix(".calls").touch()
    bazel.with_suffix(".calls").chmod(0o666)
    make_reachable(bazel.parent)
    said = build(work, "small", "--bazel", bazel, "--no-check", "--no-verify").stderr
    return said, re.findall(r"called: (build .*)", (work / "dist/small.log").read_text())


def test_every_run_is_analysed_before_the_first_is_compiled(tmp_path):
    _, builds = two_runs(tmp_path, "true\n")
    assert builds == ["build --nobuild //:all"] * 2 + ["build //:all"] * 2


def test_a_run_that_needs_an_earlier_ones_result_is_left_for_its_turn(tmp_path):
    said, builds = two_runs(tmp_path, 'test -f "$STAGE/first"\n')
    assert "small two is not analysed: look.sh may need what is compiled before it" in said
    assert builds == ["build --nobuild //:all"] + ["build //:all"] * 2


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["libtensorflow", "--analyze"], "the homebrew target has no --analyze"),
        (["libtensorflow", "--chroot"], "the homebrew target has no --chroot"),
        (["tensorflow-s390x", "--analyze", "--source-only"], "so it takes no --analyze"),
        (["--chroot", "tensorflow-cpu", "--bazel", "sh"], "so it takes no --bazel"),
        (["tensorflow-cpu", "--install", __file__], "--install is for --chroot"),
    ],
)
def test_what_makes_no_sense_is_refused(tmp_path, args, expected):
    assert expected in pkggen(tmp_path, "build", *args, status=2).stderr
