"""Files of every released format still open, whole. Add a folder for a new format; edit none."""

import json
import shutil
import tomllib

import pytest

from pkggen import __version__
from pkggen.build.manifest import read_manifest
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


def test_a_clone_that_c5c0eb6_adopted(datadir, tmp_path):
    clone = datadir / "c5c0eb6/tensorflow-rocm"
    old = shutil.copytree(clone, tmp_path / "old")
    said = pkggen(clone, "render", "--check", status=1).stderr
    assert f"pkggen 0.1.0 wrote the lock and this is {__version__}" in said
    assert "run `pkggen render` to" in said
    pkggen(clone, "render")
    before, after = (read_srcinfo((each / ".SRCINFO").read_text()) for each in (old, clone))
    assert list(after) == list(before)
    base_before, base_after = (next(iter(each.values())) for each in (before, after))
    for key in ("pkgver", "pkgrel", "source", "sha512sums"):
        assert base_after[key] == base_before[key]
    assert "c-ares" in base_after["depends"]
    changes = json.loads(pkggen(clone, "diff", "--json", old, clone, status=1).stdout)
    assert not [change for change in changes if change["topic"] in ("patches", "sources", "bazel")]


def test_a_lock_that_c5c0eb6_wrote_keeps_every_kind_of_pin(datadir):
    folder = datadir / "c5c0eb6/pins"
    pins = tomllib.loads((folder / "pkggen.lock").read_text())["pin"]
    assert len(pins) == 7
    pkggen(folder, "render")
    text = (folder / "PKGBUILD").read_text()
    assert all(pin["sha512"] in text for pin in pins.values())
    pkggen(folder, "bump", "--rebuild", "--no-check")
    assert tomllib.loads((folder / "pkggen.lock").read_text())["pin"] == pins


def test_a_patch_that_c5c0eb6_left_open_is_saved(datadir):
    folder = datadir / "c5c0eb6/patching"
    shutil.unpack_archive(folder / "open-patch.tar.gz", folder)
    pkggen(folder, "patch", "save", "first.patch")
    assert "-one\n-two\n+1\n+2\n" in (folder / "first.patch").read_text()


def test_a_manifest_that_c5c0eb6_wrote(datadir, capsys):
    folder = datadir / "c5c0eb6/patching/dist"
    stored, read = manifest(folder.parent), read_manifest(folder, "small")
    assert (read.version, read.checksum) == ("1.0", stored["checksum"])
    assert list(read.verify) == stored["verify"]
    assert read.linked["small"].sonames == ("libc.so.6",)
    assert [path.name for path in read.packages(folder).values()] == [stored["files"][0]["name"]]
    assert capsys.readouterr().err == ""
