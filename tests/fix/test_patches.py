"""What `--fix` does with patches."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.checking import diff, write_files
from tests.support.cli import pkggen, snapshot
from tests.support.fixing import Project, numbered
from tests.support.killing import killed_runs

A, B = numbered("a"), numbered("b")
OURS = A.replace("a 15\n", "ours\n")
HEADER = "From: A Packager <a@example.org>\nSubject: Mend line 15\n\n"
PATCH = HEADER + diff("src/a.c", A, OURS)
ONE = 'when = "arch"\npatches = [{ file = "a.patch", why = "It must build" }]'
# patch needs its greatest fuzz for this.
DRIFTED = A.replace("a 13\n", "before\n").replace("a 17\n", "after\n")


def project(tmp_path, new, layers=ONE, own=None):
    releases = {"1.2": {"src/a.c": A, "b.c": B}, "1.3": {"b.c": B, **new}}
    return Project.at(tmp_path, releases, layers, {"a.patch": PATCH, **(own or {})})


@pytest.mark.parametrize(
    "new",
    [OURS, OURS.replace("a 13\n", "before\n").replace("a 17\n", "after\n")],
    ids=["as it is", "among other changes"],
)
def test_a_merged_patch_is_retired_by_its_layers_when(tmp_path, new):
    tiny = project(tmp_path, {"src/a.c": new})
    before = tiny.text()
    said = tiny.fix("1.3")
    assert tiny.text() == before.replace('"arch"', '"arch <1.3"')
    assert '-when = "arch"\n+when = "arch <1.3"' in said
    assert "fixed: retire a.patch, which 1.3 has merged" in said
    assert tiny.check().brief == []
    assert "a.patch  applies" in tiny.run("check", "tiny", "--at", "1.2").stdout


@pytest.mark.parametrize(
    ("layer", "old", "new"),
    [
        (
            "patches = [\n  # mine\n  { file = 'a.patch' }, # too\n  {file='b.patch'},\n]",
            "'a.patch' }",
            "'a.patch', when = \"<1.3\" }",
        ),
        (
            '[[layer.patches]]\n  file = "a.patch"  # mine\n\n# b\n'
            '[[layer.patches]]\nfile = "b.patch"',
            "# mine\n",
            '# mine\n  when = "<1.3"\n',
        ),
        (
            'patches = [{ file = "a.patch", when = ">=1 <2" }, { file = "b.patch" }]',
            '">=1 <2"',
            '">=1 <1.3"',
        ),
    ],
)
def test_among_others_it_gets_its_own_when_and_the_layout_stays(tmp_path, layer, old, new):
    own = {"b.patch": diff("b.c", B, B.replace("b 2\n", ""))}
    tiny = project(tmp_path, {"src/a.c": OURS}, layer, own)
    before = tiny.text()
    tiny.fix("1.3")
    assert tiny.text() == before.replace(old, new)
    assert tiny.run("check", "tiny").stdout.startswith("patch b.patch  applies\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipe_from_windows_stays_one(tmp_path, encoding):
    tiny = project(tmp_path, {"src/a.c": DRIFTED})
    path = tiny.folder / "pkggen.toml"
    path.write_bytes(before := tiny.text().replace("\n", "\r\n").encode(encoding))
    tiny.fix("1.3")
    assert path.read_bytes().startswith(before)
    assert "\n" not in path.read_bytes().decode(encoding).replace("\r\n", "")
    assert tiny.check().brief == []


@pytest.mark.parametrize(
    ("path", "new"),
    [
        ("src/a.c", DRIFTED),
        ("src/a.c", A.replace("a 12\n", "fuzz\n")),
        ("lib/deep/a.c", DRIFTED),
        ("src/renamed c.cc", A),
    ],
    ids=["drifted", "fuzz", "moved", "renamed"],
)
def test_a_patch_is_rebased_and_the_old_one_stays_for_its_releases(tmp_path, path, new):
    tiny = project(tmp_path, {path: new, "other/a.c": numbered("other")})
    before = tiny.text()
    said = tiny.fix("1.3", "--render")
    assert "fixed: rebase a.patch from 1.2, as a-1.3.patch" in said
    assert tiny.text("a.patch") == PATCH
    assert tiny.text("a-1.3.patch").startswith(HEADER + "diff ")
    assert tiny.patched("1.3", "a-1.3.patch")[path] == new.replace("a 15\n", "ours\n")
    assert tiny.text().startswith(before)
    assert "# It must build\n" in tiny.text("out/tiny/PKGBUILD")
    assert tiny.text("out/tiny/a-1.3.patch") == tiny.text("a-1.3.patch")
    assert tiny.check().brief == []
    assert "patch a.patch  applies" in tiny.run("check", "tiny", "--at", "1.2").stdout


def test_a_patch_that_no_fuzz_would_save(tmp_path):
    ours, new = OURS.replace("a 19\n", "too\n"), A.replace("a 17\n", "between\n")
    tiny = project(tmp_path, {"src/a.c": new}, own={"a.patch": diff("src/a.c", A, ours)})
    assert "a.patch  fails" in tiny.run("bump", "1.3", "tiny").stdout
    tiny.run("check", "tiny", "--fix", "--dry-run", status=1)
    tiny.run("check", "tiny", "--fix")
    assert tiny.patched("1.3", "a-1.3.patch")["src/a.c"] == ours.replace("a 17\n", "between\n")


def test_a_rebased_patch_keeps_its_place_its_new_files_and_their_modes(tmp_path):
    script = "diff --git a/run b/run\nnew file mode 100755\n"
    script += "--- /dev/null\n+++ b/run\n@@ -0,0 +1 @@\n+go\n"
    then = diff("a.c", OURS, OURS.replace("ours", "twice"))
    own = {"a.patch": PATCH + script, "then.patch": then.replace("a/a.c", "a.c").replace("b/", "")}
    layer = 'patches = [{ file = "a.patch" }, { file = "then.patch", dir = "src", strip = 0 }]'
    tiny = project(tmp_path, {"src/a.c": DRIFTED}, layer, own)
    tiny.fix("1.3")
    assert tiny.check().brief == []
    files = tiny.patched("1.3", "a-1.3.patch", "then-1.3.patch")
    assert files["src/a.c"] == DRIFTED.replace("a 15", "twice")
    assert os.access(tiny.served / "tree-1.3-2/run", os.X_OK)


def test_a_downloaded_patch_is_rebased_and_later_retired(tmp_path):
    later = DRIFTED.replace("a 15\n", "ours\n")
    releases = {"1.2": {"src/a.c": A}, "1.3": {"src/a.c": DRIFTED}, "1.4": {"src/a.c": later}}
    write_files(tmp_path / "served/example.org", {"fix.patch": PATCH})
    tiny = Project.at(tmp_path, releases, 'patches = [{ url = "https://example.org/fix.patch" }]')
    tiny.fix("1.3")
    (rebased,) = tiny.folder.glob("*.patch")
    assert "retire " + rebased.name in tiny.fix("1.4")
    assert tiny.run("check", "tiny").stdout == "tiny 1.4: no errors, no warnings\n"
    assert tiny.check("--at", "1.3").brief == []


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ({"src/a.c": A.replace("a 15\n", "theirs\n")}, "it conflicts with 1.3 in src/a.c"),
        ({"elsewhere/a.c": numbered("other")}, "1.3 has no src/a.c"),
    ],
)
def test_a_conflict_is_never_guessed_at(tmp_path, new, reason):
    own = {"then.patch": diff("src/a.c", OURS, OURS.replace("a 17", "more"))}
    tiny = project(tmp_path, new, 'patches = [{ file = "a.patch" }, { file = "then.patch" }]', own)
    before = snapshot(tiny.folder)
    said = tiny.fix("1.3")
    assert f"not fixed: a.patch: {reason}\n  `pkggen patch edit a.patch tiny` opens it" in said
    assert "not fixed: then.patch: it waits for a.patch" in said
    assert snapshot(tiny.folder) | {"pkggen.lock": b""} == before | {"pkggen.lock": b""}
    tiny.run("check", "tiny", "--fix", status=1)


def test_a_patch_that_never_applied_has_no_release_to_come_from(tmp_path):
    tiny = project(tmp_path, {"src/a.c": A}, own={"a.patch": diff("src/a.c", DRIFTED, "x\n")})
    assert "no earlier release is known that it applied to" in tiny.fix("1.3")


def test_check_fixes_after_a_plain_bump_and_a_dry_run_writes_nothing(tmp_path):
    tiny = project(tmp_path, {"src/a.c": DRIFTED})
    before = snapshot(tiny.folder)
    assert "would fix: rebase a.patch" in tiny.fix("1.3", "--dry-run", "--render")
    assert snapshot(tiny.folder) == before
    assert "`pkggen check --fix`" in tiny.run("bump", "1.3", "tiny").stderr
    before = snapshot(tiny.folder)
    assert "would fix" in tiny.run("check", "tiny", "--fix", "--dry-run").stdout
    assert snapshot(tiny.folder) == before
    assert tiny.check("--fix").findings == []
    assert (tiny.folder / "a-1.3.patch").exists()


def test_a_file_of_that_name_and_a_waived_patch_are_left_alone(tmp_path):
    tiny = project(tmp_path / "taken", {"src/a.c": DRIFTED}, own={"a-1.3.patch": "mine"})
    assert "as a-1.3-2.patch" in tiny.fix("1.3")
    assert tiny.text("a-1.3.patch") == "mine"
    waived = f'{ONE}\ncheck.waive = [{{ check = "patch", why = "It lands well" }}]'
    tiny = project(tmp_path / "waived", {"src/a.c": A.replace("a 12\n", "fuzz\n")}, waived)
    assert "fixed" not in tiny.fix("1.3")


def test_an_output_that_builds_a_fork_keeps_the_patch(tmp_path):
    fork = '[[layer]]\nwhen = "fork"\nsource.url = "https://example.org/tiny-1.2.tar.gz"\n'
    tiny = project(tmp_path, {"src/a.c": OURS}, f'{ONE}\n{fork}[output.fork]\nversion = "1.3"')
    tiny.fix("1.3")
    assert tiny.text().endswith('when = "tiny >=1.3"\nremove.patches = ["a.patch"]\n')
    assert "a.patch  applies" in tiny.run("check", "fork").stdout


def test_in_a_folder_of_recipes_the_new_patch_lies_beside_the_old(tmp_path):
    tiny = project(tmp_path, {"src/a.c": DRIFTED})
    (tiny.folder / "variants/tiny").mkdir(parents=True)
    (tiny.folder / "checksums").mkdir()
    for old, new in [
        ("pkggen.toml", "variants/tiny/recipe.toml"),
        ("a.patch", "variants/tiny/a.patch"),
        ("pkggen.lock", "checksums/tiny.lock"),
    ]:
        (tiny.folder / old).rename(tiny.folder / new)
    before = snapshot(tiny.folder)
    tiny.fix("1.3", "--dry-run")
    assert snapshot(tiny.folder) == before
    assert "as variants/tiny/a-1.3.patch" in tiny.fix("1.3")
    assert tiny.check().brief == []


@pytest.mark.parametrize("command", ["check", "bump"])
def test_nothing_is_lost_on_a_kill(tmp_path, command):
    own = {"b.patch": diff("b.c", B.replace("b 2\n", ""), B)}
    releases = {
        "1.2": {"src/a.c": A, "b.c": B.replace("b 2\n", "")},
        "1.3": {"src/a.c": DRIFTED, "b.c": B},
    }
    layer = 'patches = [{ file = "a.patch" }, { file = "b.patch" }]'
    tiny = Project.at(tmp_path, releases, layer, {"a.patch": PATCH, **own})
    if command == "check":
        tiny.run("bump", "1.3", "tiny")
        args = ("check", "tiny", "--fix")
    else:
        tiny.run("bump", "1.3", "tiny")  # The killed runs are offline, and so need its pin.
        tiny.run("bump", "1.2", "tiny")
        args = ("bump", "1.3", "tiny", "--fix")
    before = snapshot(tiny.folder)
    whole, killed = killed_runs(tiny.folder, *args, step=3, by_the_clock=6)
    after = snapshot(whole)
    assert after != before
    for folder in killed:
        files = {k: v for k, v in snapshot(folder).items() if not k.endswith(".pkggen-part")}
        assert files.keys() >= before.keys()
        assert all(data in (before.get(name), after[name]) for name, data in files.items())
        if files != before:
            pkggen(folder, *args)
            assert snapshot(folder) == after


def changed(lines, changes, word):
    """Each change replaces a line, adds one after it, or deletes it."""
    kinds = {"replace": "{1}\n", "add": "{0}{1}\n", "delete": ""}
    return [
        kinds[changes[n]].format(line, f"{word} {n}") if n in changes else line
        for n, line in enumerate(lines)
    ]


def changes_at(places):
    kind = st.sampled_from(["replace", "add", "delete"])
    return st.dictionaries(st.sampled_from(places), kind, min_size=1, max_size=6)


@settings(max_examples=25)
@given(changes_at(range(0, 40, 4)), changes_at(range(2, 40, 4)), st.booleans())
def test_a_rebased_patch_makes_the_same_change_and_a_second_fix_none(ours, theirs, moves):
    """A line that nobody changes lies between the two sides', so there is no conflict."""
    lines, path = numbered("line", 40).splitlines(True), "new/f" if moves else "f"
    old, new = "".join(lines), changed(lines, theirs, "theirs")
    own = {"a.patch": diff("f", old, "".join(changed(lines, ours, "ours")))}
    with tempfile.TemporaryDirectory() as folder:
        releases = {"1.2": {"f": old}, "1.3": {path: "".join(new)}}
        tiny = Project.at(Path(folder), releases, ONE, own)
        tiny.fix("1.3")
        name = "a-1.3.patch" if (tiny.folder / "a-1.3.patch").exists() else "a.patch"
        assert tiny.patched("1.3", name) == {path: "".join(changed(new, ours, "ours"))}
        before = snapshot(tiny.folder)
        assert "fixed" not in tiny.fix("1.3")
        assert tiny.check("--fix").findings == []
        assert snapshot(tiny.folder) == before


def test_the_users_git_settings_change_nothing(tmp_path, monkeypatch):
    config = write_files(tmp_path / "home", {"config": "[diff]\nnoprefix = true\ncontext = 0\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config / "config"))
    assert subprocess.check_output(["git", "config", "diff.noprefix"]) == b"true\n"
    tiny = project(tmp_path, {"src/a.c": DRIFTED})
    tiny.fix("1.3")
    assert "--- a/src/a.c\n+++ b/src/a.c\n@@ -12,7 +12,7 @@" in tiny.text("a-1.3.patch")


def test_a_patchs_own_when_takes_only_versions(tmp_path):
    tiny = project(tmp_path, {})
    write_files(tiny.folder, {"pkggen.toml": tiny.text().replace("why =", 'when = "arch", why =')})
    assert 'patches 1: when has "arch"' in tiny.run("render", "tiny", status=1).stderr
