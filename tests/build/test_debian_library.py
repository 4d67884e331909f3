"""A plain C library, with no Bazel, built natively: the zlib example."""

import os
import platform
import shutil
import tomllib
from types import SimpleNamespace

import pytest
import tomlkit

from pkggen.build.debian.host import limits
from tests.support import debian, real
from tests.support.cli import ROOT, pkggen
from tests.support.debian import run
from tests.support.tools import need

EXAMPLE = ROOT / "examples/zlib"


@pytest.fixture
def zlib(tmp_path):
    need("dpkg-buildpackage", "dh")
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    recipe = (EXAMPLE / "recipe.toml").read_text()
    native = f'target = "debian", machine = "{platform.machine()}"'
    (tmp_path / "pkggen.toml").write_text(recipe.replace('target = "debian"', native))
    return tmp_path


def build(folder, source, *args, status=0):
    with debian.cache_for_builds() as env:
        # Unoptimised, since the time goes into the compiler.
        env["DEB_BUILD_OPTIONS"] = "noopt"
        options = ["--source", source, "--no-check", *args]
        return pkggen(folder, "build", "zlib-debian", *options, status=status, env=env)


def test_zlib_builds_and_passes_verify_lintian_and_its_autopkgtest(zlib):
    need("lintian")
    said = build(zlib, real.debian_source("zlib")).stdout
    assert "C program version.c: zlib 1.2.13" in said
    assert "0 failed, 0 not run\n" in said
    run("lintian", "--fail-on=error", *zlib.glob("dist/*.changes"))

    for deb in zlib.glob("dist/*.deb"):
        run("dpkg-deb", "--extract", deb, zlib / "root")
    run("tar", "-xf", *zlib.glob("dist/*.debian.tar.xz"), cwd=zlib)
    [libdir] = zlib.glob("root/usr/lib/*-linux-gnu")
    env = {
        **os.environ,
        "AUTOPKGTEST_TMP": str(zlib),
        "PKG_CONFIG_LIBDIR": f"{libdir}/pkgconfig",
        "PKG_CONFIG_SYSROOT_DIR": str(zlib / "root"),
        "LD_LIBRARY_PATH": str(libdir),
    }
    assert run("debian/tests/version-c", cwd=zlib, env=env) == "zlib 1.2.13\n"


def test_splits_with_steps_of_their_own_need_no_lists(zlib):
    """From a tree, which has to be repacked for dpkg-source."""
    (zlib / "tree").mkdir()
    (zlib / "tree/text").write_text("from the tree\n")
    (zlib / "build.sh").write_text('cp text "$STAGE"')
    (zlib / "install.sh").write_text('install -Dm644 "$STAGE/text" "$DESTDIR$LICENSEDIR/text"')
    recipe = tomllib.loads((zlib / "pkggen.toml").read_text())
    for layer in recipe["layer"]:
        layer.update(debian={}, verify={})
    recipe["layer"].append({"steps": {"install": ["install.sh"]}})
    (zlib / "pkggen.toml").write_text(tomlkit.dumps(recipe))
    build(zlib, zlib / "tree")
    for name in ("libz1", "libz1-dev"):
        listing = run("dpkg-deb", "--contents", *zlib.glob(f"dist/{name}_*.deb"))
        assert listing.count("/text\n") == 1
        assert f"./usr/share/doc/{name}/text\n" in listing


def test_unmet_build_dependency_stops_a_native_build(zlib):
    with (zlib / "pkggen.toml").open("a") as recipe:
        recipe.write('[[layer]]\nmakedepends = ["make>=999"]\n')
    error = build(zlib, EXAMPLE, status=1).stderr
    assert "unmet build dependencies: make (>= 999)" in error


def test_docs_show_the_example():
    shown = (ROOT / "docs/debian.md").read_text().partition("## A plain C library")[2]
    layers = tomllib.loads(shown.split("```")[1])["layer"]
    assert layers == tomllib.loads((EXAMPLE / "recipe.toml").read_text())["layer"][-3:]


@pytest.mark.parametrize(
    ("options", "chosen", "expected"),
    [
        ("nocheck parallel=x", (), (2, 1000)),
        ("parallel=16 ram=64000", (), (16, 64000)),
        ("parallel=16 ram=500", ("jobs",), (2, 500)),
    ],
)
def test_the_command_line_wins_over_deb_build_options(options, chosen, expected):
    request = SimpleNamespace(jobs=2, ram=1000, chosen=chosen)
    assert limits(options.split(), request) == expected
