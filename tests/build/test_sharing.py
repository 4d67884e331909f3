"""Nothing is compiled twice: the compiles that real Bazel runs for the published PKGBUILD."""

import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from pkggen import bundled
from tests.support import miniature
from tests.support.arch import makepkg
from tests.support.aur import mirror_patches
from tests.support.cli import pkggen
from tests.support.tools import make_writable, need
from tests.support.workspace import configure, plan_of

pytestmark = pytest.mark.slow

SOURCES = ("tensor.cc", "c_api.cc", "client_session.cc")
BUILD_INFO = """
import ctypes, sys
info = ctypes.CDLL(sys.argv[1]).TF_MiniatureBuildInfo
info.restype = ctypes.c_char_p
print(info().decode())
"""
# In the last tree alone, to see that it does not get an earlier tree's folder.
LAST_TREE = {
    "when": "opt libs",
    "edits": [{"file": "third_party/xla/list_ops.c", "find": "Add", "replace": "Subtract"}],
}


def published(folder, *layers):
    """A clone of tensorflow-rocm 2.20, with its sources beside it."""
    hosts = folder / "hosts"
    fork = hosts / "github.com/ROCmSoftwarePlatform/tensorflow-upstream.git"
    miniature.git_repository(fork, "2.20.0", "v2.20.0-rocm-enhanced")
    settings = {"set": {"bazel": "system", "gpu_targets": ["gfx1030"]}, "layer": list(layers)}
    clone = configure(folder / "tensorflow-rocm", settings)
    mirror_patches(hosts, plan_of(clone, at="2.20.0"))
    pkggen(clone, "bump", "2.20.0", "--repin", "--render", "--no-check", mirror=hosts.as_uri())
    pkggen(clone, "fetch", "-o", clone, mirror=hosts.as_uri())
    return clone


def compiles(clone, **env):
    """Run plain makepkg with a gcc that keeps a log. Give each compile's file and -m flags."""
    programs, log = clone / "programs", clone / "gcc.log"
    programs.mkdir()
    (programs / "gcc").write_text(f'#!/bin/sh\necho "$*" >>{log}\nexec /usr/bin/gcc "$@"\n')
    (programs / "gcc").chmod(0o755)
    make_writable(clone)
    flags = ("--nodeps", "--holdver", "--skipchecksums", "--noarchive")
    makepkg(clone, *flags, env={"PATH": f"{programs}:/usr/bin:/bin", **env})
    found = Counter()
    for line in log.read_text().splitlines():
        if source := re.search(r" -c \S*/(\S+) -o bazel-out/", line):
            found[source[1], " ".join(re.findall(r" (-m\S+)", line))] += 1
    return found


def built_with(library):
    line = subprocess.check_output([sys.executable, "-c", BUILD_INFO, library], text=True)
    return dict(pair.split("=") for pair in line.split())


def test_four_trees_compile_each_file_once_for_a_variant_and_a_tool_once_for_all(tmp_path):
    need("bazel-4")
    clone = published(tmp_path, LAST_TREE)
    expected = Counter({("list_ops.c", ""): 1})
    for flags in ("-march=x86-64", "-march=x86-64-v3 -mavx"):
        expected.update((source, flags) for source in SOURCES)
    # The edit changes the tool, and through it a header of this one file.
    expected.update([("list_ops.c", ""), ("c_api.cc", "-march=x86-64-v3 -mavx")])
    assert compiles(clone) == expected

    for variant, has_v3, ops in (("rocm", "0", "Add"), ("opt-rocm", "1", "Subtract")):
        stage = clone / f"src/stage-{variant}"
        [wheel] = stage.glob("wheel/*.whl")
        shutil.unpack_archive(wheel, tmp_path / variant, "zip")
        in_wheel = built_with(tmp_path / variant / "tensorflow/libtensorflow_cc.so.2")
        library = built_with(stage / "lib/libtensorflow.so.2")
        assert (in_wheel["bmi2"], library["bmi2"]) == (has_v3, has_v3)
        assert (in_wheel["ops"], library["ops"]) == ("Add", ops)
    assert any((clone / "src/bazel-cache/2.20.0/cas").iterdir())
    linked = [link.parent.name for link in clone.glob("src/*/bazel-bin")]
    assert linked == ["tensorflow-opt-rocm-libs"]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """One Bazel server answers for all the cases."""
    need("bazel-4")
    tree = miniature.tree(tmp_path_factory.mktemp("sharing"), "2.20.0")
    (tree / ".bazelversion").unlink()
    yield tree
    in_tree(tree, "bazel shutdown")


def in_tree(tree, script, **variables):
    home = tree.parent / "home"
    env = {"PATH": "/usr/bin:/bin", "HOME": str(home), "USER": "builder", **variables}
    done = subprocess.run(["bash", "-ec", script], cwd=tree, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr


def share_cache(tree, own_rc="", switch="1", version="2.20.0"):
    """Run the step, and give what it leaves for Bazel to read."""
    (tree.parent / "home").mkdir(exist_ok=True)
    (tree.parent / "home/.bazelrc").write_text(f"{own_rc}\n")
    step = (bundled.VARIANTS / "tensorflow/steps/share-cache.sh").read_text()
    in_tree(tree, f"step() {{\n{step}}}\nstep", BAZEL_SHARED_CACHE=switch, VERSION=version)
    return (tree / ".bazelrc.user").read_text()


@pytest.mark.parametrize(
    "own_rc",
    [
        "build --disk_cache=~/mine",
        "build --disk_cache ~/mine",
        "build --disk_cache=",
        "common --disk_cache=~/mine",
        "build --remote_cache=http://127.0.0.1:9",
        "build:mine --disk_cache=~/mine\nbuild --config=mine",
    ],
)
def test_a_cache_that_the_user_has_set_takes_its_place(tree, own_rc):
    assert "--disk_cache" in share_cache(tree)
    assert share_cache(tree, own_rc) == ""


@pytest.mark.parametrize("own_rc", ["# build --disk_cache=/a", "build:unused --disk_cache=/a"])
def test_a_cache_that_is_not_in_use_does_not(tree, own_rc):
    assert share_cache(tree, own_rc).count(f"{tree.parent}/bazel-cache/2.20.0") == 1


def test_the_switch_turns_it_off_in_a_tree_that_had_it_and_other_lines_stay(tree):
    (tree / ".bazelrc.user").write_text("build --jobs=3\n")
    assert "--disk_cache" in share_cache(tree)
    assert share_cache(tree, switch="0") == "build --jobs=3\n"
    (tree / ".bazelrc.user").unlink()


def test_only_this_releases_cache_is_kept(tree):
    kept = tree.parent / "bazel-cache/2.20.0/kept"
    kept.mkdir(parents=True)
    share_cache(tree)
    assert kept.exists()
    share_cache(tree, version="2.21.0")
    assert not kept.parent.exists()
