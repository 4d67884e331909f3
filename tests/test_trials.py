"""scripts/try-trees, on a clone whose releases are miniatures."""

import os
import subprocess
import sys

import pytest

from tests.support import miniature
from tests.support.aur import commit_all, edit, git
from tests.support.cli import ROOT
from tests.support.tools import need
from trials.bazels import bazel_for, version_of

pytestmark = pytest.mark.slow


@pytest.mark.trial
def test_a_sound_release_passes_and_each_fault_of_a_broken_one_is_named(tmp_path):
    need("micromamba", "unshare")
    clone = miniature.git_repository(tmp_path / "clone", "2.14.0", "v2.14.0")
    git(clone, "tag", "v2.2.0")
    edit(clone / ".bazelrc", "build -c opt", "build --no_such_flag")
    edit(clone / ".bazelrc", "build:mkl ", "build:onednn ")
    edit(clone / "configure.py", '"TF_NEED_ROCM"', '"TF_WANT_ROCM"')
    commit_all(clone)
    for tag in ("v2.15.1", "v2.15.2"):
        git(clone, "tag", tag)
    env = {**os.environ, "TMPDIR": tmp_path, "PYTHONPATH": ROOT, "PKGGEN_OFFLINE": "1"}
    argv = [sys.executable, "-m", "trials", clone, "--output", "tensorflow-cpu"]
    done = subprocess.run(argv, env=env, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    _, _, sound, broken = done.stdout.splitlines()
    assert sound == "| 2.14.0 | tensorflow-cpu | 0 | 2 | 6.5.0 | nothing |"
    assert broken.startswith("| 2.15.1 | tensorflow-cpu | 0 | 2 | 6.5.0 | error[bazel-config] mkl;")
    assert "configure asks: Do you wish to build with ROCm?" in broken
    assert "Bazel: ERROR: --no_such_flag :: Unrecognized option" in broken


def test_debians_bazel_is_named_by_its_packages_version():
    need("bazel-4")
    assert version_of(bazel_for("4")) == "4.2.3"
