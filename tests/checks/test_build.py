"""Steps, system libraries, the wheel's script and the tree's layout."""

import pytest

from tests.support.checking import check_tiny, checked, write_files

LIBS = {"libs.bzl": 'VALID = ["org_sqlite", "cython", "zlib"] # $LIBS\n'}
CHOICES = """
env.LIBS = "org_sqlite,cython,zlib"
check.choices = [{ env = "LIBS", file = "libs.bzl", list = "VALID" }]
check.choice_depends = { org_sqlite = "sqlite", zlib = "zlib zlib-ng*" }
check.choice_makedepends = { cython = "cython" }
"""
PIP = {
    "pip/BUILD": 'sh_binary(name = "make_wheel")\nsh_binary(name = "other")',
    "pip/make_wheel.sh": 'if [[ "$1" == "--name" ]]; then shift; fi\n',
    "BUILD": 'cc_library(name = "lib")',
}


def with_step(tmp_path, text, layer="", phase="prepare"):
    return check_tiny(tmp_path, {"a": ""}, f'steps.{phase} = ["s.sh"]\n{layer}', own={"s.sh": text})


def test_a_system_library_needs_its_package(tmp_path):
    found = check_tiny(tmp_path, LIBS, f'{CHOICES}depends = ["zlib-ng-compat"]')
    assert found.brief == [("error", "choice", "cython"), ("error", "choice", "sqlite")]
    assert 'LIBS has "org_sqlite", and depends lacks sqlite' in found.about("sqlite")
    layer = (
        f'{CHOICES}depends = ["sqlite"]\nmakedepends = ["cython"]\ncheck.brings.sqlite = ["zlib"]'
    )
    assert check_tiny(tmp_path, LIBS, layer).brief == []


@pytest.mark.parametrize(
    "text",
    [
        "git apply a",
        "true && A=b /usr/bin/git log",
        'v="$(git describe --tags)"',
        "find . -exec git add {} +",
        "if ! git diff; then :; fi",
    ],
)
def test_a_program_that_a_step_runs(tmp_path, text):
    found = with_step(tmp_path, text)
    assert found.brief == [("error", "tool", "git")]
    assert "s.sh runs git, and makedepends lacks git" in found.about("git")
    assert with_step(tmp_path, text, 'makedepends = ["git"]').brief == []


@pytest.mark.parametrize(
    "text",
    [
        "echo git; vcs=git # git log",
        "cat <<E\ngit log\nE",
        "tools=(git\n  patchelf)",
        "if command -v git; then git log; fi",
        "case $1 in\n  git) ;;\n  svn | hg) ;;\nesac",
        "echo '$(git log)'",
        "git() { :; }\ngit log",
    ],
)
def test_what_only_looks_like_a_call(tmp_path, text):
    assert with_step(tmp_path, text).brief == []


def test_a_test_may_use_checkdepends(tmp_path):
    assert "checkdepends lacks" in with_step(tmp_path, "patchelf a", phase="check").about(
        "patchelf"
    )
    assert with_step(tmp_path, "patchelf a", 'checkdepends = ["patchelf"]', "check").brief == []


@pytest.mark.parametrize(
    ("text", "line"),
    [("true\nif true; then\n  true\n", 3), ("true\n}\ntrue\n", 2), ("cat <<E\na\n", 2)],
)
def test_a_step_that_bash_cannot_parse(tmp_path, text, line):
    found = with_step(tmp_path, text)
    assert found.brief == [("error", "syntax", "s.sh")]
    assert found.findings[0]["origin"] == f"s.sh, line {line}"
    assert "bash cannot read it" in found.about("s.sh")


@pytest.mark.parametrize(
    "layer",
    [
        'env.CFLAGS = "-O2 -march=native"',
        'bazel.flags = ["--copt=-march=native"]',
        'bazel.configs = ["fast"]',
        'steps.build = ["s.sh"]',
    ],
)
def test_code_for_this_machine_alone(tmp_path, layer):
    files = {".bazelrc": "build:fast --config=own\nbuild:own --copt=-march=native\n"}
    found = check_tiny(tmp_path, files, layer, own={"s.sh": "make CFLAGS=-march=native"})
    assert found.brief == [("warning", "native", "-march=native")]


def test_taking_the_native_flag_out_is_no_fault(tmp_path):
    files, own = (
        {"Makefile": "CFLAGS = -march=native"},
        {"s.sh": "sed -i s/-march=native// Makefile"},
    )
    assert check_tiny(tmp_path, files, 'steps.prepare = ["s.sh"]', own=own).brief == []


def test_a_submodule_that_the_source_leaves_empty(tmp_path):
    modules = "".join(f'[submodule "{n}"]\r\n\tpath = deps/{n}\r\n' for n in "abc")
    files = {".gitmodules": modules, "deps/a/file": "", "x/file": ""}
    found = check_tiny(tmp_path, files, 'steps.unpack = ["s.sh"]', own={"s.sh": "mv x deps/c"})
    assert found.brief == [("warning", "submodule", "deps/b")]


@pytest.mark.parametrize(
    ("targets", "wheel", "said"),
    [
        ("//pip:make_wheel", 'script = "bazel-bin/pip/make_whel"', '"bazel-bin/pip/make_wheel"?'),
        ("//:lib", 'script = "bazel-bin/pip/make_wheel"', 'bazel.targets = ["//pip:make_wheel"]'),
        ("//:lib", 'script = "tools/make_wheel.sh"', "it has pip/make_wheel.sh"),
        ("//pip:other", 'folder = "bazel-bin/pep/house"', "no target of the build writes to"),
    ],
)
def test_a_wheel_that_nothing_makes(tmp_path, targets, wheel, said):
    (finding,) = check_tiny(tmp_path, PIP, f'bazel.targets = ["{targets}"]\nwheel.{wheel}').findings
    assert (finding["severity"], finding["check"]) == ("error", "wheel-script")
    assert said in f"{finding['message']} {finding['fix']}"


@pytest.mark.parametrize("target", ["//pip:make_wheel", "//pip:other", "//pip:all", "//..."])
def test_a_wheel_script_that_the_build_may_make(tmp_path, target):
    layer = f'bazel.targets = ["{target}"]\nwheel.script = "bazel-bin/pip/make_wheel"'
    assert check_tiny(tmp_path, PIP, layer).brief == []


def test_a_flag_whose_value_must_be_a_word_of_its_own(tmp_path):
    layer = 'wheel = { script = "pip/make_wheel.sh", flags = ["--name=foo"] }'
    assert 'write "--name", "foo"' in check_tiny(tmp_path, PIP, layer).about("--name")
    argparse = {"pip/make_wheel.sh": "parser.add_argument('--name')\n"}
    assert check_tiny(tmp_path, argparse, layer).brief == []


def test_a_macro_may_make_targets_that_are_named_after_it(tmp_path):
    files = {
        "BUILD": 'load(":a.bzl", "extension")\nextension(name = "ops")\ncc_library(name = "c")'
    }
    found = check_tiny(tmp_path, files, 'bazel.targets = ["//:_ops.so", "//:_c.so", "//:opss"]')
    assert [subject for _, _, subject in found.brief] == ["//:_c.so", "//:opss"]
    assert "//:_ops.so: a macro in BUILD may make it" in found.notes


def test_another_projects_tree(tmp_path):
    tree = write_files(tmp_path / "tree", {"WORKSPACE": "", "configure.py": ""})
    (finding,) = (
        f for f in checked(tmp_path, "ngraph-bridge", "--source", tree).findings
        if f["severity"] == "error"
    )  # fmt: skip
    assert "so it is not ngraph-bridge's" in finding["message"]
