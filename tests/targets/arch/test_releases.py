"""makepkg, Arch's strict parser and shellcheck accept every bundled PKGBUILD."""

import pytest

from tests.support.arch import assert_accepted
from tests.support.cli import pkggen
from tests.support.workspace import ARCH_OUTPUTS, RELEASES


@pytest.mark.parametrize("version", RELEASES)
@pytest.mark.parametrize("output", ARCH_OUTPUTS)
def test_accepted(tmp_path, output, version):
    pkggen(tmp_path, "render", output, "--at", version)
    assert_accepted(tmp_path / "out" / output)


def test_makepkg_7_agrees_on_a_candidate_with_an_epoch(tmp_path):
    (tmp_path / "pkggen.toml").write_text("[[layer]]\nepoch = 2")
    pkggen(tmp_path, "render", "tensorflow-rocm", "--at", "2.12.0-rc0")
    assert_accepted(tmp_path / "out/tensorflow-rocm", version=7)
    srcinfo = (tmp_path / "out/tensorflow-rocm/.SRCINFO").read_text()
    assert "\tdepends = tensorflow-opt-rocm=2:2.12.0rc0\n" in srcinfo
