import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pkggen.checks.readers.bazelrc import lines, read_rc
from tests.support import miniature
from tests.support.checking import check_tiny, diff
from tests.support.tools import need, run_as_user

RC = {
    ".bazelrc": (
        "build:plain --copt=-O1 # build:comment --copt=-O1\n"
        "common:shared \\\r\n  --color=no\n"
        '\'build:quo\'ted "--copt=a # b" --copt="open\n'
        "test:testing --copt=-O1\n"
        "build:bare\n"
        "build:broken --config=plain --config=gone\n"
        "import %workspace%/tools/more.rc\n"
        "try-import %workspace%/absent.rc\n"
    ),
    "tools/more.rc": "build:imported --config=plain\n",
}
GOOD = ["plain", "shared", "quoted", "imported"]
BAD = ["bare", "broken", "comment", "testing"]
BUILD = """
cc_binary(name = "tool")
shared(name = "core")
genrule(name = "gen", outs = ["gen.h"])
[cc_test(name = "%s_test" % n) for n in NAMES]
[cc_library(name = n) for n in ["looped"]]
# cc_library(name = "commented")
"""


def test_configs(tmp_path):
    files = RC | {"configure.py": "write('build:opt --copt=%s' % flag)"}
    layer = f"""
    bazel.configs = {[*GOOD, *BAD, "opt", "stepped"]}
    bazel.flags = ["--config", "plian", "--config=shared"]
    steps.configure = ["rc.sh"]"""
    found = check_tiny(tmp_path, files, layer, own={"rc.sh": "echo build:stepped -s >>.bazelrc"})
    assert found.brief == [("error", "bazel-config", name) for name in sorted([*BAD, "plian"])]
    assert 'did you mean "plain"' in found.about("plian")
    assert "only for `bazel test`" in found.about("testing")
    assert "uses --config=gone" in found.about("broken")


@pytest.mark.slow
def test_bazel_agrees_on_those_configs(tmp_path):
    need("bazel-4")
    tree = miniature.tree(tmp_path, "2.11.0")
    (tree / ".bazelversion").unlink()
    (tree / "tools").mkdir()
    for name, text in RC.items():
        (tree / name).write_text(text)
    bazel = ["bazel", "--max_idle_secs=20", "--host_jvm_args=-XX:TieredStopAtLevel=1"]
    try:
        for name in GOOD + BAD:
            result = run_as_user(tree, [*bazel, "info", f"--config={name}", "release"])
            assert ("is not defined" in result.stderr) == (name in BAD), result.stderr
    finally:
        run_as_user(tree, [*bazel, "shutdown"])


def test_a_config_is_unchecked_if_an_import_is_yet_to_be_written(tmp_path):
    found = check_tiny(
        tmp_path, {".bazelrc": "import %workspace%/later.rc"}, 'bazel.configs = ["a"]'
    )
    assert found.brief == []
    assert "imports later.rc" in found.notes


def test_the_checks_see_what_patches_and_edits_leave(tmp_path):
    layer = """
    patches = [{ file = "a.patch" }]
    edits = [{ file = ".bazelrc", find = ":old", replace = ":new" }]
    bazel = { configs = ["old", "new"], targets = ["//:a", "//:b"] }"""
    files = {".bazelrc": "build:old -s\n", "BUILD": 'x(name = "a")\n'}
    own = {"a.patch": diff("BUILD", files["BUILD"], 'x(name = "b")\n')}
    assert check_tiny(tmp_path, files, layer, own=own).brief == [
        ("error", "bazel-config", "old"),
        ("error", "bazel-target", "//:a"),
    ]


def test_targets(tmp_path):
    good = ["//src:tool", "//src:libcore.so.2", "//src:gen.h", "//src:a.c", "//src:all", "//lib"]
    good += ["//...", "//src/...", "-//src:core", "src:tool"]
    bad = ["//none/...", "//scr:tool", "//src:commented", "//src:libtool.so", "//src:tools"]
    undecided = ["//src:a_test", "//src:looped", "@other//:x", "//odd:x"]
    files = {
        "src/BUILD": BUILD,
        "src/a.c": "",
        "lib/BUILD.bazel": 'x(name="lib")',
        "odd/BUILD": "(",
    }
    layer = f"""
    bazel.targets = {good + bad + undecided}
    check.macros = [{{ name = "shar*", makes = ["lib{{name}}.so*"] }}]"""
    found = check_tiny(tmp_path, files, layer)
    assert found.brief == [("error", "bazel-target", label) for label in bad]
    assert 'did you mean "//src:tool"' in found.about("//src:tools")
    assert [label for label in good + undecided if f" {label}" in found.notes] == undecided


@pytest.mark.parametrize(
    ("asked", "severities"),
    [
        ("6.1.0\n# why\n", []),
        ("6.x", []),
        ("*", []),
        ("", []),
        ("6.5.0\r\n", ["warning"]),
        ("60.1.0", ["error"]),
        ("fork/5.3.0", ["error"]),
    ],
)
def test_version(tmp_path, asked, severities):
    found = check_tiny(tmp_path, {".bazelversion": asked}, 'bazel.version = "6.1.0"')
    assert [finding["severity"] for finding in found.findings] == severities


def test_wheel_flags(tmp_path):
    script = 'echo "use --old"\ncase $1 in\n--a|--b) ;;\n--c=*) ;;\nesac\n[[ $1 == "--older" ]]'
    layer = 'wheel = { script = "w.sh", flags = ["--a", "x", "--b", "--c=1", "--old"] }'
    assert check_tiny(tmp_path, {"w.sh": script}, layer).brief == [("error", "wheel-flag", "--old")]
    found = check_tiny(tmp_path, {"w.sh": 'exec other "$@"'}, layer)
    assert found.brief == []
    assert "does not show which flags" in found.notes


PIECES = st.sampled_from([*"\"'\\# \t\r\n:\0é", "build", "import", "try-import", "a", "--config="])


@given(
    st.dictionaries(st.sampled_from([".bazelrc", "a"]), st.lists(PIECES).map("".join) | st.text())
)
def test_any_text_is_read(files):
    rc = read_rc(files.get)
    assert all(rc.configs)
    assert not set(rc.unread) & set(files)


@given(st.lists(st.text(st.characters(exclude_characters="\\\n"), min_size=1), min_size=1))
def test_quoted_words_come_back(words):
    assert list(lines(shlex.join(words) + " # comment")) == [words]


def test_import_loops_and_long_lines_end():
    files = {".bazelrc": "import a\n" + '"\\' * 100_000, "a": "import .bazelrc\nbuild:x -s"}
    assert read_rc(files.get).configs == {"x": ["-s"]}


def test_implicit_outputs_and_a_package_that_moved(tmp_path):
    files = {
        "src/BUILD": 'java_library(name = "j")\npkg_tar(name = "t", extension = "tar.gz")',
        "tools/a1/BUILD": 'cc_binary(name = "other")',
        "tools/a22/BUILD": 'cc_binary(name = "x")',
    }
    layer = 'bazel.targets = ["//src:libj.jar", "//src:t.tar.gz", "//src:libt.jar", "//tools/a:x"]'
    found = check_tiny(tmp_path, files, layer)
    assert [subject for _, _, subject in found.brief] == ["//src:libt.jar", "//tools/a:x"]
    assert 'did you mean "//tools/a22:x"' in found.about("//tools/a:x")


def test_the_folder_above_the_tree_is_one_finding(tmp_path):
    files = {"tiny-1.2/WORKSPACE": "", "tiny-1.2/BUILD": 'cc_binary(name = "a")'}
    found = check_tiny(tmp_path, files, 'bazel.targets = ["//:a", "//:a.stripped"]')
    assert found.brief == [("error", "source", "tiny-1.2")]
