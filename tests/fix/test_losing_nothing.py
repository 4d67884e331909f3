"""`patch edit` and `patch save` keep everyone's work, and a clone cannot misdirect them."""

import json
import shutil
import textwrap

import pytest

from pkggen.sources.diffs import prose_of
from tests.fix.test_editing import BOTH, FILES, OWN, THEIRS, A, git, opened
from tests.support.checking import diff, write_files
from tests.support.cli import pkggen, snapshot
from tests.support.fixing import Project
from tests.support.killing import killed_runs

OURS = A.replace("a 15\n", "ours\n")
MINE = OURS.replace("a 25\n", "mine\n")
PULLED = OURS.replace("a 5\n", "pulled\n")


@pytest.fixture
def tiny(tmp_path):
    return Project.at(tmp_path, {"1.2": FILES, "1.3": FILES | {"src/a.c": THEIRS}}, BOTH, OWN)


def edited(tiny, name="a.patch", text=MINE):
    return write_files(opened(tiny, name)[0], {"src/a.c": text})


def pull(tiny, text):
    write_files(tiny.folder, {"a.patch": "A new reason\n\n" + diff("src/a.c", A, text)})


def as_first_released(tree):
    """The first release kept fewer keys, and no ref for the saved tree."""
    file = tree / ".git/pkggen.json"
    keys = ("output", "version", "settings", "label", "made_from", "saved", "applied", "conflicts")
    state = json.loads(file.read_text())
    file.write_text(json.dumps({key: state[key] for key in keys}))
    git(tree, "update-ref", "-d", "refs/pkggen/saved")


@pytest.mark.parametrize("is_old", [False, True])
def test_a_pulled_change_is_merged(tiny, is_old):
    tree = edited(tiny)
    if is_old:
        as_first_released(tree)
    pull(tiny, PULLED)
    assert "that change is merged with yours" in tiny.run("patch", "save", "a.patch").stderr
    both = MINE.replace("a 5\n", "pulled\n")
    assert tiny.patched("1.2", "a.patch")["src/a.c"] == (tree / "src/a.c").read_text() == both
    assert tiny.text("a.patch").startswith("A new reason\n")
    assert "is as it was" in tiny.run("patch", "save", "a.patch").stderr


def test_a_pulled_change_that_conflicts_keeps_both(tiny):
    tree = edited(tiny)
    git(tree, "gc", "--quiet", "--prune=now")
    pull(tiny, OURS.replace("a 25\n", "pulled\n"))
    before = tiny.text("a.patch")
    assert "conflicts with yours in src/a.c" in tiny.run("patch", "save", "a", status=1).stderr
    assert "conflict markers" in tiny.run("patch", "save", "a", status=1).stderr
    assert tiny.text("a.patch") == before
    assert "<<<<<<< YOURS\nmine\n" in (tree / "src/a.c").read_text()
    assert "pulled\n>>>>>>> THEIRS\n" in (tree / "src/a.c").read_text()
    write_files(tree, {"src/a.c": MINE.replace("mine", "settled")})
    tiny.run("patch", "save", "a")
    assert "+settled\n" in tiny.text("a.patch")


@pytest.mark.parametrize("what", ["no longer fits", "cannot be merged", "no longer has", "gone"])
def test_a_pull_that_cannot_be_merged_changes_nothing(tiny, what):
    tree = write_files(edited(tiny), {"made": "an ignored file of mine\n"})
    pulled = {
        "no longer fits": {"a.patch": diff("src/a.c", THEIRS, OURS)},
        "cannot be merged": {"a.patch": OWN["a.patch"] + diff("made", "", "theirs\n")},
        "no longer has": {"pkggen.toml": tiny.text().replace(', { file = "a.patch" }', "")},
        "gone": {"a.patch": ""},
    }
    before = snapshot(write_files(tiny.folder, pulled[what]))
    assert "nothing was saved" in tiny.run("patch", "save", "a.patch", status=1).stderr
    after = snapshot(tiny.folder)
    assert {name: after[name] for name in before} == before
    assert (tree / "src/a.c").read_text() == MINE


def test_a_colleague_rebased_it_too(tiny):
    tiny.run("bump", "1.3", "tiny")
    edited(tiny, text=A.replace("a 15\n", "both\n"))
    theirs = diff("src/a.c", THEIRS, A.replace("a 15\n", "both\n").replace("a 5\n", "pulled\n"))
    layer = '[[layer]]\nwhen = ">=1.3"\npatches = [{ file = "a-1.3.patch", replaces = "a.patch" }]'
    write_files(tiny.folder, {"a-1.3.patch": theirs, "pkggen.toml": tiny.text() + layer})
    tiny.run("patch", "save", "a.patch")
    assert tiny.text("a-1.3.patch") == theirs
    assert not (tiny.folder / "a-1.3-2.patch").exists()


def test_a_change_to_an_earlier_patch_does_not_stop_a_save(tiny):
    tree = edited(tiny)
    write_files(tiny.folder, {"b.patch": OWN["b.patch"].replace("-b 2\n b 3", " b 2\n-b 3")})
    assert "what comes before a.patch" in tiny.run("patch", "save", "a.patch").stderr
    assert "+mine" in tiny.text("a.patch")
    assert opened(tiny, "a.patch")[0] != tree


def test_a_conflict_that_the_first_release_left_open_is_saved_once(tiny):
    tiny.run("bump", "1.3", "tiny")
    tree = edited(tiny)
    as_first_released(tree.rename(tree.with_name("its stem")))
    tiny.run("patch", "save", "a.patch")
    assert "a-1.3.patch is as it was" in tiny.run("patch", "save", "a.patch").stderr


def test_a_near_name_is_another_patch(tmp_path):
    own = {"python-3.12.patch": OWN["a.patch"]}
    tiny = Project.at(tmp_path, {"1.2": FILES}, 'patches = [{ file = "python-3.12.patch" }]', own)
    first, _ = opened(tiny, "python-3.12.patch")
    assert "is not open" in tiny.run("patch", "save", "python-3.13.patch", status=1).stderr
    tree, said = opened(tiny, "python-3.13.patch")
    assert "python-3.13.patch is new to tiny; did you mean python-3.12.patch?" in said
    assert tree != first
    write_files(tree, {"src/a.c": MINE})
    tiny.run("patch", "save", "python-3.13.patch")
    assert tiny.text("python-3.12.patch") == OWN["a.patch"]
    assert tiny.patched("1.2", "python-3.12.patch", "python-3.13.patch")["src/a.c"] == MINE


def test_patches_of_near_names_get_successors_that_tell_them_apart(tmp_path):
    own = {"py-3.12.patch": OWN["a.patch"], "py-3.13.patch": OWN["b.patch"]}
    releases = {"1.2": FILES, "1.3": {f"new/{name}": text for name, text in FILES.items()}}
    layer = 'patches = [{ file = "py-3.12.patch" }, { file = "py-3.13.patch" }]'
    said = Project.at(tmp_path, releases, layer, own).fix("1.3")
    assert "as py-3.12-1.3.patch" in said
    assert "as py-3.13-1.3.patch" in said


def test_a_file_that_only_another_release_uses_is_not_overwritten(tmp_path):
    layer = 'patches = [{ file = "a.patch", when = "<1.2" }]'
    tiny = Project.at(tmp_path, {"1.2": FILES}, layer, OWN)
    edited(tiny)
    assert "your version is a-1.2.patch" in tiny.run("patch", "save", "a.patch").stderr
    assert tiny.text("a.patch") == OWN["a.patch"]


def test_an_outdated_tree_stays_with_all_that_it_holds(tiny):
    tree, _ = opened(tiny, "b.patch")
    git(tree, "commit", "-qam", "Mine")
    git(tree, "branch", "idea")
    git(write_files(tree, {"b.c": "stashed\n"}), "stash", "-q")
    before = snapshot(write_files(tree, {"made": "ignored\n", "b.c.orig": "too\n"}))
    new, said = opened(tiny, "b.patch", "--at", "1.3")
    assert f"the older tree {tree} stays" in said
    assert snapshot(tree) == before
    assert opened(tiny, "b.patch")[0] == tree

    write_files(new, {"b.c": "in the new tree\n"})
    write_files(tree, {"b.c": "in the old tree\n"})
    assert "the tree that you mean" in tiny.run("patch", "save", "b.patch", status=1).stderr
    pkggen(tree, "patch", "save", "b.patch")
    assert "+in the old tree" in tiny.text("b.patch")


def test_an_ignored_file_that_the_patch_adds_outlasts_a_reset(tiny):
    write_files(tiny.folder, {"a.patch": OWN["a.patch"] + diff("made", "", "by the patch\n")})
    git(edited(tiny), "reset", "-q")
    assert "leaves out" not in tiny.run("patch", "save", "a.patch").stderr
    assert "+by the patch" in tiny.text("a.patch")


def test_a_patch_whose_link_the_tree_would_lack_is_not_opened(tiny):
    link = "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+b.c\n"
    write_files(tiny.folder, {"a.patch": OWN["a.patch"] + link})
    assert "changes a link" in tiny.run("patch", "edit", "a.patch", "tiny", status=1).stderr


DIFF = diff("src/a.c", A, OURS)
CONTEXT = (
    "*** a/src/a.c\n--- b/src/a.c\n***************\n"
    "*** 14,16 ****\n  a 14\n! a 15\n  a 16\n--- 14,16 ----\n  a 14\n! ours\n  a 16\n"
)


@pytest.mark.parametrize(
    ("patch", "prose"),
    [
        ("\ufeff" + DIFF, ""),
        ("\ufeffWhy\n" + DIFF, "\ufeffWhy\n"),
        ("Why\n" + textwrap.indent(DIFF, "    "), "Why\n"),
        ("Why\n" + textwrap.indent(DIFF, "\t"), "Why\n"),
        (("Why\n" + DIFF).replace("\n", "\r\n"), "Why\r\n"),
        (f"Why\n{CONTEXT}More\n", "Why\nMore\n"),
        ("Index: a/src/a.c\n15c15\n< a 15\n---\n> ours\n", ""),
        (f"diff -u fails here\nsince\n{DIFF}# after\n", "diff -u fails here\nsince\n# after\n"),
    ],
    ids=["BOM", "BOM and text", "spaces", "tab", "CRLF", "context", "normal", "text around"],
)
def test_the_hunks_stand_once_and_the_prose_stays(tiny, patch, prose):
    write_files(tiny.folder, {"a.patch": patch})
    tree, _ = opened(tiny, "a.patch")
    assert (tree / "src/a.c").read_text() == OURS
    write_files(tree, {"src/a.c": MINE})
    tiny.run("patch", "save", "a.patch")
    saved = (tiny.folder / "a.patch").read_bytes().decode()
    assert saved.startswith(prose + "diff --git ")
    assert saved.count("ours") == 1
    assert tiny.patched("1.2", "a.patch")["src/a.c"] == MINE


def test_the_prose_of_a_series_from_git(tmp_path):
    git(write_files(tmp_path, {"a": A, "b": "b\n"}), "init", "-q")
    for message, files in (("First", {}), ("Second", {"a": OURS}), ("Third", {"c": b"\0"})):
        git(write_files(tmp_path, files), "add", ".")
        if message == "Third":
            git(tmp_path, "mv", "b", "renamed")
        git(tmp_path, "commit", "-qm", message)
    prose = prose_of(git(tmp_path, "format-patch", "--stdout", "--no-stat", "-2").encode())
    starts = [line.split()[0] for line in prose.decode().splitlines() if line]
    assert starts == ["From", "From:", "Date:", "Subject:"] * 2


@pytest.mark.parametrize("link", ["", "/.gitignore", "/a", "/.a.part", "/.pkggen-part-x"])
def test_no_link_leads_an_open_tree_out_of_the_clone(tiny, tmp_path, link):
    outside = write_files(tmp_path / "outside", {"file": "mine"})
    before, path = snapshot(outside), tiny.folder / f".pkggen-patches{link}"
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(outside / "file" if "ignore" in link else outside)
    tiny.run("patch", "edit", "a.patch", "tiny", status=0 if link else 1)
    assert snapshot(outside) == before


def test_a_new_patch_is_not_written_through_a_link(tiny, tmp_path):
    edited(tiny, "new.patch")
    (tiny.folder / "new.patch").symlink_to(tmp_path / "outside")
    assert "new.patch is a link" in tiny.run("patch", "save", "new.patch", status=1).stderr
    assert not (tmp_path / "outside").exists()


def test_a_file_outside_does_not_become_a_patchs_header(tiny, tmp_path):
    (tiny.folder / "a.patch").unlink()
    (tiny.folder / "a.patch").symlink_to(write_files(tmp_path, {"private": "secret\n"}) / "private")
    edited(tiny)
    tiny.run("patch", "save", "a.patch")
    assert tiny.text("a-1.2.patch").startswith("diff --git ")
    assert (tmp_path / "private").read_text() == "secret\n"


def test_a_repository_that_came_with_the_clone_runs_nothing(tiny, tmp_path):
    tree, ran = edited(tiny), tmp_path / "ran"
    hooks = {
        f".git/hooks/{name}": f"#!/bin/sh\ntouch {ran}\n"
        for name in ("post-index-change", "reference-transaction")
    }
    write_files(tree, {".git/info/attributes": "* filter=x\n", **hooks})
    for name in hooks:
        (tree / name).chmod(0o755)
    for key in ("core.fsmonitor", "filter.x.clean"):
        git(tree, "config", key, f"touch {ran}; cat")
    assert opened(tiny, "a.patch")[0] == tree, "the user may set up their own tree as they like"

    clone = shutil.copytree(tiny.folder, tmp_path / "clone")
    said = pkggen(clone, "patch", "edit", "a.patch", "tiny", status=1)
    assert ("settings or hooks" in said.stderr, said.stdout) == (True, "")
    pkggen(clone, "patch", "save", "a.patch")
    assert "+mine" in (clone / "a.patch").read_text()
    assert not ran.exists()


@pytest.mark.parametrize("name", [".git", ".git/objects", ".git/refs/pkggen", ".git/pkggen.json"])
def test_a_link_in_a_repository_is_not_followed(tiny, tmp_path, name):
    tree, outside = edited(tiny), write_files(tmp_path / "outside", {})
    (tree / name).rename(outside / "it")
    (tree / name).symlink_to(outside / "it")
    before = snapshot(outside)
    tiny.run("patch", "save", "a.patch", status=1)
    assert snapshot(outside) == before


def test_a_state_cannot_name_a_file_outside(tiny, tmp_path):
    state = edited(tiny, "new.patch") / ".git/pkggen.json"
    state.write_text(state.read_text().replace("new.patch", "../new.patch"))
    assert "is not open" in tiny.run("patch", "save", "new", status=1).stderr
    assert not (tmp_path / "new.patch").exists()


def test_a_repository_inside_the_tree_is_refused(tiny):
    inner = write_files(edited(tiny) / "inner", {"file": "text\n"})
    for command in ("init -q", "add .", "commit -qm Inner"):
        git(inner, *command.split())
    assert "inner is a git repository" in tiny.run("patch", "save", "a.patch", status=1).stderr


def outside_git(folder):
    return {name: data for name, data in snapshot(folder).items() if "/.git/" not in name}


@pytest.mark.parametrize("job", ["in place", "successor", "new", "beside", "pulled"])
def test_a_save_that_stops_after_any_of_its_writes_is_finished_once(tiny, job):
    """It renames the patch, the recipe and the tree's state into place, in that order."""
    name = "new.patch" if job in ("new", "beside") else "a.patch"
    if job == "successor":
        tiny.run("bump", "1.3", "tiny")
    if job == "beside":
        write_files(tiny.folder, {name: diff("src/a.c", OURS, PULLED)})
    state = edited(tiny, name) / ".git/pkggen.json"
    if job == "pulled":
        pull(tiny, PULLED)
    recipe = tiny.folder / "pkggen.toml"
    before = {file: file.read_bytes() for file in (state, recipe)}
    tiny.run("patch", "save", name)
    after = outside_git(tiny.folder)
    for unwritten in ([state], [state, recipe]):
        for file in unwritten:
            file.write_bytes(before[file])
        tiny.run("patch", "save", name)
        assert outside_git(tiny.folder) == after
    assert "open already" in opened(tiny, json.loads(state.read_text())["label"])[1]


@pytest.mark.parametrize("command", ["edit", "save"])
def test_a_kill_at_any_moment(tiny, command):
    tiny.run("bump", "1.3", "tiny")
    args = ("patch", "edit", "a.patch", "tiny")
    if command == "save":
        edited(tiny)
        args = ("patch", "save", "a.patch")
    whole, killed = killed_runs(tiny.folder, *args, step=4, by_the_clock=4)
    assert outside_git(whole) != outside_git(tiny.folder)
    for folder in killed:
        pkggen(folder, *args)
        assert outside_git(folder) == outside_git(whole)
