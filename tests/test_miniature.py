"""The miniature's quick checks. The tests of `build` take it through Bazel."""

import subprocess
import sys
import tarfile

import pytest
from installer.sources import WheelFile

from tests.support import miniature
from tests.support.tools import need

ANSWERS = {
    "PYTHON_BIN_PATH": sys.executable,
    "USE_DEFAULT_PYTHON_LIB_PATH": "1",
    "TF_NEED_ROCM": "1",
    "TF_NEED_CUDA": "0",
    "TF_NEED_CLANG": "0",
    "CC_OPT_FLAGS": "-march=haswell -O3",
    "TF_SET_ANDROID_WORKSPACE": "0",
}


def run(folder, *argv, **env):
    env = {"PATH": "/usr/bin:/bin", **env}
    return subprocess.check_output(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, text=True)


@pytest.mark.parametrize("version", ["1.14.0", "2.12.0-rc0", "2.20.0"])
def test_archive_holds_the_tree(tmp_path, version):
    tree = miniature.tree(tmp_path / "written", version)
    archive = miniature.archive(tmp_path, version)
    assert archive.read_bytes() == miniature.archive(tmp_path / "again", version).read_bytes()
    run(tmp_path, "tar", "-xf", archive)
    assert run(tmp_path, "diff", "-r", tree, tree.name) == ""
    with tarfile.open(archive) as tar:
        assert tar.getmember(f"tensorflow-{version}/configure").mode == 0o755


def test_git_repository_has_the_same_commit_each_time(tmp_path):
    need("git")
    first, second = (miniature.git_repository(tmp_path / n, "2.20.0", "v2.20.0") for n in "ab")
    assert run(first, "git", "rev-parse", "v2.20.0") == run(second, "git", "rev-parse", "HEAD")


def test_configure_gives_opt_flags_to_the_opt_config_alone(tmp_path):
    tree = miniature.tree(tmp_path, "2.20.0")
    assert run(tree, "./configure", **ANSWERS) == "Configuration finished\n"
    lines = (tree / ".tf_configure.bazelrc").read_text().splitlines()
    assert "build --config=rocm" in lines
    assert [line for line in lines if "haswell" in line] == [
        "build:opt --copt=-march=haswell",
        "build:opt --host_copt=-march=haswell",
    ]


@pytest.mark.parametrize("unset", ANSWERS)
def test_configure_asks_for_what_is_unset(tmp_path, unset):
    tree = miniature.tree(tmp_path, "2.14.1")
    assert "[Default is " in run(tree, "./configure", **{**ANSWERS, unset: ""})


def test_wheel_is_valid_and_follows_the_host_platform(tmp_path):
    tree = miniature.tree(tmp_path, "2.11.0")
    write_wheel = [sys.executable, "tensorflow/tools/pip_package/write_wheel.py"]
    run(tree, *write_wheel, "stage", "staged")
    pack = ["pack", "staged", "out", "tensorflow", "2.11.0"]
    run(tree, *write_wheel, *pack, _PYTHON_HOST_PLATFORM="linux-s390x")
    (path,) = tree.glob("out/tensorflow-2.11.0-*-linux_s390x.whl")
    with WheelFile.open(path) as wheel:
        wheel.validate_record()
        assert "tensorboard = " in wheel.read_dist_info("entry_points.txt")
