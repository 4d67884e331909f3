"""`build --chroot` for Debian, with the real sbuild."""

import platform
import shutil

import pytest

from pkggen.build.debian import sbuild
from tests.support import real
from tests.support.building import build, manifest
from tests.support.checking import write_files
from tests.support.cli import ROOT, pkggen
from tests.support.debian import run, scratch
from tests.support.needs import need
from tests.support.packages import deb
from tests.support.roots import debian_root
from tests.support.tools import make_reachable
from tests.support.workspace import configure, small_recipe

NATIVE = {"small": {"target": "debian", "version": "1.0", "machine": platform.machine()}}
# It downloads only in an analysis, and compiles only what its disk cache lacks.
# The real one fails to stop its server in sbuild's root, so it must have none.
BAZEL = r"""#!/bin/bash
[ "$1" = build ] || exit 0
folder() { sed -n "s/^build --$1=//p" ~/.bazelrc; }
downloads=$(folder repository_cache) actions=$(folder disk_cache)
[ "$2" != --nobuild ] || exec touch "$downloads/download"
[ -f "$downloads/download" ] && grep -q https_proxy ~/.bazelrc || exit 1
grep -qx "startup --batch" ~/.bazelrc || exit 1
[ -f "$actions/object" ] && kind="disk cache hit" || kind=local
touch "$actions/object"
echo "INFO: 1 process: 1 $kind."
"""


@pytest.fixture(autouse=True)
def _roots_in_memory(tmp_path, monkeypatch):
    """Through a configuration of the user's own, which pkggen's must not displace."""
    with scratch() as folder:
        folder.chmod(0o1777)
        config = tmp_path / "sbuild.conf"
        config.write_text(f"$unshare_tmpdir_template = '{folder}/mine.XXXXXXXXXX';\n")
        monkeypatch.setenv("SBUILD_CONFIG", str(config))
        yield


@pytest.mark.slow
@pytest.mark.trial
def test_zlib_builds_in_a_clean_root_and_passes_verify(tmp_path):
    work = shutil.copytree(ROOT / "examples/zlib", tmp_path / "work")
    native = f'target = "debian", machine = "{platform.machine()}"'
    configure(work, (work / "recipe.toml").read_text().replace('target = "debian"', native))
    args = ("zlib-debian", "--source", real.debian_source("zlib"), "--chroot", debian_root())
    done = build(work, *args, "--no-check", env={"DEB_BUILD_OPTIONS": "noopt"})
    assert "zlib: debian/rules override_dh_auto_build\n" in done.stderr
    assert "C program version.c: zlib 1.2.13" in done.stdout
    made = manifest(work)
    assert {result["status"] for result in made["verify"]} == {"passed"}
    assert (made["chroot"], list(made["tools"])) == (str(debian_root()), ["sbuild"])
    assert "/mine." in (work / "dist/zlib-debian.log").read_text()
    [buildinfo] = work.glob("dist/*.buildinfo")
    assert "noopt" in buildinfo.read_text()
    assert " sbuild (" not in buildinfo.read_text()  # which this machine has
    run("dscverify", "--no-sig-check", *work.glob("dist/*.changes"))


@pytest.mark.slow
@pytest.mark.trial
def test_an_undeclared_build_dependency_passes_here_and_fails_in_the_root(tmp_path):
    need("dpkg-buildpackage", "dh")
    files = {"main.c": "#include <archive.h>\nint main(void) { return 0; }\n"}
    work = small_recipe(tmp_path / "work", files, {"steps": {"build": ["cc.sh"]}}, output=NATIVE)
    write_files(work, {"cc.sh": "cc -c main.c\n"})
    args = ("small", "--no-check", "--no-verify")
    build(work, *args, "-o", tmp_path / "here")
    said = build(work, *args, "--chroot", debian_root(), status=1).stderr
    assert "error: small: sbuild failed in debian/rules override_dh_auto_build\n" in said
    assert "main.c:1:10: fatal error: archive.h: No such file or directory\n" in said
    assert [path.name for path in (work / "dist").iterdir()] == ["small.log"]


@pytest.mark.slow
@pytest.mark.trial
def test_bazels_caches_go_into_the_root_and_serve_while_its_packages_are_the_same(tmp_path):
    layer = {"bazel": {"targets": ["//:all"]}, "makedepends": ["bazel"]}
    work = small_recipe(tmp_path / "work", {"README": ""}, layer, output=NATIVE)
    program = write_files(tmp_path / "bin", {"bazel": BAZEL}) / "bazel"
    program.chmod(0o755)
    make_reachable(program.parent)

    def actions(version, *args):
        script = f"install -D {program} usr/bin/bazel"
        package = deb(tmp_path, "bazel", script, version, Architecture="all", Description="A stub")
        args = ("small", "--chroot", debian_root(), "--install", package, *args)
        build(work, *args, "--no-check", "--no-verify", env={"PATH": f"{program.parent}:/usr/bin"})
        assert manifest(work)["installed"] == [package.name]
        return {kind for kind, count in manifest(work)["actions"].items() if count}

    assert actions("1.0") == {"here"}
    assert actions("1.0", "--no-analyze") == {"local_cache"}
    assert actions("1.1", "--no-analyze") == {"here"}


def test_all_that_stands_in_the_way_is_said_first(tmp_path, monkeypatch):
    monkeypatch.setattr(sbuild, "_ID_RANGES", [tmp_path / "subuid"])
    (tmp_path / "subuid").write_text("other:100000:65536\n")
    args = ("tensorflow-s390x", "--no-check", "--chroot", "--remote-cache", "http://127.0.0.1:1")
    env = {"XDG_CACHE_HOME": str(tmp_path)}
    said = pkggen(tmp_path, "build", *args, "--install", __file__, env=env, status=1).stderr
    assert "no network, and this one has pip install " in said
    assert "leave out --remote-cache" in said
    assert "test_sbuild.py is no .deb" in said
    assert "usermod --add-subuids 165536-231071 " in said
    assert f"mmdebstrap --variant=buildd jammy {tmp_path}/sbuild/jammy-" in said
    assert not (tmp_path / "dist").exists()
