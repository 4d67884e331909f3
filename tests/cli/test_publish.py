import os
import shutil
import signal
import sys
import tarfile
import time

import pytest

from tests.support import miniature
from tests.support.aur import (
    GIT_ENV,
    add_hook,
    aur_repository,
    commit_all,
    edit,
    git,
    hand_kept,
    pin_stand_ins,
    stand_in_patch,
    tagged_repository,
)
from tests.support.cli import ROOT, pkggen, snapshot, start_pkggen
from tests.support.tools import run_makepkg

NAME = "tensorflow-rocm"
PACKAGE = [".SRCINFO", ".gitignore", "PKGBUILD", "my.patch", "pkggen.lock", "pkggen.toml"]
SETTINGS = 'maintainers = ["Me"]\n\n[[layer]]\npatches = [{ file = "my.patch" }]\n'


@pytest.fixture(autouse=True)
def _own_git(monkeypatch):
    for name, value in GIT_ENV.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A new package's clone, rendered and not yet committed, beside its AUR repository."""
    folder = tmp_path_factory.mktemp("template")
    aur_repository(folder / "aur", NAME)
    git(folder, "clone", "--quiet", "--template=", f"aur/{NAME}.git")
    git(folder / NAME, "remote", "set-url", "origin", f"../aur/{NAME}.git")
    (folder / NAME / "pkggen.toml").write_text(SETTINGS)
    (folder / NAME / "my.patch").write_bytes(stand_in_patch("my"))
    pkggen(folder / NAME, "render", "--at", "2.15.0")
    pin_stand_ins(folder / NAME, folder / "hosts")
    return folder


@pytest.fixture
def fresh(template, tmp_path):
    return shutil.copytree(template, tmp_path / "copy") / NAME


@pytest.fixture
def clone(fresh):
    commit_all(fresh)
    git(fresh, "push", "--quiet", "origin", "master")
    return fresh


def aur_of(clone):
    return clone.parent / f"aur/{NAME}.git"


def tracked(folder):
    return git(folder, "ls-tree", "-r", "--name-only", "master").split("\n")


def hosts_of(clone):
    return (clone.parent / "hosts").as_uri()


def push(clone, *args, status=0):
    """The stand-ins are no TensorFlow that the recipe's patches fit."""
    args = ("publish", "--push", "--no-check", *args)
    return pkggen(clone, *args, status=status, mirror=hosts_of(clone))


def refusal(clone, *args):
    before = snapshot(clone.parent)
    mirror = hosts_of(clone) if "--push" in args else None
    said = pkggen(clone, "publish", *args, status=1, mirror=mirror).stderr
    assert snapshot(clone.parent) == before
    return said


def rebuild(clone):
    pkggen(clone, "bump", "--rebuild", "--render", "--no-check")


def test_the_whole_loop_from_a_hand_kept_clone_to_a_co_maintainer(tmp_path):
    aur = aur_repository(tmp_path / "aur", NAME)
    git(tmp_path, "clone", "--quiet", aur, "mine")
    mine = hand_kept(tmp_path / "mine", "2.11.0")
    (mine / "LICENSE").write_text("0BSD\n")
    commit_all(mine)
    git(mine, "push", "--quiet", "origin", "master")
    hosts = tmp_path / "hosts"
    tagged_repository(hosts / "github.com/tensorflow/tensorflow.git", "v2.11.0", "v2.12.7")
    tagged_repository(hosts / "github.com/ROCmSoftwarePlatform/tensorflow-upstream.git")
    archives = hosts / "github.com/tensorflow/tensorflow/archive"
    miniature.archive(archives, "2.12.7").rename(archives / "v2.12.7.tar.gz")
    # As the manual has it.
    check = f'PYTHONPATH="{ROOT}" exec "{sys.executable}" -m pkggen --offline render --check'
    add_hook(mine / ".git", "pre-commit", f"#!/bin/sh\n{check}\n")

    assert "adopted tensorflow-rocm 2.11.0-3" in pkggen(mine, "render").stdout
    assert "pkggen bump --rebuild" in refusal(mine, "--push")
    assert pkggen(mine, "outdated", mirror=hosts.as_uri()).stdout.endswith("2.11.0   2.12.7\n")
    pkggen(mine, "bump", "latest", "--render", "--no-check", mirror=hosts.as_uri())
    pin_stand_ins(mine, hosts)
    said = push(mine).stdout
    assert said.index("+pkgver=2.12.7") < said.index("committed") < said.index("pushed to")

    message = git(aur, "log", "-1", "--format=%B")
    assert message.startswith("Update to 2.12.7-1\n\n")
    assert "Drop depends: python-astor" in message
    patches = ["fix-c++17-compat.patch", "fix-cusolver-version.patch"]
    assert tracked(aur) == sorted({*PACKAGE, *patches, "LICENSE"} - {"my.patch"})
    assert git(mine, "status", "--porcelain") == ""
    git(tmp_path, "clone", "--quiet", aur, "theirs")
    theirs = tmp_path / "theirs"
    pkggen(theirs, "render", "--check")
    assert push(theirs).stdout.startswith("nothing to commit\n")
    assert run_makepkg(theirs, "--printsrcinfo").stdout == (theirs / ".SRCINFO").read_text()


def test_the_hook_refuses_what_the_aur_does(clone):
    git(clone, "rm", "--quiet", "my.patch")
    commit_all(clone)
    with pytest.raises(AssertionError, match=r"no my\.patch"):
        git(clone, "push", "origin", "master")


def test_a_first_commit_needs_no_remote_and_a_dry_run_writes_nothing(fresh):
    git(fresh, "remote", "remove", "origin")
    before = snapshot(fresh)
    assert f"would commit: Add {NAME} 2.15.0-1" in pkggen(fresh, "publish", "--dry-run").stdout
    assert snapshot(fresh) == before
    assert "no remote" in refusal(fresh, "--push")
    pkggen(fresh, "publish", "-m", "Mine\n\n#1 stays")
    assert (tracked(fresh), git(fresh, "log", "--format=%B")) == (PACKAGE, "Mine\n\n#1 stays")


def test_the_users_other_work_is_left_alone(clone):
    (clone / "NOTES").write_text("committed\n")
    commit_all(clone)
    for name in ("NOTES", "staged", "untracked"):
        (clone / name).write_text("mine\n")
    git(clone, "add", "--force", "staged")
    git(clone, "config", "core.autocrlf", "input")
    (clone / "my.patch").write_bytes(crlf := b"--- a\r\n+++ b\r\n")
    rebuild(clone)
    assert "Rebuild as 2.15.0-2" in pkggen(clone, "publish").stdout
    assert git(clone, "diff", "--cached", "--name-only") == "staged"
    assert [git(clone, "show", "HEAD:NOTES"), (clone / "NOTES").read_text()] == [
        "committed",
        "mine\n",
    ]
    assert int(git(clone, "cat-file", "-s", "HEAD:my.patch")) == len(crlf)
    assert tracked(clone) == sorted([*PACKAGE, "NOTES"])


def test_a_retired_patch_leaves_git_and_kept_folders_join_it(clone):
    (clone / "pkggen.toml").write_text('keep = ["keys", "LICENSE"]\n')
    (clone / "keys/pgp").mkdir(parents=True)
    (clone / "keys/pgp/a.asc").write_text("key\n")
    (clone / "LICENSE").symlink_to("keys/pgp/a.asc")
    rebuild(clone)
    push(clone)
    assert set(tracked(aur_of(clone))) ^ set(PACKAGE) == {"my.patch", "keys/pgp/a.asc", "LICENSE"}
    assert (clone / "my.patch").exists()
    assert git(clone, "status", "--porcelain") == ""


def test_a_new_build_needs_a_higher_version_and_a_comment_does_not(clone):
    edit(clone / "pkggen.toml", '"Me"', '"You"')
    assert "not what the recipe gives: PKGBUILD" in refusal(clone)
    pkggen(clone, "render")
    assert "Update PKGBUILD, pkggen.toml" in pkggen(clone, "publish").stdout
    edit(clone / "pkggen.toml", "[[layer]]", '[[layer]]\nenv.NEW = "1"')
    pkggen(clone, "render")
    assert "the last commit has 2.15.0-1 already" in refusal(clone)
    commit_all(clone)
    assert "origin has 2.15.0-1 already" in refusal(clone, "--push")


def test_a_changed_patch_is_a_new_build_and_a_downgrade_needs_an_epoch(clone):
    (clone / "my.patch").write_bytes(stand_in_patch("other"))
    pkggen(clone, "render")
    assert "what gets built has changed" in refusal(clone)
    pkggen(clone, "bump", "2.11.0", "--render", "--no-check")
    assert "2.11.0-1 as older than 2.15.0-1" in refusal(clone)
    edit(clone / "pkggen.toml", "[[layer]]", "[[layer]]\nepoch = 1")
    pin_stand_ins(clone, clone.parent / "hosts")
    assert "Update to 1:2.11.0-1" in push(clone).stdout


def test_each_of_the_aurs_rules_for_files_is_named_at_once(fresh):
    missing = f'{{ file = "gone.patch", sha512 = "{"0" * 128}" }}, '
    edit(fresh / "pkggen.toml", "patches = [", f"patches = [{missing}")
    edit(fresh / "pkggen.toml", "maintainers", 'keep = ["docs/a", "limit"]\nmaintainers')
    (fresh / "docs").mkdir()
    (fresh / "docs/a").touch()
    (fresh / "limit").write_text("x" * 500_000)
    (fresh / "my.patch").write_text("x" * 500_001)
    git(fresh, "remote", "set-url", "origin", "../aur/other.git")
    pkggen(fresh, "render")
    said = refusal(fresh)
    for part in ("there is docs/", "my.patch has 500,001", "gone.patch is missing", "other.git"):
        assert part in said
    assert said.count("error:") == 4


def test_a_bad_commit_on_the_way_is_found_before_the_push(clone):
    (clone / "big").write_text("x" * 600_000)
    commit_all(clone)
    (clone / "big").unlink()
    commit_all(clone)
    assert "in the unpushed commit" in refusal(clone, "--push")


def test_only_the_last_commit_needs_its_srcinfo_and_its_sources(clone):
    git(clone, "rm", "--quiet", "--cached", ".SRCINFO", "my.patch")
    git(clone, "commit", "--quiet", "--message", "Too much")
    assert "pushed to" in push(clone).stdout


def test_only_master_and_only_a_fast_forward(clone):
    git(clone, "switch", "--quiet", "--create", "topic")
    assert "git switch master" in refusal(clone)
    git(clone, "commit", "--quiet", "--allow-empty", "--message", "A co-maintainer's")
    git(clone, "push", "--quiet", aur_of(clone), "topic:master")
    git(clone, "switch", "--quiet", "master")
    rebuild(clone)
    assert "only fast-forwards" in refusal(clone, "--push")
    (clone / ".git/MERGE_HEAD").write_text(git(clone, "rev-parse", "topic"))
    assert "middle of a merge" in refusal(clone)


def test_official_names_come_from_the_recipe_and_from_pacman(fresh, tmp_path):
    assert "official repositories: tensorflow, " in refusal(fresh, "tensorflow-official")
    (tmp_path / "db/sync").mkdir(parents=True)
    (tmp_path / "desc").write_text(f"%NAME%\n{NAME}\n\n%VERSION%\n1-1\n\n")
    assert "cannot read" in refusal(fresh, "--dbpath", tmp_path / "db")
    with tarfile.open(tmp_path / "db/sync/extra.db", "w:gz") as database:
        database.add(tmp_path / "desc", f"{NAME}-1-1/desc")
    assert f"official repositories: {NAME}\n" in refusal(fresh, "--dbpath", tmp_path / "db")


def test_it_never_commits_to_a_repository_further_up(fresh):
    shutil.move(fresh / ".git", fresh.parent / ".git")
    assert "not a git repository of its own" in refusal(fresh)


def test_a_hook_or_a_server_that_refuses_loses_nothing(clone):
    rebuild(clone)
    git(clone, "add", "PKGBUILD")
    status = git(clone, "status", "--porcelain")
    add_hook(clone / ".git", "pre-commit", "#!/bin/sh\necho not today; exit 1\n")
    assert "not today" in pkggen(clone, "publish", status=1).stderr
    assert git(clone, "status", "--porcelain") == status
    (clone / ".git/hooks/pre-commit").unlink()
    add_hook(aur_of(clone), "pre-receive", "#!/bin/sh\necho maintenance; exit 1\n")
    assert "remote: maintenance" in push(clone, status=1).stderr
    (aur_of(clone) / "hooks/pre-receive").unlink()
    assert "nothing to commit\npushed" in push(clone).stdout


# Kills pkggen's whole process group as one git command starts, which then runs on.
KILLING_GIT = """#!/bin/bash
if [[ " $* " == *" $KILL_AT "* ]]; then
  kill -KILL -- "-$PPID"
  trap 'touch "$0.done"' EXIT
fi
PATH=${PATH#*:} git "$@"
"""


@pytest.mark.parametrize("step", ["hash-object", "update-index", "commit", "push"])
def test_a_kill_at_any_step_loses_nothing_and_the_next_run_finishes(clone, tmp_path, step):
    (clone / "staged").write_text("mine\n")
    git(clone, "add", "--force", "staged")
    rebuild(clone)
    files = {name: (clone / name).read_bytes() for name in [*PACKAGE, "staged"]}
    add_hook(tmp_path, "git", KILLING_GIT)
    env = {
        "PATH": f"{tmp_path}/hooks:{os.environ['PATH']}",
        "KILL_AT": step,
        "TMPDIR": str(tmp_path),
    }
    args = ("publish", "--push", "--no-check")
    process = start_pkggen(clone, *args, env=env, mirror=hosts_of(clone), start_new_session=True)
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    deadline = time.monotonic() + 30
    while not (tmp_path / "hooks/git.done").exists() and time.monotonic() < deadline:
        time.sleep(0.01)

    push(clone)
    assert {name: (clone / name).read_bytes() for name in files} == files
    assert git(clone, "status", "--porcelain") == "A  staged"
    assert git(aur_of(clone), "log", "--format=%s") == "Rebuild as 2.15.0-2\nBy hand"
    assert not list(clone.parent.rglob("*/.git/**/*.lock"))


def test_a_release_number_that_was_reset_needs_no_epoch(clone):
    pkggen(clone, "bump", "--rebuild", "--render", "--no-check")
    edit(clone / "pkggen.toml", "maintainers", 'keep = ["LICENCE"]\nmaintainers')
    pkggen(clone, "render")
    assert '`keep` has "LICENCE", and there is no such file' in pkggen(clone, "publish").stderr
    for version in ("2.17.0", "2.15.0"):
        pkggen(clone, "bump", version, "--render", "--no-check")
    assert "until the release is above 2" in pkggen(clone, "publish", status=1).stderr


def add_layer(clone, text):
    with (clone / "pkggen.toml").open("a") as file:
        file.write(f"\n[[layer]]\n{text}\n")


def test_what_check_finds_is_refused(clone):
    add_layer(clone, 'bazel.flags = ["--repo-env=A=b"]')
    rebuild(clone)
    assert "check found 1 error, so nothing was published" in refusal(clone)
    assert "would commit" in pkggen(clone, "publish", "--no-check", "--dry-run").stdout
    edit(clone / "pkggen.toml", "repo-env", "repo_env")
    pkggen(clone, "render")
    assert "committed" in pkggen(clone, "publish").stdout


def test_bash_that_does_not_parse_is_always_refused(clone):
    (clone / "bad").write_text("if true; then\n")
    add_layer(clone, 'install = "bad"')
    rebuild(clone)
    assert "bash cannot read it" in refusal(clone, "--no-check", "--push")
    edit(clone / "pkggen.toml", 'install = "bad"', 'steps.build = ["bad"]')
    assert "bash cannot read it" in pkggen(clone, "render", status=1).stderr
    assert "`pkggen render" in refusal(clone, "--no-check", "--push")


def test_a_renamed_package_should_replace_the_old_one(clone):
    add_layer(clone, 'when = "lib !opt"\npackage = "libtensorflow-rocm"')
    rebuild(clone)
    said = pkggen(clone, "publish", "--dry-run")
    assert "Rename tensorflow-rocm to libtensorflow-rocm in 2.15.0-2" in said.stdout
    assert 'add replaces = ["tensorflow-rocm"] and conflicts = ["tensorflow-rocm"]' in said.stderr
    keys = 'replaces = ["tensorflow-rocm"]\nconflicts = ["tensorflow-rocm"]'
    add_layer(clone, f'when = "lib !opt"\n{keys}')
    pkggen(clone, "render")
    assert "is gone" not in pkggen(clone, "publish").stderr


def test_files_for_later_releases_are_committed_and_those_for_earlier_ones_are_not(clone):
    whens = {"later": ">=2.16", "next": "==2.16.*", "other": "bazel=system", "past": "<2.15"}
    for name, when in whens.items():
        (clone / f"{name}.patch").write_bytes(stand_in_patch(name))
        add_layer(clone, f'when = "{when}"\npatches = [{{ file = "{name}.patch" }}]')
    pkggen(clone, "render")
    pkggen(clone, "publish")
    assert set(tracked(clone)) - set(PACKAGE) == {"later.patch", "next.patch", "other.patch"}
    (clone / "next.patch").unlink()
    pkggen(clone, "render")
    pkggen(clone, "publish")
    assert "next.patch" not in tracked(clone)


def test_a_changed_install_script_is_a_new_build(clone):
    (clone / "note.install").write_text("post_install() { echo one; }\n")
    add_layer(clone, 'install = "note.install"')
    rebuild(clone)
    pkggen(clone, "publish", "--no-check")
    edit(clone / "note.install", "one", "two")
    assert "what gets built has changed" in refusal(clone)
