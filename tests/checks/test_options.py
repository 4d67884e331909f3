"""Bazel's options, against the lists that real Bazels print."""

import json
import subprocess

import pytest

from tests.support.checking import check_tiny, checked, write_recipe
from tests.support.tools import need

GOOD = [
    "--repo_env=A=b",
    "--nocheck_visibility",
    "--experimental_repo_remote_exec",  # not documented
    "--experimental_strict_action_env",  # an old name
    "--linkopt",
    "--as-needed",
    "--copt=-a b",
]
BAD = {
    "--repo-env=A=b": "write --repo_env",
    "--config avx2_linux": "write --config=avx2_linux",
    "--verbose_failure": 'did you mean "--verbose_failures"',
    "--nocopt": "has no option --nocopt",
    "--batch": "has no option --batch",
    "--python_path_of_mine=a": "remove it",
}


def flags(tmp_path, words, version="4.2.3", files=None):
    layer = f'bazel.flags = {json.dumps(words)}\nbazel.version = "{version}"'
    return check_tiny(tmp_path, files or {"a": ""}, layer)


def test_options_that_bazel_takes(tmp_path):
    assert flags(tmp_path, [*GOOD, "--//a:b=c", "--no@a//:b", "-c", "opt"]).brief == []


@pytest.mark.parametrize(("word", "said"), BAD.items())
def test_an_option_that_bazel_lacks(tmp_path, word, said):
    (finding,) = flags(tmp_path, [word]).findings
    assert (finding["severity"], finding["check"]) == ("error", "bazel-flag")
    assert said in f"{finding['message']} {finding['fix']}"


@pytest.mark.slow
def test_bazel_agrees(tmp_path):
    """Debian's Bazel, since conda-forge's wrapper splits an argument at its spaces."""
    need("bazel-4")
    (tmp_path / "WORKSPACE").touch()
    bazel = ["bazel-4", f"--output_base={tmp_path / 'base'}", "--max_idle_secs=20"]

    def refused(*words):
        argv = [*bazel, "build", *words, "--last"]
        said = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True).stderr
        return "--last :: Unrecognized option" not in said

    try:
        assert not refused(*GOOD)
        assert [word for word in BAD if not refused(word)] == []
    finally:
        subprocess.run([*bazel, "shutdown"], cwd=tmp_path, capture_output=True)


def test_an_option_of_other_major_versions(tmp_path):
    assert flags(tmp_path, ["--local_ram_resources=9"], "7.4.1").brief == []
    found = flags(tmp_path, ["--local_ram_resources=9"], "9.0.0")
    assert "Bazel 9 has no option" in found.about("--local_ram_resources")
    assert "Bazel 4, 5, 6, 7, 8 has" in found.about("--local_ram_resources")


@pytest.mark.parametrize(
    ("word", "version"),
    [("--brand_new", "3.7.2"), ("--brand_new", "7.99.0"), ("--experimental_thing", "6.5.0")],
)
def test_what_no_list_can_settle_is_unchecked(tmp_path, word, version):
    found = flags(tmp_path, [word], version)
    assert found.brief == []
    assert f"unchecked[bazel-flag]: {word}" in found.notes


def test_an_alias_is_an_option(tmp_path):
    files = {".bazelrc": "build --flag_alias=keep_goin=//:a"}
    assert flags(tmp_path, ["--keep_goin", "--nokeep_goin"], files=files).brief == []


def test_without_the_tree_an_option_may_be_an_alias(tmp_path):
    layer = 'bazel.flags = ["--keep_goin", "--a-b"]\nbazel.version = "6.5.0"'
    write_recipe(tmp_path, layer, source='{ checkout = ".." }')
    assert checked(tmp_path, "tiny").brief == [
        ("error", "bazel-flag", "--a-b"),
        ("warning", "bazel-flag", "--keep_goin"),
    ]
