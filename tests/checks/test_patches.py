import subprocess

import pytest

from pkggen.checks.readers.patch import try_patch
from pkggen.checks.tree import Folder, Tree
from tests.support.checking import check_tiny, diff, write_files
from tests.support.cli import snapshot
from tests.support.server import Server

OLD = "".join(f"line {number}\n" for number in range(1, 41))
NEW = OLD.replace("line 5\n", "five\n").replace("line 30\n", "thirty\n")
NEWER = NEW.replace("five", "FIVE")
FIX = diff("src/a.c", OLD, NEW)
BEFORE = {"old name": OLD, "gone": "bye\n", "dos.bat": "a\r\nb\r\n", "é.c": "e\n", "other": "o\n"}
AFTER = {"new/name": NEW, "added": "hi\n", "dos.bat": "a\r\nc\r\n", "é.c": "f\n", "other": "o\n"}


def tried(folder, files, patch):
    file = write_files(folder, {"it.patch": patch}) / "it.patch"
    tree = Tree(Folder(write_files(folder / "tree", files)))
    return tree, try_patch(tree, file.read_bytes(), 1, "")


@pytest.mark.parametrize(
    ("text", "outcome", "detail"),
    [
        (OLD, "applies", ""),
        ("moved\n" * 9 + OLD, "applies", ""),
        (OLD.replace("line 27\n", "x\n"), "applies with fuzz", "src/a.c: hunk 2 needs fuzz 1"),
        (NEW, "already applied", ""),
        (OLD.replace("line 30\n", "x\n"), "fails", "src/a.c: hunk 2 fails at line 27"),
        (OLD.replace("line 5\n", "five\n"), "fails", "hunk 1 fits only in reverse"),
        (OLD.replace("\n", "\r\n"), "fails", "different line endings"),
    ],
)
def test_the_verdict_is_that_of_patch_on_the_whole_tree(tmp_path, text, outcome, detail):
    _, trial = tried(tmp_path, {"src/a.c": text}, FIX)
    assert trial.outcome == outcome
    assert detail in "\n".join(trial.details)
    real = ["patch", "-Np1", "--batch", "-d", tmp_path / "tree", "-i", tmp_path / "it.patch"]
    assert (subprocess.run(real, capture_output=True).returncode == 0) == ("applies" in outcome)


def test_added_deleted_renamed_and_crlf_files(tmp_path):
    def git(*args):
        return subprocess.check_output(["git", "-C", tmp_path / "git", *args])

    write_files(tmp_path / "git", BEFORE)
    git("init", "-q")
    git("add", ".")
    first = git("write-tree").strip()
    git("rm", "-qrf", ".")
    write_files(tmp_path / "git", AFTER)
    git("add", ".")
    patch = git("diff", "--cached", "-M", "--src-prefix=a/", "--dst-prefix=b/", first)
    assert b"rename from" in patch

    tree, trial = tried(tmp_path / "before", BEFORE, patch)
    assert trial.outcome == "applies"
    assert "other" not in trial.changes
    tree = tree.changed(trial.changes)
    assert {path: tree.text(path) for path in tree.paths(bool)} == AFTER
    assert tried(tmp_path / "after", AFTER, patch)[1].outcome == "already applied"


def test_a_merged_series_of_commits(tmp_path):
    head = f"From {'a' * 40} Mon Sep 17 00:00:00 2001\n\n"
    series = head + FIX + head + diff("src/a.c", NEW, NEWER)
    assert tried(tmp_path, {"src/a.c": NEWER}, series)[1].outcome == "already applied"


def test_a_file_that_moved_and_a_patch_that_is_none(tmp_path):
    _, trial = tried(tmp_path, {"lib/a.c": OLD}, FIX)
    assert trial.details == ("the tree has no src/a.c; it has lib/a.c",)
    _, trial = tried(tmp_path, {}, "just words\n")
    assert (trial.outcome, trial.details) == (
        "fails",
        ("Only garbage was found in the patch input.",),
    )


BINARY = "diff --git a/x b/x\nnew file mode 100644\nindex 0000000..f76dd23\n"
NO_PREFIX = FIX.replace("a/src/", "").replace("b/src/", "")


@pytest.mark.parametrize(
    ("patch", "severity", "said"),
    [
        (NO_PREFIX, "error", "give it strip = 0"),
        (FIX.replace("/src/", "/old/top/"), "error", "give it strip = 3"),
        (NO_PREFIX.replace("a.c", "b.c"), "error", "strip = 1 leaves nothing of the name b.c"),
        (FIX.replace("src/", "").partition("+thirty")[0] + "oops\n", "error", "it was cut short"),
        (f"{BINARY}GIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n", "error", "copy_to"),
        (f"{BINARY}Binary files /dev/null and b/x differ\n", "warning", "copy_to"),
    ],
)
def test_a_patch_that_is_itself_at_fault_needs_no_rebase(tmp_path, patch, severity, said):
    layer = 'patches = [{ file = "p.patch" }]'
    found = check_tiny(tmp_path, {"a.c": OLD}, layer, own={"p.patch": patch})
    assert found.brief == [(severity, "patch", "p.patch")]
    assert said in found.about("p.patch")


def test_each_patch_and_edit_sees_those_before_and_the_tree_stays(tmp_path):
    own = {"1.patch": FIX, "2.patch": diff("a.c", NEW, NEWER), "3.patch": "for Bazel\n"}
    layer = """
    patches = [
      { file = "1.patch" }, { file = "2.patch", dir = "src" },
      { file = "3.patch", copy_to = "x/3" },
    ]
    edits = [
      { file = "src/a.c", find = "FIVE", replace = "V" },
      { file = "src/a.c", find = "V\\n", replace = "" },
      { file = "x/3", find = "Bazel", replace = "" },
    ]"""
    assert check_tiny(tmp_path, {"src/a.c": OLD}, layer, own=own).brief == []
    assert snapshot(tmp_path / "tree") == {"src/a.c": OLD.encode()}


def test_what_is_said_of_patches(tmp_path):
    layer = """
    when = "arch >=1.0"
    patches = [
      { file = "merged.patch" }, { file = "absent.patch" },
      { file = "late.patch", stage = "package" },
      { file = "astray.patch", dir = "nowhere" },
      { url = "https://example.org/o/r/pull/7.patch", name = "pull.patch" },
    ]"""
    own = dict.fromkeys(("merged.patch", "late.patch", "astray.patch"), FIX)
    found = check_tiny(tmp_path, {"src/a.c": NEW}, layer, own=own)
    assert found.brief == [
        ("error", "patch", "astray.patch"),
        ("error", "patch", "merged.patch"),
        ("error", "source", "absent.patch"),
        ("warning", "patch", "pull.patch"),
        ("warning", "patch-url", "pull.patch"),
    ]
    assert 'when = "arch >=1.0 <1.2"' in found.about("merged.patch")
    assert "no folder nowhere\nit was tried without absent.patch" in found.about("astray.patch")
    assert "late.patch is for installed files" in found.notes


@pytest.mark.parametrize(
    ("url", "moves"),
    [
        ("github.com/o/r/pull/7.diff", True),
        ("patch-diff.githubusercontent.com/raw/o/r/pull/7.patch", True),
        ("github.com/o/r/compare/v1...fix.patch", True),
        ("github.com/o/r/commit/fix.patch", True),
        ("raw.githubusercontent.com/o/r/fixes/a.patch", True),
        ("example.org/o/r/-/raw/main/a.patch", True),
        ("example.org/o/r/-/merge_requests/3.patch", True),
        (f"github.com/o/r/commit/{'a' * 40}.patch", False),
        (f"github.com/o/r/pull/7/commits/{'a' * 40}.patch", False),
        (f"raw.githubusercontent.com/o/r/{'a' * 40}/src/main/a.patch", False),
        ("raw.githubusercontent.com/o/r/v1.2/a.patch", False),
        ("example.org/patches/a.patch", False),
    ],
)
def test_addresses_that_move(tmp_path, url, moves):
    with Server() as server:
        server.add(url, FIX.encode())
        layer = f'patches = [{{ url = "https://{url}", name = "a.patch" }}]'
        found = check_tiny(tmp_path, {"src/a.c": OLD}, layer, mirror=server.url)
    assert found.brief == [("warning", "patch-url", "a.patch")] * moves


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ('file = "a.rc", find = "-std=c++14", replace = "-std=c++17"', 'has "-std=c++17" already'),
        ('file = "a.rc", find = "--verbos_failures", replace = ""', 'mean "--verbose_failures"'),
        ('file = "a.rc", find = "17\\n", replace = ""', r"end in \r\n"),
        ('file = "x/a.rc", find = "a", replace = ""', "no x/a.rc to edit; it has a.rc"),
    ],
)
def test_an_edit_that_finds_nothing(tmp_path, edit, said):
    files = {"a.rc": "build -std=c++17\r\nbuild --verbose_failures\r\n"}
    found = check_tiny(tmp_path, files, f"edits = [{{ {edit} }}]")
    ((severity, check, subject),) = found.brief
    assert (severity, check) == ("error", "edit")
    assert said in found.about(subject)
