import gzip
import shutil

import pytest

from pkggen.cli.findings import advise, require_clean
from pkggen.errors import PkggenError
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.sources.network import Network, default_cache
from tests.support import miniature
from tests.support.checking import check_tiny, checked, diff, tar_of, write_files, write_recipe
from tests.support.cli import pkggen
from tests.support.server import Server
from tests.support.workspace import origin_of

ARCHIVE = "example.org/tiny-1.2.tar.gz"
FILES = {"a.c": "old\n", "Makefile": "all: $(GOAL)\n"}
TWO_VARIANTS = 'axis.level = { values = ["base", "opt"] }'
BAD_EDIT = 'package = "tiny-{variant}"\nedits = [{ file = "a.c", find = "absent", replace = "" }]'


@pytest.fixture
def server():
    with Server() as server:
        server.add(ARCHIVE, gzip.compress(tar_of(FILES)))
        yield server


@pytest.mark.parametrize(
    ("output", "version"),
    [
        ("tensorflow-rocm", "2.11.0"),
        ("tensorflow-rocm", "2.20.0"),
        ("tensorflow-official", "2.20.0"),
        ("libtensorflow", "2.20.0"),
        ("tensorflow-s390x", "2.11.0"),
        ("apple-silicon", "2.7.0"),
    ],
)
def test_bundled_outputs_have_no_error_on_the_miniature(tmp_path, output, version):
    archive = miniature.archive(tmp_path, version)
    found = checked(tmp_path, output, "--at", version, "--source", archive)
    assert [finding for finding in found.brief if finding[0] == "error"] == []


def test_one_cause_is_one_finding_with_its_place(tmp_path):
    layer = f'{BAD_EDIT}\n[[layer]]\nwhen = "opt"\nenv.DEAD = "1"'
    edit, variable = check_tiny(tmp_path, FILES, layer, top=TWO_VARIANTS).findings
    assert edit == {
        "check": "edit",
        "severity": "error",
        "output": "tiny",
        "variants": ["base", "opt"],
        "subject": "a.c",
        "origin": origin_of(tmp_path, "absent"),
        "message": 'a.c does not contain "absent"',
        "fix": "remove it from that layer",
    }
    assert variable["variants"] == ["opt"]
    text = pkggen(tmp_path, "check", "tiny", "--source", tmp_path / "tree", status=1).stdout
    assert text.splitlines()[3:] == [
        "warning[variable]: nothing in the tree or the steps reads DEAD",
        f"  in: {origin_of(tmp_path, 'DEAD')} (for opt)",
        "  fix: remove it from that layer",
        "tiny 1.2: 1 error, 1 warning",
    ]


def test_a_waiver_holds_for_its_subject_and_variant_and_needs_a_reason(tmp_path):
    layer = """env = { DEAD_1 = "", OTHER = "" }
    package = "tiny-{variant}"
    [[layer]]
    when = "opt"
    check.waive = [{ check = "variable", subject = "DEAD_*", why = "%s" }]"""
    found = check_tiny(tmp_path, FILES, layer % "It is for later", top=TWO_VARIANTS)
    assert {f["subject"]: f["variants"] for f in found.findings} == {
        "DEAD_1": ["base"],
        "OTHER": ["base", "opt"],
    }
    write_recipe(tmp_path, layer % " ", TWO_VARIANTS)
    assert "a reason" in pkggen(tmp_path, "check", "tiny", status=1).stderr


def test_in_a_clone_a_repeat_after_an_edit_needs_no_archive(tmp_path, server):
    clone = write_recipe(tmp_path / "tiny", "")
    pkggen(clone, "bump", "1.2", "--no-check", mirror=server.url)
    assert checked(clone).brief == []
    shutil.rmtree(default_cache() / "downloads")
    write_recipe(clone, 'patches = [{ file = "a.patch" }]\nenv = { GOAL = "", DEAD = "" }')
    write_files(clone, {"a.patch": diff("a.c", "old\n", "new\n")})
    assert checked(clone).brief == [("warning", "variable", "DEAD")]
    assert "patch a.patch  applies\n" in pkggen(clone, "check").stdout


def test_a_source_that_cannot_be_had_or_differs_from_its_pin(tmp_path, server):
    found = checked(write_recipe(tmp_path, ""), "tiny")
    assert "--source" in found.about("tiny-1.2.tar.gz")
    pkggen(tmp_path, "bump", "1.2", "tiny", "--no-check", mirror=server.url)
    shutil.rmtree(default_cache())
    server.add(ARCHIVE, gzip.compress(tar_of({"a.c": "other"})))
    found = checked(tmp_path, "tiny", mirror=server.url)
    assert "does not match its pin" in found.about("tiny-1.2.tar.gz")


def test_a_git_tag(tmp_path):
    repository = miniature.git_repository(tmp_path / "git", "2.11.0", "v1.2")
    source = f'{{ git = "{repository.as_uri()}", tag = "v{{version}}" }}'
    write_recipe(tmp_path, 'bazel.configs = ["mkl", "absent"]', source=source)
    assert checked(tmp_path, "tiny", mirror="").brief == [("error", "bazel-config", "absent")]


def test_a_component_is_checked_and_its_output_can_waive_for_it(tmp_path, server):
    part = (
        f'name = "part"\n[[layer]]\nsource.url = "https://{ARCHIVE}"\nenv = {{ A1 = "", B1 = "" }}'
    )
    layer = """components = [{ recipe = "part", version = "1.2" }]
    check.waive = [{ check = "variable", subject = "B1", why = "It is for later" }]"""
    own = {"variants/part/recipe.toml": part}
    found = check_tiny(tmp_path, FILES, layer, own=own)
    assert found.brief == []
    assert "part 1.2: nothing was compared with the tree" in found.notes
    found = check_tiny(tmp_path, FILES, layer, mirror=server.url)
    assert found.brief == [("warning", "variable", "A1")]
    assert found.about("A1").startswith("part 1.2: ")


def test_advice_never_fails_and_a_build_stops_on_errors(tmp_path, server, capsys):
    write_files(tmp_path, {"a.patch": diff("a.c", "older\n", "old\n")})
    plan = resolve(Workspace(write_recipe(tmp_path, 'patches = [{ file = "a.patch" }]')), "tiny")
    network = Network(default_cache(), mirrors=(("https://", f"{server.url}/"),))
    advise([plan], network)
    assert (capsys.readouterr().out, server.paths) == ("", [])
    with pytest.raises(PkggenError, match="check found 1 error"):
        require_clean(plan, network)
    assert "a.patch is already applied" in capsys.readouterr().err
    advise([plan], network)
    assert capsys.readouterr().out.startswith("patch a.patch  already applied\nerror[patch]")
