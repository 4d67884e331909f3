"""A patch is called merged only on proof."""

import random

import pytest

from tests.support.checking import check_tiny, diff, write_files
from tests.support.cli import pkggen
from tests.support.fixing import Project, numbered
from trials.retiring import Tally, answers
from trials.upstreams import make_case

ONE = 'patches = [{ file = "a.patch" }]'
A = numbered("a")


def build_file(draw):
    """Lists that share most of their lines, as a BUILD file's do."""
    deps = [f'        "//lib:dep{number}",\n' for number in range(12)]
    targets = []
    for number in range(draw.randint(3, 6)):
        listed = "".join(dep for dep in deps if draw.random() < 0.8)
        targets.append(f'library(\n    name = "t{number}",\n    deps = [\n{listed}    ],\n)\n')
    return "\n".join(targets)


def program(draw):
    return "".join(draw.choice([f"step({n});\n"] * 4 + ["}\n", "\n"]) for n in range(60))


def tally_of(count, seed):
    draw, tally = random.Random(seed), Tally()
    for _ in range(count):
        case = make_case(draw, "src/file", draw.choice([build_file, program])(draw))
        said = answers(case, {"README": b"A project\n"})
        tally.add(case, said)
        if case.is_merged and case.story.endswith("; "):  # Upstream did nothing else.
            assert said.fix in ("retired", "applies"), case.story
    return tally


def test_no_generated_patch_is_wrongly_retired_and_most_merged_ones_are():
    tally = tally_of(100, seed=1)
    assert tally.wrong == []
    assert tally.counts["not merged", "cases"] > 50
    assert tally.counts["merged", "retired"] > tally.counts["merged", "cases"] / 2
    assert tally.counts["merged", "check: already applied"] > 10


def target(name, *deps):
    listed = "".join(f'        "{dep}",\n' for dep in deps)
    return f'library(\n    name = "{name}",\n    deps = [\n{listed}    ],\n)\n\n'


def deletion(path, text):
    return diff(path, text, "").replace(f"b/{path}", "/dev/null")


TWIN = target("twin", *"abcdef")
LISTS = target("one", *"abcXdef") + TWIN
WITHOUT_X = diff("BUILD", LISTS, target("one", *"abcdef") + TWIN)
OURS = A.replace("a 15\n", "ours\n")
PROGRAM = "diff --git a/a.c b/a.c\nold mode 100644\nnew mode 100755\n" + diff("a.c", A, OURS)
EMPTY = "diff --git a/p/e b/p/e\ndeleted file mode 100644\nindex e69de29..0000000\n"
# The old tree, the patch and the new tree.
LOOKALIKES = {
    "a line beside": ({"BUILD": LISTS}, WITHOUT_X, {"BUILD": target("one", *"abcXYdef") + TWIN}),
    "the line moved": ({"BUILD": LISTS}, WITHOUT_X, {"BUILD": target("one", *"abcdefX") + TWIN}),
    "the list moved": (
        {"BUILD": LISTS},
        WITHOUT_X,
        {"BUILD": TWIN, "sub/BUILD": target("one", *"abcXdef")},
    ),
    "half of a hunk": (
        {"a.c": A},
        diff("a.c", A, OURS.replace("a 18\n", "")),
        {"a.c": OURS.replace("a 18\n", "") + "a 18\n"},
    ),
    "the file moved": ({"a.c": A}, deletion("a.c", A), {"lib/a.c": A}),
    "moved, renamed and changed": ({"a.c": A}, deletion("a.c", A), {"lib/z.cc": OURS}),
    "an empty file moved": ({"p/e": ""}, EMPTY, {"q/f": ""}),
    "no run bit": ({"a.c": A}, PROGRAM, {"a.c": OURS}),
}


@pytest.mark.parametrize("has_earlier_release", [True, False])
@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_patch_that_only_looks_merged_stays(tmp_path, name, has_earlier_release):
    old, patch, new = LOOKALIKES[name]
    releases = {"1.2": {"README": "", **old}, "1.3": {"README": "", **new}}
    layer = ONE if has_earlier_release else f'when = ">=1.3"\n{ONE}'
    tiny = Project.at(tmp_path, releases, layer, {"a.patch": patch})
    said = tiny.run("bump", "1.3", "tiny").output
    assert "already applied" not in said
    assert "it applies in reverse, but " in said
    assert "has all of" not in tiny.run("patch", "edit", "a.patch", "tiny").stderr
    said = tiny.run("check", "tiny", "--fix", status=None).output
    assert "fixed: retire" not in said
    assert "not fixed: a.patch" in said or "fixed: rebase a.patch" in said


def test_the_same_for_a_hand_written_pkgbuild(tmp_path):
    pkgbuild = """pkgname=tiny pkgver=1.3 pkgrel=1 arch=(any)
source=(BUILD a.patch)
sha256sums=(SKIP SKIP)
prepare() { patch -Np1 -i a.patch; }
package() { :; }
"""
    for deps, verdict in (("abcXYdef", "fails"), ("abcdef", "already applied")):
        text = target("one", *deps) + (TWIN if verdict == "fails" else "")
        write_files(tmp_path, {"PKGBUILD": pkgbuild, "BUILD": text, "a.patch": WITHOUT_X})
        said = pkggen(tmp_path, "check", "--pkgbuild", tmp_path / "PKGBUILD", status=1).stdout
        assert f"a.patch  {verdict}" in said


@pytest.mark.parametrize(
    ("old", "patch", "new"),
    [
        ({"a.c": A}, deletion("a.c", A), {}),
        ({"BUILD": LISTS}, WITHOUT_X, {"BUILD": target("one", *"abcdef") + TWIN}),
    ],
    ids=["a file", "a line, though its list has a twin"],
)
def test_a_deletion_that_upstream_made_is_retired(tmp_path, old, patch, new):
    releases = {"1.2": {"b.c": numbered("b"), **old}, "1.3": {"b.c": numbered("b"), **new}}
    tiny = Project.at(tmp_path, releases, ONE, {"a.patch": patch})
    assert "fixed: retire a.patch" in tiny.fix("1.3")


def test_a_line_that_upstream_replaced_may_turn_up_in_another_file(tmp_path):
    releases = {"1.2": {"a.c": A}, "1.3": {"a.c": OURS, "new.c": "a 15\n"}}
    tiny = Project.at(tmp_path, releases, ONE, {"a.patch": diff("a.c", A, OURS)})
    assert "fixed: retire a.patch" in tiny.fix("1.3")


def test_a_copy_that_has_the_change_too_is_no_reason_for_doubt(tmp_path):
    own = {"a.patch": diff("a.c", A, OURS)}
    found = check_tiny(tmp_path, {"a.c": OURS, "vendor/a.c": OURS}, ONE, own=own)
    assert "is already applied" in found.about("a.patch")


def test_a_patch_that_undoes_one_that_is_stuck_is_not_merged(tmp_path):
    both = OURS.replace("a 3\n", "three\n")
    own = {"a.patch": diff("a.c", A, both), "undo.patch": diff("a.c", OURS, A)}
    releases = {"1.2": {"a.c": A}, "1.3": {"a.c": A.replace("a 3\n", "theirs\n")}}
    layer = 'patches = [{ file = "a.patch" }, { file = "undo.patch" }]'
    said = Project.at(tmp_path, releases, layer, own).fix("1.3")
    assert "not fixed: undo.patch: it waits for a.patch" in said
    assert "already applied" not in said


def test_a_merged_patch_need_not_wait_for_one_that_it_does_not_build_on(tmp_path):
    own = {"a.patch": diff("a.c", A, A.replace("a 3\n", "3\n")), "b.patch": diff("a.c", A, OURS)}
    releases = {"1.2": {"a.c": A}, "1.3": {"a.c": OURS.replace("a 3\n", "theirs\n")}}
    layer = 'patches = [{ file = "a.patch" }, { file = "b.patch" }]'
    assert "fixed: retire b.patch" in Project.at(tmp_path, releases, layer, own).fix("1.3")
