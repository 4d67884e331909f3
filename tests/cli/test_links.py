"""A clone is a stranger's input: none of its links leads a read or a write outside it."""

import os
import shutil
import stat
import subprocess

import pytest

from tests.support.aur import GIT_ENV, commit_all, git, hand_kept, stand_in_patch
from tests.support.building import build_environment
from tests.support.checking import write_files
from tests.support.cli import pkggen, snapshot
from tests.support.workspace import small_recipe

BUMP = ("bump", "2.15.0", "--render", "--no-check")
SETTINGS = """\
packaging_license = "0BSD"
[[layer]]
patches = [{ file = "my.patch" }]
steps.build = ["my.sh"]
install = "my.install"
changelog = "NEWS"
"""
OWN = {"my.patch": stand_in_patch("my").decode(), "my.sh": "true\n", "my.install": "", "NEWS": ""}


@pytest.fixture(autouse=True)
def _own_git(monkeypatch):
    for name, value in GIT_ENV.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template") / "tensorflow-cpu"
    write_files(folder, {"pkggen.toml": SETTINGS, **OWN})
    pkggen(folder, "render", "--at", "2.11.0")
    return folder


@pytest.fixture
def clone(template, tmp_path):
    (tmp_path / "outside").mkdir()
    return shutil.copytree(template, tmp_path / template.name, symlinks=True)


def move_out(clone, name):
    place = clone.parent / "outside" / name
    (clone / name).rename(place)
    (clone / name).symlink_to(place)
    return place


def refused(clone, *args, **options):
    before = snapshot(clone.parent)
    said = pkggen(clone, *args, status=1, **options).stderr
    assert snapshot(clone.parent) == before
    return said


NAMES = ["PKGBUILD", ".SRCINFO", ".gitignore", "pkggen.lock", "pkggen.toml", "LICENSES", *OWN]


@pytest.mark.parametrize("name", NAMES)
def test_a_tracked_link_is_neither_read_nor_written_through(clone, name):
    move_out(clone, name)
    commit_all(clone)
    assert f"{name} came with this folder, and is a link that leads out" in refused(clone, *BUMP)


@pytest.mark.parametrize("target", ["../outside/new", ".git/hooks/pre-commit", "step/outside/new"])
def test_a_link_to_nothing_or_into_git_or_through_another(clone, target):
    (clone / ".gitignore").unlink()
    (clone / ".gitignore").symlink_to(target)
    (clone / "step").symlink_to("..")
    commit_all(clone)
    assert "leads out of it" in refused(clone, "render")


def test_a_snapshot_brings_links_as_git_does(clone, tmp_path):
    move_out(clone, "PKGBUILD")
    (theirs := tmp_path / "snapshot").mkdir()
    script = f"tar -c --mtime=yesterday {clone.name} | tar -xC snapshot"
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    assert "make it anew with `ln -sfn`" in refused(theirs / clone.name, *BUMP)


def test_the_users_own_link_and_one_that_stays_in_the_repository_are_followed(clone):
    shared = move_out(clone, "pkggen.lock")
    commit_all(clone.parent)
    pkggen(clone, *BUMP)
    assert "2.15.0" in shared.read_text()
    shutil.rmtree(clone.parent / ".git")
    commit_all(clone)
    git(clone, "rm", "--quiet", "--cached", "pkggen.lock")
    pkggen(clone, "bump", "--rebuild", "--no-check")
    assert "release = 2" in shared.read_text()


@pytest.mark.parametrize("target", ["../outside", "PKGBUILD"])
def test_adoption_writes_no_report_through_a_link(tmp_path, target):
    clone = hand_kept(tmp_path / "tensorflow-rocm", "2.11.0")
    (tmp_path / "outside").write_text("mine\n")
    (clone / ".pkggen-report").symlink_to(target)
    assert ".pkggen-report is a link" in refused(clone, "render")


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("out", ["render", "small"]),
        ("dist", ["build", "small", "--no-check"]),
        ("variants", ["init", "--new", "other"]),
        ("checksums", ["init", "tensorflow"]),
    ],
)
def test_no_command_fills_a_folder_outside(tmp_path, name, args):
    work = small_recipe(tmp_path / "top/work", {"README": ""})
    (work.parent / "outside").mkdir()
    (work / name).symlink_to("../outside")
    commit_all(work)
    env = build_environment(tmp_path / "cache")
    assert f"{name} came with this folder" in refused(work, *args, env=env)


def test_a_link_in_place_of_a_staged_copy_is_replaced(tmp_path):
    work = small_recipe(tmp_path / "work", {"README": ""})
    [archive] = work.glob("*.tar.gz")
    (tmp_path / "outside").write_text("mine\n")
    (work / "sources").mkdir()
    (work / f"sources/.{archive.name}.pkggen-part").symlink_to(tmp_path / "outside")
    pkggen(work, "fetch", "small", "-o", work / "sources")
    assert (tmp_path / "outside").read_text() == "mine\n"
    assert (work / "sources" / archive.name).read_bytes() == archive.read_bytes()


@pytest.mark.parametrize("name", ["my.patch", "my.sh", "my.install"])
def test_nothing_from_outside_is_published_whoever_made_the_link(clone, name):
    git(clone, "init", "--quiet", "--initial-branch=master")
    place = move_out(clone, name)
    said = refused(clone, "publish", "--no-check")
    assert f"{name} leads to {place}, which is not a file of this clone" in said


def test_a_file_keeps_its_mode_and_its_owner_and_a_saved_copy_gets_them(clone):
    modes = {"pkggen.lock": 0o600, "PKGBUILD": 0o640, ".SRCINFO": 0o755}
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    (clone / "PKGBUILD").write_text("# my own\n")
    for name, mode in modes.items():
        os.chown(clone / name, owner, -1)
        (clone / name).chmod(mode)
    pkggen(clone, *BUMP)
    for name, mode in {**modes, "PKGBUILD.orig": 0o640}.items():
        facts = (clone / name).stat()
        assert (stat.S_IMODE(facts.st_mode), facts.st_uid) == (mode, owner)
