"""makepkg, Arch's strict parser and shellcheck accept every bundled PKGBUILD."""

from itertools import product

import pytest

from tests.support.arch import assert_accepted
from tests.support.cli import pkggen
from tests.support.workspace import ARCH_OUTPUTS, RELEASES

# makepkg takes seconds for each. These have every output, and the first and the last release.
ALWAYS = {
    ("tensorflow-rocm", "2.20.0"),
    ("tensorflow-cpu", "2.3.0"),
    ("tensorflow-official", "2.15.0"),
}


@pytest.mark.parametrize(
    ("output", "version"),
    [
        pytest.param(*pair, marks=() if pair in ALWAYS else pytest.mark.trial)
        for pair in product(ARCH_OUTPUTS, RELEASES)
    ],
)
def test_accepted(tmp_path, output, version):
    pkggen(tmp_path, "render", output, "--at", version)
    assert_accepted(tmp_path / "out" / output)


def test_makepkg_7_agrees_on_a_candidate_with_an_epoch(tmp_path):
    (tmp_path / "pkggen.toml").write_text("[[layer]]\nepoch = 2")
    pkggen(tmp_path, "render", "tensorflow-rocm", "--at", "2.12.0-rc0")
    assert_accepted(tmp_path / "out/tensorflow-rocm", version=7)
    srcinfo = (tmp_path / "out/tensorflow-rocm/.SRCINFO").read_text()
    assert "\tdepends = tensorflow-opt-rocm=2:2.12.0rc0\n" in srcinfo
