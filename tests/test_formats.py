"""Files of every released format still open, whole. Add a folder for a new format; edit none."""

import pytest

from tests.support import miniature
from tests.support.building import build, manifest
from tests.support.cli import pkggen
from tests.support.tools import need
from tests.support.workspace import read_srcinfo


def test_format_1(datadir):
    pkggen(datadir / "1", "render", "tensorflow-rocm")
    out = datadir / "1/out/tensorflow-rocm"
    base, *packages = read_srcinfo((out / ".SRCINFO").read_text()).values()
    assert (base["epoch"], base["pkgver"], base["pkgrel"]) == (["1"], ["2.11.0"], ["2"])
    assert base["pkgdesc"] == ["Machine learning library"]
    assert len(packages) == 2
    assert ("mine" in base["depends"], "c-ares" in base["depends"]) == (True, False)
    assert {"bazel", "gcc12"} <= set(base["makedepends"])
    assert base["sha512sums"][0].startswith("cda16db7")
    text = (out / "PKGBUILD").read_text()
    for line in (
        "# Contributor: Another Name <other at example dot org>",
        " MINE=2.11.0",
        "_default_tf_rocm_amdgpu_targets=gfx1030",
        "# A reason",
        "-d tensorflow",
        "c++14",
        "--config=rocm",
        "//tensorflow:mine",
    ):
        assert line in text
    assert "--config=mkl \\" not in text
    assert "!/LICENSE\n" in (out / ".gitignore").read_text()


def test_a_copy_that_init_made_of_format_1_renders(datadir):
    pkggen(datadir / "1-init", "render", "--all")
    assert len(list(datadir.glob("1-init/out/*"))) == 7
    pkggen(datadir / "1-init", "render", "tensorflow-rocm", "--at", "2.18.0")


@pytest.mark.slow
def test_that_copy_builds(datadir, tmp_path):
    need("bazel-4")
    args = ("--at", "2.11.0", "--variant", "cpu", "--set", "bazel=system")
    tree = miniature.tree(tmp_path, "2.11.0")
    build(datadir / "1-init", "tensorflow-cpu", *args, "--source", tree)
    assert {result["status"] for result in manifest(datadir / "1-init")["verify"]} == {"passed"}
