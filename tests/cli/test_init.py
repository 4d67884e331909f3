"""`init`, and the tutorial's zlib as an Arch package, Debian packages and a formula."""

import bz2
import gzip
import json
import subprocess

import pytest

from tests.support import real
from tests.support.arch import assert_accepted
from tests.support.aur import edit
from tests.support.building import build, manifest
from tests.support.cli import pkggen, snapshot
from tests.support.homebrew import Brew
from tests.support.tools import need
from tests.support.workspace import configure, tarball

ZLIB = "github.com/madler/zlib/archive/refs/tags/v1.2.13.tar.gz"


def test_a_copy_renders_the_same_and_can_be_edited(tmp_path):
    pkggen(tmp_path, "bump", "2.11.0", "tensorflow-cpu", "--render")
    assert "pkggen.lock is unused" in pkggen(tmp_path, "init", "tensorflow").stderr
    edit(tmp_path / "variants/tensorflow/recipe.toml", "packaging_license", "# packaging_license")
    pkggen(tmp_path, "render", "tensorflow-cpu", "--check")
    step = tmp_path / "variants/tensorflow/steps/configure.sh"
    step.write_text("./configure --mine\n")
    assert (
        "+  ./configure --mine"
        in pkggen(tmp_path, "render", "tensorflow-cpu", "--check", status=1).stdout
    )


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["zlib"], 1, "variants/zlib is already there"),
        (["tensorflo"], 1, 'did you mean "tensorflow"?'),
        (["--new", "../out"], 1, "it must be a name"),
        (["--new", "tensorflow-cpu"], 1, "already a recipe or output"),
        ([], 2, "a recipe to copy: "),
    ],
)
def test_nothing_is_overwritten(tmp_path, args, status, message):
    pkggen(tmp_path, "init", "zlib")
    before = snapshot(tmp_path)
    assert message in pkggen(tmp_path, "init", *args, status=status).stderr
    assert snapshot(tmp_path) == before


def test_a_clone_gets_no_subfolders(tmp_path):
    pkggen(tmp_path, "render", "tensorflow-cpu", "-o", tmp_path)
    assert "the AUR refuses subfolders" in pkggen(tmp_path, "init", "tensorflow", status=1).stderr


def test_a_new_recipe_works_as_it_is(tmp_path):
    hosts, work = tmp_path / "hosts", tmp_path / "work"
    (hosts / "example.org").mkdir(parents=True)
    (hosts / "example.org/my.lib-1.0.tar.gz").write_bytes(tarball({"LICENSE": ""}))
    work.mkdir()
    pkggen(work, "init", "--new", "my.lib")
    assert json.loads(pkggen(work, "list", "--json").stdout)[0]["packages"] == ["my.lib"]
    pkggen(work, "bump", "1.0", "--render", mirror=hosts.as_uri())
    assert_accepted(work / "out/my.lib")


@pytest.fixture
def zlib(tmp_path):
    """Pinned to Debian's zlib source, which stands in for upstream's archive."""
    (archive := tmp_path / "hosts" / ZLIB).parent.mkdir(parents=True)
    archive.write_bytes(gzip.compress(bz2.decompress(real.debian_source("zlib").read_bytes())))
    work = configure(tmp_path / "work", 'maintainers = ["A Name <name@example.org>"]')
    pkggen(work, "init", "zlib")
    outputs = ("zlib", "zlib-debian", "zlib-homebrew")
    pkggen(work, "bump", "1.2.13", *outputs, mirror=(tmp_path / "hosts").as_uri())
    return work


@pytest.mark.parametrize(("output", "packages"), [("zlib", 2), ("zlib-debian", 3)])
def test_zlib_builds_and_passes_verify(zlib, tmp_path, output, packages):
    need("dpkg-buildpackage", "make", "cc")
    unoptimised = {"DEB_BUILD_OPTIONS": "noopt"}
    done = build(zlib, output, mirror=(tmp_path / "hosts").as_uri(), env=unoptimised)
    assert "C program version.c: zlib 1.2.13" in done.stdout
    assert "0 failed, 0 not run\n" in done.stdout
    names = [file["name"] for file in manifest(zlib)["files"]]  # with the debug package
    assert len([name for name in names if name.endswith((".deb", ".zst"))]) == packages


def test_zlib_gives_a_formula(zlib, tmp_path):
    brew = Brew(tmp_path / "brew")
    assert pkggen(zlib, "render", "zlib-homebrew", "-o", brew.tap).stderr == ""
    digest = subprocess.check_output(["sha256sum", tmp_path / "hosts" / ZLIB], text=True)[:64]
    assert digest in json.dumps(brew.info("zlib"))
