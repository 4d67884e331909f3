"""`patch edit` and `patch save`."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.checking import diff, write_files
from tests.support.cli import pkggen, snapshot
from tests.support.fixing import Project, numbered

A, B = numbered("a"), numbered("b")
FILES = {
    "src/a.c": A,
    "b.c": B,
    ".gitignore": "*.o\nmade\n",
    ".gitattributes": "* text eol=crlf\n",
}
OWN = {
    "b.patch": diff("b.c", B, B.replace("b 2\n", "")),
    "a.patch": "Why it is needed\n\n" + diff("src/a.c", A, A.replace("a 15\n", "ours\n")),
}
BOTH = 'patches = [{ file = "b.patch" }, { file = "a.patch" }]'
THEIRS = A.replace("a 15\n", "theirs\n")


def opened(tiny, name, *args):
    result = tiny.run("patch", "edit", name, "tiny", *args)
    return Path(result.stdout.removesuffix("\n")), result.stderr


def git(tree, *args):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    return subprocess.check_output(["git", *identity, *args], cwd=tree, text=True)


@pytest.fixture
def tiny(tmp_path):
    return Project.at(tmp_path, {"1.2": FILES, "1.3": FILES | {"src/a.c": THEIRS}}, BOTH, OWN)


def test_a_patch_that_applies_is_edited_in_place(tiny):
    tree, _ = opened(tiny, "a.patch")
    assert git(tree, "log", "--format=%s") == "b.patch\ntiny 1.2\n"
    assert git(tree, "status", "--short") == " M src/a.c\n"
    before = snapshot(tiny.folder)
    assert "is as it was" in tiny.run("patch", "save", "a.patch").stderr
    assert tiny.text("a.patch") == OWN["a.patch"]

    write_files(tree, {"src/a.c": A.replace("a 15\n", "better\n"), "new.c": "new\n", "a.o": ""})
    git(tree, "commit", "-qam", "It may be committed too")
    said = pkggen(tree / "src", "patch", "save", "a")
    assert "leaves out a.o" in said.stderr
    assert tiny.text("a.patch").startswith("Why it is needed\n\ndiff ")
    assert tiny.text().encode() == before["pkggen.toml"]
    files = tiny.patched("1.2", "b.patch", "a.patch")
    assert (files["src/a.c"], files["new.c"]) == (A.replace("a 15\n", "better\n"), "new\n")
    assert "a.o" not in files


def test_it_keeps_its_dir_and_strip(tmp_path):
    own = {"a.patch": OWN["a.patch"].replace("a/src/", "").replace("b/src/", "")}
    layer = 'patches = [{ file = "a.patch", dir = "src", strip = 0 }]'
    tiny = Project.at(tmp_path, {"1.2": FILES}, layer, own)
    tree, _ = opened(tiny, "a.patch")
    write_files(tree, {"src/a.c": "all new\n"})
    tiny.run("patch", "save", "a.patch")
    assert "\n--- a.c\n+++ a.c\n" in tiny.text("a.patch")
    write_files(tree, {"b.c": "outside its dir\n"})
    assert "a-1.2.patch takes the place of a.patch" in tiny.run("patch", "save", "a.patch").stderr
    assert tiny.check().brief == []


def test_a_new_name_starts_a_patch(tiny):
    tree, said = opened(tiny, "extra")
    assert "extra.patch is new to tiny" in said
    assert "differs in nothing" in tiny.run("patch", "save", "extra", status=1).stderr
    write_files(tree, {"src/a.c": A.replace("a 15\n", "ours\nmore\n"), "run": "go\n"})
    (tree / "run").chmod(0o755)
    (tree / "b.c").unlink()
    tiny.run("patch", "save", "extra", "--why", "Run it")
    tiny.run("patch", "save", "extra")
    assert tiny.text().endswith('{ file = "extra.patch", why = "Run it" },\n]\n')
    files = tiny.patched("1.2", "b.patch", "a.patch", "extra.patch")
    assert "ours\nmore\n" in files["src/a.c"]
    assert "b.c" not in files
    assert os.access(tiny.served / "tree-1.2-3/run", os.X_OK)
    assert tiny.check().brief == []


@pytest.mark.parametrize("has_earlier_release", [True, False])
def test_a_conflict_is_opened_refused_and_then_saved(tiny, has_earlier_release):
    tiny.run("bump", "1.3", "tiny")
    if not has_earlier_release:
        write_files(
            tiny.folder, {"pkggen.toml": tiny.text().replace(BOTH, f'when = ">=1.3"\n{BOTH}')}
        )
    tree, said = opened(tiny, "a.patch")
    assert "src/a.c has conflicts" in said
    assert ("<<<<<<< 1.3\ntheirs\n" in (tree / "src/a.c").read_text()) == has_earlier_release
    assert "src/a.c has conflict markers" in tiny.run("patch", "save", "a.patch", status=1).stderr
    write_files(tree, {"src/a.c": A.replace("a 15\n", "theirs\n=======\nours\n")})
    assert "has conflict markers" in tiny.run("patch", "save", "a.patch", status=1).stderr

    write_files(tree, {"src/a.c": A.replace("a 15\n", "both\n")})
    assert "stays as you left it" in opened(tiny, "a.patch")[1]
    tiny.run("patch", "save", "a.patch")
    assert tiny.text("a.patch") == OWN["a.patch"]
    assert "both" in tiny.patched("1.3", "a-1.3.patch")["src/a.c"]
    assert tiny.check().brief == tiny.check("--at", "1.2").brief == []

    assert opened(tiny, "a.patch")[0] == tree
    write_files(tree, {"src/a.c": A.replace("a 15\n", "again\n")})
    tiny.run("patch", "save", "a.patch")
    assert "+again" in tiny.text("a-1.3.patch")


def test_unsaved_work_is_never_replaced(tiny):
    tree, _ = opened(tiny, "b.patch")
    write_files(tree, {"b.c": "hours of work\n"})
    said = tiny.run("patch", "edit", "b.patch", "tiny", "--at", "1.3", status=1).stderr
    assert "has changes that are not saved" in said
    tiny.run("patch", "save", "b.patch")
    assert git(opened(tiny, "b.patch", "--at", "1.3")[0], "log", "--format=%s") == "tiny 1.3\n"


def test_a_folder_keeps_its_modes_and_links_but_not_its_git(tiny, tmp_path):
    source = write_files(tmp_path / "source", FILES | {"configure": "", "sub/.git/config": "["})
    (source / "configure").chmod(0o755)
    (source / "link").symlink_to("/nowhere")
    tree, _ = opened(tiny, "a.patch", "--source", source)
    assert os.access(tree / "configure", os.X_OK)
    assert (tree / "link").readlink() == Path("/nowhere")
    assert not (tree / "sub").exists()


def test_what_is_refused(tiny):
    assert "is not open" in tiny.run("patch", "save", "a.patch", status=1).stderr
    for name in ("../a", ".git", "", "a\udcff"):
        assert "cannot be a patch's" in tiny.run("patch", "edit", name, "tiny", status=1).stderr
    tree, _ = opened(tiny, "a.patch")
    write_files(tree, {"image": b"\0\1"})
    assert "image is binary" in tiny.run("patch", "save", "a.patch", status=1).stderr
