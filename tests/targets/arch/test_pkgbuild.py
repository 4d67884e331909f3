"""What a PKGBUILD does under real makepkg."""

import re

import pytest

from tests.support import real
from tests.support.arch import makepkg
from tests.support.cli import pkggen
from tests.support.server import Server
from tests.support.tools import need, run_makepkg
from tests.support.workspace import configure, read_srcinfo, small_recipe

ADDS_A_FILE = "--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+new\n"
CHANGES = "--- file\n+++ file\n@@ -1 +1 @@\n-old\n+{}\n"


@pytest.fixture
def small(tmp_path):
    """Two variants of two runs, with a patch of every kind."""
    files = {
        "add.patch": ADDS_A_FILE,
        "folder.patch": CHANGES.format("in a folder"),
        "second.patch": CHANGES.format("second run"),
        "installed.patch": CHANGES.format("installed"),
        "copied.patch": "for the build itself",
        "leak.sh": 'echo "${LEAK:-clean} ${ONLY_FAST:-unset} $BOTH" >seen\nexport LEAK=leaked\n',
        "stage.sh": 'echo old >"$STAGE/file"\npkgdesc=clobbered\n',
        "install.sh": 'install -D "$STAGE/file" "$DESTDIR$PREFIX/share/$VERSION/file"\n',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    layer = {
        "package": "small-{variant}",
        "separate_runs": True,
        "env": {"BOTH": "both"},
        "steps": {"configure": ["leak.sh"], "build": ["stage.sh"], "install": ["install.sh"]},
        "patches": [
            {"file": "add.patch"},
            {"file": "folder.patch", "strip": 0, "dir": "sub"},
            {"file": "second.patch", "strip": 0, "run": "second"},
            {"file": "copied.patch", "copy_to": "new/place.patch"},
            {"file": "installed.patch", "strip": 0, "stage": "package", "dir": "share/1.0"},
        ],
    }
    fast = {"when": "fast", "env": {"ONLY_FAST": "set"}, "makedepends": ["only-fast"]}
    top = {"axis": {"speed": {"values": ["fast", "slow"]}}, "runs": ["first", "second"]}
    small_recipe(tmp_path, {"file": "old\n", "sub/file": "old\n"}, layer, fast, **top)
    pkggen(tmp_path, "render", "small")
    return tmp_path / "out/small"


def test_an_aur_helpers_way_of_building(small):
    makepkg(small, "--nodeps", "--nobuild")
    makepkg(small, "--nodeps", "--nobuild")
    makepkg(small, "--nodeps", "--noextract")

    def read(name):
        return {
            p.parts[len(small.parts) + 1]: p.read_text() for p in small.glob(f"src/small-*/{name}")
        }

    assert read("seen") == {
        "small-fast-first": "clean set both\n",
        "small-fast-second": "clean set both\n",
        "small-slow-first": "clean unset both\n",
        "small-slow-second": "clean unset both\n",
    }
    assert [tree for tree, text in sorted(read("file").items()) if text == "second run\n"] == [
        "small-fast-second",
        "small-slow-second",
    ]
    assert list(read("added").values()) == ["new\n"] * 4
    assert list(read("sub/file").values()) == ["in a folder\n"] * 4
    assert list(read("new/place.patch").values()) == ["for the build itself"] * 4
    assert (small / "pkg/small-slow/usr/share/1.0/file").read_text() == "installed\n"
    assert "pkgdesc = Small\n" in (small / "pkg/small-slow/.PKGINFO").read_text()


def test_a_variant_that_is_switched_off_leaves_no_trace(small):
    pkgbuild = small / "PKGBUILD"
    pkgbuild.write_text(pkgbuild.read_text().replace("_build_fast=1", "_build_fast=0"))
    assert "fast" not in makepkg(small, "--printsrcinfo").stdout
    makepkg(small, "--nodeps")
    assert [path.name[:11] for path in small.glob("*.pkg.tar*")] == ["small-slow-"]
    assert not list(small.glob("*/*fast*"))


def test_an_edit_that_finds_nothing_fails_the_build(tmp_path):
    edit = {"file": "file", "find": "o.d", "replace": "new"}
    small_recipe(tmp_path, {"file": "old\n"}, {"edits": [edit]})
    pkggen(tmp_path, "render", "small")
    done = run_makepkg(tmp_path / "out/small", "--nodeps", "--nobuild")
    assert done.returncode != 0
    assert "file does not contain: o.d" in done.stderr


@pytest.mark.slow
@pytest.mark.trial
def test_the_real_tree_is_prepared_twice_and_configured_without_a_question(tmp_path):
    need("bazel-4")
    # 2.14.2 was never released, so it has no pin.
    clone = configure(tmp_path / "tensorflow-cpu", 'set.bazel = "system"\nwithout = ["opt-cpu"]')
    with Server() as serve:
        # makepkg downloads for itself, with curl, from the same stand-in.
        (clone / "agent").write_text(f'exec curl -fso "$2" "{serve.url}/${{1#https://}}"\n')
        agents = f"DLAGENTS=('https::/bin/sh {clone}/agent %u %o')"
        (clone / "makepkg.conf").write_text(f"source /etc/makepkg.conf\n{agents}\n")
        serve.add(
            "github.com/tensorflow/tensorflow/archive/v2.14.2.tar.gz", real.tensorflow_tar_gz()
        )
        for _ in range(2):
            pkggen(clone, "bump", "2.14.2", "--no-check", mirror=serve.url)
            pkggen(clone, "render")
            makepkg(clone, "--nodeps", "--nobuild", "--config", "makepkg.conf")
    assert read_srcinfo((clone / ".SRCINFO").read_text())[None]["pkgver"] == ["2.14.2"]

    # build() runs as it is, up to the compile, which cannot happen here.
    (clone / "bin").mkdir()
    stop = '#!/bin/sh\n[ "$1" = build ] && exit 1\nexec /usr/bin/bazel "$@"\n'
    (clone / "bin/bazel").write_text(stop)
    (clone / "bin/bazel").chmod(0o755)
    env = {"PATH": f"{clone}/bin:/usr/bin:/bin"}
    output = run_makepkg(clone, "--nodeps", "--noextract", env=env).stdout
    assert "Configuration finished" in output
    assert not re.search(r"\[[yY]/[nN]\]|Please (specify|input)|\?", output)
    written = (clone / "src/tensorflow-cpu/.tf_configure.bazelrc").read_text()
    assert "build:opt --copt=-march=x86-64\n" in written
    assert "--define=PREFIX" not in written
