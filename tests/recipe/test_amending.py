"""The top of pkggen.toml adds to one recipe."""

import pytest

from tests.support.cli import pkggen
from tests.support.workspace import configure, plan_of

ZEN = """\
axis.level.values = ["zen"]
output.tensorflow-cpu.variants = ["zen-cpu"]

[output.tensorflow-lab]
target = "arch"
variants = ["opt-cpu"]
include = ["arch.toml", "fixes.toml", "checks.toml"]

[[layer]]
when = "zen"
env.CC_OPT_FLAGS = "-march=znver4"
verify.cpu = "x86-64-v4"
"""


def test_a_level_and_an_output_are_added_and_the_other_recipes_stay(tmp_path):
    listed = pkggen(configure(tmp_path, ZEN), "list")
    assert "ngraph-bridge" in listed.stdout
    assert listed.stderr == ""
    plan = plan_of(tmp_path, "tensorflow-cpu", None)
    flags = {each.name: each.runs[0].env["CC_OPT_FLAGS"] for each in plan.variants}
    assert list(flags) == ["cpu", "opt-cpu", "zen-cpu"]
    assert (flags["cpu"], flags["zen-cpu"]) == ("-march=x86-64", "-march=znver4")
    assert plan.variants[2].verification.cpu == "x86-64-v4"
    lab = plan_of(tmp_path, "tensorflow-lab", None)
    assert (lab.recipe, lab.version, lab.warnings) == ("tensorflow", plan.version, ())
    assert [each.name for each in plan_of(tmp_path, "ngraph-bridge", None).variants] == ["default"]


def test_a_folder_that_is_named_for_an_added_output_is_its_clone(tmp_path):
    clone = configure(tmp_path / "tensorflow-lab", ZEN)
    pkggen(clone, "render")
    assert "pkgname = tensorflow-opt-cpu\n" in (clone / ".SRCINFO").read_text()


def test_in_a_clone_they_go_to_its_recipe(tmp_path):
    mine = tmp_path / "mine"
    configure(mine, 'splits = ["doc"]\n[[layer]]\nwhen = "doc"\npackage = "mine-doc"')
    recipe = mine / "variants/own/recipe.toml"
    recipe.parent.mkdir(parents=True)
    recipe.write_text(
        'name = "own"\nsplits = ["lib"]\n[output.own]\nversion = "1"\n'
        '[[layer]]\nsource.url = "https://example.org/a.tar.gz"'
    )
    assert [each.name for each in plan_of(mine, "own", None).packages] == ["own", "mine-doc"]
    assert {each.split for each in plan_of(mine).packages} == {"lib", "python"}


def test_what_is_added_to_an_output_goes_to_the_recipe_that_has_it(tmp_path):
    configure(tmp_path, 'output.ngraph-bridge.set.target_arch = "x86-64-v2"')
    plan = plan_of(tmp_path, "ngraph-bridge", None)
    assert (plan.recipe, plan.target) == ("ngraph-bridge", "script")
    assert plan.settings["target_arch"].value == "x86-64-v2"


def test_a_new_axis_keeps_the_names_if_it_has_an_unnamed_value(tmp_path):
    axis = 'axis.mode.values = ["release", "debug"]\n'
    said = pkggen(configure(tmp_path, axis), "render", "tensorflow-cpu", status=1).stderr
    assert "give a new axis an `unnamed` value" in said
    axis += 'axis.mode.unnamed = "release"\noutput.tensorflow-cpu.variants = ["cpu-debug"]'
    plan = plan_of(configure(tmp_path, axis), "tensorflow-cpu")
    assert [each.name for each in plan.variants] == ["cpu", "opt-cpu", "cpu-debug"]


def test_a_recipes_own_file_states_an_output_whole(tmp_path):
    recipe = tmp_path / "variants/tensorflow/recipe.toml"
    recipe.parent.mkdir(parents=True)
    recipe.write_text('[output.tensorflow-cpu]\nvariants = ["cpu"]\ninclude = ["arch.toml"]')
    assert [each.name for each in plan_of(tmp_path, "tensorflow-cpu").variants] == ["cpu"]


@pytest.mark.parametrize(
    ("top", "said"),
    [
        (
            '\noutput.tensorflow-cpu.variants = ["zen-cpu"]',
            "pkggen.toml, line 2, output.tensorflow",
        ),
        ("output.tensorflow-cpu.machine = []", "machine is an empty list"),
        ('output.tensorflow-cpu.machine = ["any", "aarch64"]', '"any" beside others'),
        ('output.tensorflow-cpu.machine = ["x86_64",\n"arm"]', "line 2: entry 2 of output."),
        ('output.tensorflow-cpu.machine = "arm"', 'it must be "aarch64" or'),
    ],
)
def test_a_mistake_names_its_line(tmp_path, top, said):
    assert said in pkggen(configure(tmp_path, top), "render", "tensorflow-cpu", status=1).stderr


def test_explain_gives_lines_and_what_was_overridden_or_removed(tmp_path):
    configure(tmp_path, ZEN + 'remove.makedepends = [\n"lld"]')
    rows = pkggen(tmp_path, "explain", "tensorflow-cpu", "env.CC_OPT_FLAGS").stdout.splitlines()
    assert rows[-2].split()[:4] == ["-march=znver4", "pkggen.toml,", "line", "11"]
    assert rows[-1].split()[:3] == ["overrides", "-march=x86-64", "bundled"]
    said = pkggen(tmp_path, "explain", "tensorflow-cpu", "makedepends").stdout
    [removed] = (row for row in said.splitlines() if row.startswith("  not lld "))
    assert removed.endswith("removed by pkggen.toml, line 13 (only zen-cpu)")
