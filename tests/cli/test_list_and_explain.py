import json
import re

from tests.support.cli import pkggen
from tests.support.workspace import configure


def test_list(tmp_path):
    pkggen(tmp_path, "bump", "2.11.0", "tensorflow-cpu")
    rows = {row["output"]: row for row in json.loads(pkggen(tmp_path, "list", "--json").stdout)}
    assert rows["tensorflow-cpu"] == {
        "output": "tensorflow-cpu",
        "recipe": "tensorflow",
        "target": "arch",
        "version": "2.11.0",
        "release": "1",
        "packages": [
            "tensorflow-cpu",
            "tensorflow-opt-cpu",
            "python-tensorflow-cpu",
            "python-tensorflow-opt-cpu",
        ],
    }
    table = pkggen(tmp_path, "list").stdout
    assert re.search(r"^tensorflow-rocm +arch +2\.20\.0-1 +tensorflow-rocm ", table, re.MULTILINE)


def test_explain_names_the_file_the_line_and_who_gets_the_value(tmp_path):
    configure(tmp_path, '[[layer]]\n[[layer]]\nwhen = "opt"\nenv.CC_OPT_FLAGS = "-O9"')
    text = pkggen(tmp_path, "explain", "tensorflow-cpu", "CC_OPT_FLAGS", "--at", "2.11.0").stdout
    key, plain, opt, *overridden = (" ".join(line.split()) for line in text.splitlines())
    assert key == "env.CC_OPT_FLAGS"
    assert re.fullmatch(
        r"-march=x86-64 bundled variants/tensorflow/arch.toml, line \d+ \(only cpu\)", plain
    )
    assert opt == '-O9 pkggen.toml, line 4 when "opt" (only opt-cpu)'
    assert [row.partition(" bundled")[0] for row in overridden] == [
        "overrides -march=haswell -O3",
        "overrides -march=x86-64",
    ]


def test_explain_lists_the_settings(tmp_path):
    text = pkggen(tmp_path, "explain", "tensorflow-cpu", "settings", "--set", "bazel=system").stdout
    assert re.search(r'settings.bazel\n +system +--set\n +pinned\|system, default "pinned": ', text)


def test_in_a_clone_the_key_may_stand_alone(tmp_path):
    (clone := tmp_path / "tensorflow-cpu").mkdir()
    assert pkggen(clone, "explain", "options").stdout.split()[:2] == ["options", "!lto"]


def test_explain_says_which_packages_have_a_key_of_a_targets_table(tmp_path):
    text = pkggen(tmp_path, "explain", "tensorflow-s390x", "debian.multi_arch").stdout
    [only] = re.findall(r"\(only (.*)\)", text)
    pkggen(tmp_path, "render", "tensorflow-s390x")
    stanzas = (tmp_path / "out/tensorflow-s390x/debian/control").read_text().split("\n\n")[1:]
    having = {stanza.split()[1] for stanza in stanzas if "Multi-Arch: same" in stanza}
    assert set(only.split(", ")) == having
    assert 0 < len(having) < len(stanzas)
