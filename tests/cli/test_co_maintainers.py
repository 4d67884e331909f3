"""Rendered files merge cleanly, and are told from edited ones wherever they travel."""

import shutil

import pytest

from tests.support.aur import commit_all, edit, git
from tests.support.cli import pkggen, snapshot, start_pkggen
from tests.support.workspace import configure

SETTINGS = """\
maintainers = ["A <a at example dot org>"]

[[layer]]
depends = ["first"]

[[layer]]
env.MINE = "1"
"""
RENAMED = '[[layer]]\nwhen = "debian lib"\npackage = "libother2"\n'


@pytest.fixture
def forget(tmp_path_factory, monkeypatch):
    """Go on with an empty cache, as on somebody else's machine."""
    return lambda: monkeypatch.setenv("PKGGEN_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def first(tmp_path):
    folder = configure(tmp_path / "tensorflow-cpu", SETTINGS)
    pkggen(folder, "render", "--at", "2.11.0")
    commit_all(folder)
    return folder


def fresh_clone(origin):
    git(origin.parent, "clone", "--quiet", "--template=", origin, "second")
    return origin.with_name("second")


def change(folder, old, new):
    edit(folder / "pkggen.toml", old, new)
    pkggen(folder, "render")


def copies(folder):
    return {name: content for name, content in snapshot(folder).items() if ".orig" in name}


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_changes_to_different_things_merge_cleanly(first, forget, how):
    second = fresh_clone(first)
    change(first, '"first"', '"first", "more"')
    commit_all(first)
    forget()
    change(second, 'MINE = "1"', 'MINE = "2"')
    commit_all(second)

    git(second, "pull", "--quiet", "--no-edit", how)
    pkggen(second, "render", "--check")
    change(second, "A <a", "B <b")
    assert copies(second) == {}
    assert all(text in (second / "PKGBUILD").read_text() for text in ("more", "MINE=2", "B <b"))


def test_a_commit_that_was_not_rendered_leaves_the_files_pkggens(first):
    pkggen(first, "bump", "2.15.0", "--no-check")
    commit_all(first)
    second = fresh_clone(first)
    pkggen(second, "render")
    assert ("pkgver=2.15.0" in (second / "PKGBUILD").read_text(), copies(second)) == (True, {})


@pytest.mark.parametrize("is_committed", [True, False])
def test_an_edit_by_hand_is_saved_in_a_fresh_clone_too(first, is_committed):
    second = fresh_clone(first)
    edit(second / "PKGBUILD", "pkgrel=1", "pkgrel=1 # mine")
    edited = (second / "PKGBUILD").read_bytes()
    if is_committed:
        commit_all(second)
    change(second, '"first"', '"other"')
    assert copies(second) == {"PKGBUILD.orig": edited}


def test_a_render_that_found_nothing_to_do_is_remembered(first, tmp_path):
    second = shutil.copytree(first, tmp_path / "second", ignore=shutil.ignore_patterns(".git"))
    pkggen(second, "render")
    change(second, '"first"', '"other"')
    assert copies(second) == {}


def test_with_no_git_and_no_cache_the_copy_is_kept(first, tmp_path):
    second = fresh_clone(first)
    edit(second / "pkggen.toml", '"first"', '"other"')
    (tmp_path / "a-file").touch()
    process = start_pkggen(second, "render", env={"PATH": "", "PKGGEN_CACHE": f"{tmp_path}/a-file"})
    said = process.communicate()[1]
    assert process.returncode == 0, said
    assert copies(second)["PKGBUILD.orig"] == (first / "PKGBUILD").read_bytes()


def test_git_is_not_asked_while_no_file_is_in_doubt(tmp_path):
    pkggen(tmp_path, "render", "tensorflow-s390x")
    (tmp_path / "out/tensorflow-s390x/debian/mine").touch()
    commit_all(tmp_path)
    configure(tmp_path, RENAMED)
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    said, log = start_pkggen(tmp_path, "render", "tensorflow-s390x", env=env).communicate()
    loaded = {line.rpartition("| ")[2].strip() for line in log.splitlines()}
    assert "removed " in said
    assert loaded & {"click", "subprocess"} == {"click"}


def test_stale_files_go_in_a_fresh_clone_of_a_repository_that_holds_the_workspace(tmp_path):
    origin = tmp_path / "origin"
    pkggen(configure(origin / "packaging", ""), "render", "tensorflow-s390x")
    (origin / "packaging/out/tensorflow-s390x/debian/mine").touch()
    commit_all(origin)
    workspace = configure(fresh_clone(origin) / "packaging", RENAMED)
    debian = workspace / "out/tensorflow-s390x/debian"
    (debian / "libtensorflow2.install").write_text("edited\n")
    pkggen(workspace, "render", "tensorflow-s390x")
    assert [path.name for path in debian.glob("libtensorflow2.*")] == ["libtensorflow2.install"]
    assert ((debian / "mine").exists(), copies(workspace)) == (True, {})


def test_a_stale_file_alone_is_drift(tmp_path):
    hint = {"tag": "some-tag", "why": "It is harmless."}
    configure(tmp_path, {"layer": [{"when": "dev", "debian": {"lintian": [hint]}}]})
    pkggen(tmp_path, "render", "tensorflow-s390x")
    configure(tmp_path, "")
    name = "libtensorflow-dev.lintian-overrides"
    assert name in pkggen(tmp_path, "render", "tensorflow-s390x", "--check", status=1).stderr
    [line] = pkggen(tmp_path, "render", "tensorflow-s390x").stdout.splitlines()
    assert line.startswith("removed ")
    assert not list(tmp_path.rglob(name))


def test_files_that_cannot_be_told_to_be_pkggens_are_saved(tmp_path):
    """An earlier version vouched for its files with checksums, on the PKGBUILD's last line."""
    files = {"PKGBUILD": b"pkgname=old\n\n# pkggen: 0123abcd\n", ".SRCINFO": b"pkgbase = old\n"}
    (out := tmp_path / "out/tensorflow-cpu").mkdir(parents=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    pkggen(tmp_path, "render", "tensorflow-cpu")
    assert copies(out) == {f"{name}.orig": content for name, content in files.items()}
    assert "# pkggen:" not in (out / "PKGBUILD").read_text()
