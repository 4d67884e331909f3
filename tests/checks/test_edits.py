"""Edits: `check` and the build make the same text, or both refuse."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.checks.simulation.edits import edited
from pkggen.errors import PkggenError
from pkggen.targets.shell import actions, steps
from tests.support.checking import check_tiny
from tests.support.workspace import origin_of, plan_of, small_recipe


def both(folder, content, **edit):
    """What `check` makes of the file and what the build does. None stands for a refusal."""
    small_recipe(folder, {}, {"edits": [{"file": "file", **edit}]})
    plan = plan_of(folder, "small", None)
    [run] = plan.variants[0].runs
    lines = [*steps.definitions([plan]).values(), *actions.script(run.edits, actions.Dialect(str))]
    (folder / "file").write_bytes(content)
    env = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(["bash", "-ec", "\n".join(lines)], cwd=folder, env=env)
    return edited(content, run.edits[0]), None if done.returncode else (
        folder / "file"
    ).read_bytes()


@pytest.mark.parametrize(
    ("pattern", "replace", "content", "expected"),
    [
        ("'([a-z]+) >= [0-9.]+'", r"'\1'", b"'six >= 1.2', 'gast >= 3'", b"'six', 'gast'"),
        ("a|ab", "-", b"ab\n", b"-\n"),  # Python's own patterns would leave the b
        ("^b$", r"&/\\$x", b"a\nb\n", b"a\n&/\\$x\n"),
        ("[[:space:]/]+", "", b"a /b\r\n", b"ab\n"),
        ("^.$", "x", "é\n".encode(), None),  # bytes, in any locale
        ("-n", "-e", b"\xff-n\0-n", b"\xff-e\0-e"),
        ("same", "same", b"same\n", b"same\n"),
        ("a.b", "", b"a\nb\n", None),
    ],
)
def test_what_a_pattern_means(tmp_path, pattern, replace, content, expected):
    assert both(tmp_path, content, pattern=pattern, replace=replace) == (expected, expected)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"\0old\0\0\xff old\n\0", b"\0&\\0\0\0\xff &\\0\n\0"),
        (b"head\0old", b"head\0&\\0"),
        (b"o\0ld", None),
    ],
)
def test_plain_text_is_replaced_around_nuls(tmp_path, content, expected):
    assert both(tmp_path, content, find="old", replace="&\\0") == (expected, expected)


PIECES = [*"ab./&'\"$^|()*+?[]{}-é ", r"\.", r"\\", "[a-b]", "[^]a]", "{1,2}", "[[:alpha:]]"]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join),
    st.text("ab&/$", max_size=3),
)
def test_they_agree_on_any_pattern_that_a_recipe_can_hold(tmp_path_factory, pattern, replace):
    content = "ab.a/b&\n\\ é-]\naab\n\n'\"".encode()
    try:
        checked, built = both(
            tmp_path_factory.mktemp("edit"), content, pattern=pattern, replace=replace
        )
    except PkggenError:
        return
    assert checked == built


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"pattern": r"\d+"}, r"not valid at \d+"),
        ({"pattern": "a*?"}, "not valid at ?"),
        ({"pattern": "(?i)a"}, "not valid at ?i"),
        ({"pattern": r"[\s]"}, "not valid at ["),
        ({"pattern": "[:space:]"}, "not valid at ["),
        ({"pattern": "(a"}, "ends too early"),
        ({"pattern": ""}, "ends too early"),
        (
            {"pattern": "(a)", "replace": r"\2"},
            r"replace has \2, and the pattern has no such",
        ),
        ({"pattern": "a", "replace": "b\nc"}, "replace has a line break"),
        ({"pattern": "a", "find": "a"}, "either find or a pattern"),
    ],
)
def test_what_gnu_and_bsd_sed_would_read_differently_is_refused(tmp_path, edit, message):
    with pytest.raises(PkggenError) as refusal:
        both(tmp_path, b"", **{"replace": "", **edit})
    assert f"{origin_of(tmp_path, 'edits')}, edits 1: " in refusal.value.message
    assert message in refusal.value.message


@pytest.mark.parametrize(
    ("pattern", "said"), [("c[0-9]", 'a has no match for "c[0-9]"'), ("[z-a]", "is refused by sed")]
)
def test_check_names_a_pattern_that_would_stop_the_build(tmp_path, pattern, said):
    layer = f'edits = [{{ file = "a", pattern = "{pattern}", replace = "" }}]'
    assert said in check_tiny(tmp_path, {"a": "b1\n"}, layer).about("a")


def test_the_recipes_bounds_go_after_a_maintainers_own_edit_of_them(tmp_path):
    (tmp_path / "pkggen.toml").write_text(
        '[[layer]]\nedits = [{ file = "setup.py", find = "< 1.15", replace = "< 2" }]'
    )
    edits = plan_of(tmp_path).variants[0].runs[0].edits
    mine, bounds = (edit for edit in edits if edit.file.endswith("setup.py"))
    assert mine.find == "< 1.15"
    forms = {
        "'six ~= 1.15.0',": "'six',",
        "'gast >=0.2.1,!=0.5.0',": "'gast',",
        "'protobuf>=3.20.3,<5.0.0dev'": "'protobuf'",
        "'estimator >= 2.4.0rc0 , < 2.5.0'": "'estimator'",
        "'numpy >= 1.23.5 ; python_version <= \"3.11\"'": "'numpy; python_version <= \"3.11\"'",
        "python_requires='>=3.9', 'toco = a.b:main'": "python_requires='>=3.9', 'toco = a.b:main'",
    }
    assert edited("\n".join(forms).encode(), bounds).decode() == "\n".join(forms.values())
