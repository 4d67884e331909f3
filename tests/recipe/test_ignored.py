"""Nothing that a user writes is ignored in silence, and what is sound gets no message."""

import shutil

import pytest

from pkggen import bundled
from pkggen.errors import PkggenError
from pkggen.recipe.workspace import Workspace
from tests.support.aur import edit, hand_kept
from tests.support.cli import pkggen
from tests.support.workspace import RELEASES, configure, plan_of, small_recipe


def layers(*texts):
    return "".join(f"[[layer]]\n{text}\n" for text in texts)


def said_of(folder, text, output="tensorflow-cpu", **options):
    return plan_of(configure(folder, text), output, "2.20.0", **options).warnings


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (
            layers('when = "opt"\nenv.A = "1"', 'env.A = "2"', 'env.A = "3"'),
            "pkggen.toml, line 7 overrides",
        ),
        (layers('env.A = "1"', 'when = "lib"\nenv.A = "2"'), None),
        (layers('env.A = "1"', 'when = "opt"\nenv.A = "2"'), None),
        (layers('env.A = "1"', 'when = ">=2.20"\nenv.A = "2"'), None),
        (layers('env.A = "1"', 'when = "cpu"\nenv.A = "2"'), None),
        (layers('env.A = "1"', 'when = "bazel=pinned"\nenv.A = "2"'), None),
        (layers('env.A = "1"', 'env.A = "1"'), None),
        (layers('depends = ["a"]', 'when = "lib"\nremove.depends = ["a"]'), None),
        (layers('depends = ["a"]', 'remove.depends = ["a"]'), "pkggen.toml, line 4 removes"),
        (layers('env.A = "1"', 'remove.env = ["A"]'), "pkggen.toml, line 4 removes"),
        (
            layers('when = ">=2.18"\nenv.A = "1"', 'when = "<2.19"\nenv.A = "2"')
            + layers('when = ">=2.19"\nenv.A = "3"'),
            "pkggen.toml, line 9 overrides",
        ),
        (
            layers('when = "tensorflow-cpu"\nenv.A = "1"', 'when = "lib"\nenv.A = "2"'),
            "pkggen.toml, line 6 overrides",
        ),
    ],
)
def test_a_value_that_never_holds_is_named_with_the_line_that_wins(tmp_path, text, start):
    said = said_of(tmp_path, text)
    assert (f" never holds, since {start} it" in said[0]) if start else (said == ())


@pytest.mark.parametrize(
    ("when", "reason"),
    [
        ("rocm cuda", "all of its terms must hold at once"),
        ("lib python", "all of its terms"),
        ("arch debian", "all of its terms"),
        ("tensorflow-cpu rocm", "all of its terms"),
        ("opt !opt", "all of its terms"),
        ("bazel=pinned bazel=system", "all of its terms"),
        (">=2.20 <2.11", "no release meets"),
        ("==2.11.* >=2.12", "no release meets"),
        ("zen", "no output builds such a variant"),
        ("arch aarch64", "no output builds such a variant"),
        *((when, None) for when in ("rocm", "debian", "lite", "ngraph-bridge", "prebuilt <2.5")),
        *((when, None) for when in (">2.11 <2.11.1", "!=2.11.* >=2.11 <=2.12", "!lib !python")),
        ("gpu_targets=gfx900 gpu_targets=gfx906", None),
    ],
)
def test_a_when_that_can_never_hold(tmp_path, when, reason):
    said = said_of(tmp_path, 'axis.level.values = ["zen"]\n' + layers(f'when = "{when}"'))
    start = f'pkggen.toml, line 3: when = "{when}" can never hold\n  {reason}'
    assert [each[: len(start)] for each in said] == ([start] if reason else [])


def test_a_patch_whose_own_when_contradicts_its_layers(tmp_path):
    [said] = said_of(
        tmp_path, layers('when = ">=2.12"\npatches = [{ file = "a", when = "<2.11" }]')
    )
    assert said.startswith('pkggen.toml, line 3: when = "<2.11" can never hold')


def test_a_list_that_was_meant_to_narrow_an_output(tmp_path):
    [said] = said_of(tmp_path, 'output.tensorflow-cpu.variants = ["cpu"]')
    assert said.startswith("pkggen.toml, line 1: output.tensorflow-cpu.variants changes nothing")
    assert "`without`" in said


def test_a_setting_that_nothing_reads(tmp_path):
    setting = '[setting.fast]\ntype = "bool"\ndefault = false\nhelp = "Go fast"\n'
    [said] = said_of(tmp_path, setting)
    assert said.startswith("pkggen.toml, line 3, default: no layer of tensorflow-cpu reads the")
    assert said_of(tmp_path, setting + layers('when = "debian"\nenv.A = "{fast}"')) == ()
    # One file may serve the ROCm output too, but a clone's or the command line's does not.
    gpus = 'set.gpu_targets = ["gfx1030"]'
    assert said_of(tmp_path, gpus) == ()
    [said] = said_of(tmp_path / "tensorflow-cpu", gpus)
    assert said.startswith("pkggen.toml, line 1, set: no layer of tensorflow-cpu reads")
    [said] = said_of(tmp_path, "", settings={"gpu_targets": "gfx1030"})
    assert said.startswith("--set: no layer")


def test_a_setting_that_an_adopted_layer_overrides(tmp_path):
    clone = hand_kept(tmp_path / "clone", "2.11.0")
    edit(clone / "PKGBUILD", "build() {\n", "build() {\n  export TF_ROCM_AMDGPU_TARGETS=gfx906\n")
    pkggen(clone, "render")
    path = clone / "pkggen.toml"
    path.write_text('set.gpu_targets = ["gfx1030"]\n' + path.read_text())
    rows = path.read_text().splitlines()
    [line] = (n for n, row in enumerate(rows, 1) if "TF_ROCM_AMDGPU_TARGETS =" in row)
    expected = "pkggen.toml, line 1, set: gpu_targets has no effect on env.TF_ROCM_AMDGPU_TARGETS, "
    expected += f"since pkggen.toml, line {line} overrides it"
    assert expected in pkggen(clone, "render").stderr
    assert expected in pkggen(clone, "check", status=None).stderr


@pytest.mark.parametrize("when", ["avx512", "opt cpu"])
def test_the_last_layer_of_a_copied_recipe_loses_to_an_included_file(tmp_path, when):
    pkggen(tmp_path, "init", "tensorflow")
    recipe = tmp_path / "variants/tensorflow/recipe.toml"
    edit(recipe, '["base", "opt"]', '["base", "opt", "avx512"]')
    edit(recipe, '["cpu", "opt-cpu"]', '["cpu", "opt-cpu", "avx512-cpu"]')
    recipe.write_text(
        recipe.read_text() + layers(f'when = "{when}"\nenv.CC_OPT_FLAGS = "-mavx512f"')
    )
    line = recipe.read_text().count("\n")
    said = pkggen(tmp_path, "render", "tensorflow-cpu").stderr
    assert (
        f"variants/tensorflow/recipe.toml, line {line}: this env.CC_OPT_FLAGS never holds, "
        "since variants/tensorflow/arch.toml, line "
    ) in said
    assert "move its layer to pkggen.toml" in said


def test_a_recipe_may_be_ready_for_what_no_output_builds(tmp_path):
    small_recipe(tmp_path, {"a": ""}, {"when": "debian aarch64", "depends": ["a"]})
    assert plan_of(tmp_path, "small", None).warnings == ()


def test_our_own_recipes_get_no_such_message_when_they_are_the_users(tmp_path):
    shutil.copytree(bundled.VARIANTS, tmp_path / "variants")
    configure(tmp_path, layers('env.TF_SET_ANDROID_WORKSPACE = "1"'))
    plans = []
    for output in Workspace(tmp_path).outputs():
        for release in (None, *RELEASES[1::2]):
            try:
                plans.append(plan_of(tmp_path, output, release))
            except PkggenError:
                assert release
    assert len(plans) > 20
    said = [text for plan in plans for part in (plan, *plan.components) for text in part.warnings]
    assert not [text for text in said if "never hold" in text or "the setting" in text]
