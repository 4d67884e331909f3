"""Files of every released format still open, whole. Add a folder for a new format; edit none."""

from tests.support.cli import pkggen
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
        "export MINE=2.11.0",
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
