"""What `--fix` does with dependencies, Bazel's version and variables."""

import json
import shutil

import pytest

from tests.support import miniature
from tests.support.checking import diff, sync_database, write_files
from tests.support.cli import ROOT, pkggen, snapshot
from tests.support.fixing import Project
from tests.support.server import Server

REQUIRES = 'check.requirements = { files = ["setup.py"], prefix = "python-" }'
LIBS = 'env.LIBS = "a,lmdb,png,zlib"\ncheck.choices = [{ env = "LIBS", file = "l", list = "V" }]'
BAZEL = """bazel.version = "5.3.0"
bazel.url = "https://example.org/bazel-{bazel_version}"
bazel.targets = ["//:a"]"""


def setup_py(*names):
    return {"setup.py": f"setup(install_requires={list(names)})\n"}


def added(tiny, before):
    """The new layers, without their comment."""
    assert tiny.text().startswith(before)
    return tiny.text().removeprefix(before).partition("[[layer]]\n")[2]


def test_a_new_requirement_and_a_missing_tool_are_added(tmp_path):
    layer = f'{REQUIRES}\ndepends = ["python-six"] # mine\nsteps.build = ["b.sh"]'
    releases = {"1.2": setup_py("six"), "1.3": setup_py("six", "ml_dtypes", "wrapt")}
    tiny = Project.at(tmp_path, releases, layer, {"b.sh": "patchelf a"})
    before = tiny.text()
    (tiny.folder / "pkggen.toml").chmod(0o600)
    assert "fixed: add python-wrapt to depends" in tiny.fix("1.3")
    assert (tiny.folder / "pkggen.toml").stat().st_mode & 0o777 == 0o600
    assert added(tiny, before) == (
        'when = "tiny >=1.3"\n'
        'depends = ["python-ml-dtypes", "python-wrapt"]\n'
        'makedepends = ["patchelf"]\n'
    )
    assert tiny.check().brief == []


def test_a_package_that_does_not_exist_is_not_added(tmp_path):
    tiny = Project.at(tmp_path, {"1.2": setup_py("wrapt", "odd")}, REQUIRES)
    dbpath = sync_database(tmp_path / "db", "extra", ["python-wrapt 1-1"])
    with Server() as server:
        server.add("aur.archlinux.org/rpc", json.dumps({"results": []}).encode())
        args = ["check", "tiny", "--fix", "--dbpath", dbpath]
        said = pkggen(tiny.folder, *args, mirror=server.url, status=1).stdout
    assert "not fixed: cannot add python-odd to depends: it is in neither" in said
    assert tiny.text().endswith('depends = ["python-wrapt"]\n')


def test_what_a_failing_patch_would_mend_is_left_to_it(tmp_path):
    old, new = setup_py("odd"), setup_py("odd", "wrapt")
    own = {"a.patch": diff("setup.py", old["setup.py"], setup_py()["setup.py"])}
    layer = f'{REQUIRES}\npatches = [{{ file = "a.patch" }}]'
    tiny = Project.at(tmp_path, {"1.2": old, "1.3": new}, layer, own)
    tiny.fix("1.3")
    assert tiny.text().endswith('depends = ["python-wrapt"]\n')


def test_system_libraries_and_variables_that_are_gone_are_dropped(tmp_path):
    releases = {
        "1.2": {"l": "V = ['a', 'lmdb', 'png', 'zlib'] # ", "s": "$LIBS $WAS_READ"},
        "1.3": {"l": "V = ['a', 'png2', 'zlib']", "s": "$LIBS"},
    }
    tiny = Project.at(tmp_path, releases, f'{LIBS}\nenv.WAS_READ = "1"\nenv.NEVER_READ = "1"')
    before = tiny.text()
    tiny.fix("1.3")
    assert added(tiny, before) == (
        'when = "tiny >=1.3"\nremove.env = ["WAS_READ"]\nenv.LIBS = "a,zlib"\n'
    )
    assert tiny.check().brief == [("warning", "variable", "NEVER_READ")]


def test_a_word_that_looks_misspelt_is_for_the_maintainer(tmp_path):
    files = {"l": "V = ['a', 'lmdb', 'png2', 'zlib']", "s": "$LIBS"}
    tiny = Project.at(tmp_path, {"1.2": files, "1.3": files | {"new": ""}}, LIBS)
    assert "fixed" not in tiny.fix("1.3")


@pytest.mark.parametrize("is_served", [True, False])
def test_the_trees_bazel_is_taken_if_it_can_be_pinned(tmp_path, is_served):
    releases = {
        version: {".bazelversion": bazel, "BUILD": 'cc_library(name = "a")'}
        for version, bazel in (("1.2", "5.3.0"), ("1.3", "6.1.0"))
    }
    for version in ("5.3.0", "6.1.0") if is_served else ("5.3.0",):
        write_files(
            tmp_path / "served/example.org", {f"bazel-{version}": f"#!/bin/sh\n# {version}"}
        )
    tiny = Project.at(tmp_path, releases, BAZEL)
    before = tiny.text()
    said = tiny.fix("1.3", "--render")
    if is_served:
        assert added(tiny, before) == 'when = "tiny >=1.3"\nbazel.version = "6.1.0"\n'
        assert "bazel-6.1.0" in tiny.text("out/tiny/.SRCINFO")
        assert tiny.check().brief == []
    else:
        assert "not fixed: cannot take Bazel 6.1.0: " in said
        assert tiny.text() == before


def test_an_override_of_the_bundled_recipe_ends_with_its_series(tmp_path):
    tree = miniature.tree(tmp_path / "tree", "2.11.0")
    libs = tree / "third_party/systemlibs/syslibs_configure.bzl"
    libs.write_text(libs.read_text().replace('"lmdb",', ""))
    folder = write_files(tmp_path / "workspace", {})
    outputs = ["tensorflow-cpu", "tensorflow-rocm"]
    pkggen(folder, "check", *outputs, "--at", "2.11.0", "--source", tree, "--fix")
    text = (folder / "pkggen.toml").read_text()
    when = "tensorflow-cpu|tensorflow-rocm with=lib|with=python >=2.11.0 <2.12"
    assert f'when = "{when}"\nenv.TF_SYSTEM_LIBS = ' in text
    assert "lmdb" not in text


def test_what_is_no_recipe_yet_is_refused(tmp_path):
    clone = shutil.copytree(ROOT / "tests/clones/2.11.0", tmp_path / "clone")
    before = snapshot(clone)
    assert "run `pkggen render` first" in pkggen(clone, "check", "--fix", status=1).stderr
    assert (
        "cannot go with" in pkggen(clone, "bump", "2.13.0", "--fix", "--no-check", status=2).stderr
    )
    assert snapshot(clone) == before


def test_a_bump_adopts_and_fixes_at_once(tmp_path):
    clones = [shutil.copytree(ROOT / "tests/clones/2.11.0", tmp_path / name) for name in "ab"]
    pkggen(clones[0], "bump", "2.13.0", "--render")
    pkggen(clones[1], "bump", "2.13.0", "--render", "--fix")
    assert snapshot(clones[1]) == snapshot(clones[0])
