"""How layers, settings and workspaces come together in a Plan."""

import shutil

import pytest

from pkggen import bundled
from pkggen.recipe.workspace import Workspace
from tests.support.workspace import configure, plan_of

COMMIT = "0123456789abcdef0123456789abcdef01234567"


def depends(package):
    return [str(relation) for relation in package.depends]


def texts(stated):
    return [each.text for each in stated]


def test_lists_append_tables_merge_and_scalars_replace(tmp_path):
    before = plan_of(tmp_path)
    configure(
        tmp_path,
        """
        [[layer]]
        description = "Mine"
        depends = ["extra", "rccl"]
        env = { TF_NEED_ROCM = "yes", NEW = "1" }
        bazel = { flags = ["--copt", "-g", "--copt", "-O1"] }
        """,
    )
    plan = plan_of(tmp_path)
    old, new = before.runs[0], plan.runs[0]
    assert plan.description == "Mine"
    assert depends(plan.packages[0]) == [*depends(before.packages[0]), "extra"]
    assert new.env == old.env | {"TF_NEED_ROCM": "yes", "NEW": "1"}
    assert texts(new.bazel.flags) == [*texts(old.bazel.flags), "--copt", "-g", "--copt", "-O1"]
    assert new.bazel.targets == old.bazel.targets


def test_a_layer_reaches_only_what_its_condition_names(tmp_path):
    configure(tmp_path, '[[layer]]\nwhen = "opt python"\ndepends = ["extra"]')
    having = [p.name for p in plan_of(tmp_path).packages if "extra" in depends(p)]
    assert having == ["python-tensorflow-opt-rocm"]


def test_entries_can_be_removed(tmp_path):
    configure(
        tmp_path,
        """
        [[layer]]
        remove.depends = ["rccl", "rcll"]
        remove.optdepends = ["tensorboard"]
        remove.env = ["CC"]
        remove.bazel.configs = ["mkl"]
        remove.patches = ["numpy1.20.patch", "fix_occupancy_block.patch"]
        """,
    )
    plan = plan_of(tmp_path, at="2.3.0")
    assert {("rccl" in depends(p), p.optdepends) for p in plan.packages} == {(False, ())}
    assert "CC" not in plan.runs[0].env
    assert texts(plan.runs[0].bazel.configs) == ["opt"]
    assert len(plan.sources) == 6
    assert plan.warnings == ('pkggen.toml, line 3: there is no "rcll" in depends to remove',)


def test_a_variant_can_be_left_out(tmp_path):
    plan = plan_of(configure(tmp_path, 'without = ["opt-rocm"]'))
    assert [p.name for p in plan.packages] == ["tensorflow-rocm", "python-tensorflow-rocm"]


def test_the_command_line_wins_over_the_file_and_that_over_the_default(tmp_path):
    def gpus(**options):
        return plan_of(tmp_path, **options).runs[0].env["TF_ROCM_AMDGPU_TARGETS"]

    assert gpus().startswith("gfx900,")
    configure(tmp_path, 'set.gpu_targets = ["gfx1030", "gfx1100"]')
    assert gpus() == "gfx1030,gfx1100"
    assert gpus(settings={"gpu_targets": "gfx90a, gfx942"}) == "gfx90a,gfx942"


def test_placeholders_are_filled_and_other_braces_stay(tmp_path):
    text = "{variant} {version} {pep440} {series} ${version} {{version}} {x} {}"
    plan = plan_of(configure(tmp_path, {"layer": [{"env": {"A": text}}]}), at="2.12.0-rc0")
    assert plan.runs[0].env["A"] == "rocm 2.12.0-rc0 2.12.0rc0 2.12 ${version} {version} {x} {}"


def test_a_patch_named_again_is_amended_not_doubled(tmp_path):
    configure(tmp_path, '[[layer]]\npatches = [{ file = "fix_occupancy_block.patch", strip = 2 }]')
    patches = plan_of(tmp_path, at="2.3.0").variants[0].runs[0].patches
    assert [patch.placement.strip for patch in patches] == [1, 1, 1, 1, 1, 1, 2]


def test_one_repository_under_two_names_is_two_sources(tmp_path):
    entries = (
        f'{{ name = "{tag}", git = "https://example.org/a.git", tag = "{tag}" }}' for tag in "xy"
    )
    configure(tmp_path, f"[[layer]]\nsources = [{', '.join(entries)}]")
    urls = {source.name: source.url for source in plan_of(tmp_path).sources}
    assert urls["x"] == urls["y"] == "https://example.org/a.git"


def test_a_package_patch_goes_to_one_split(tmp_path):
    (tmp_path / "a.patch").touch()
    configure(tmp_path, '[[layer]]\npatches = [{ file = "a.patch", stage = "package" }]')
    variant = plan_of(tmp_path).variants[0]
    assert [len(part.patches) for part in (*variant.runs, *variant.packages)] == [0, 1, 0]


@pytest.mark.parametrize(
    ("url", "name", "expected"),
    [
        (f"https://example.org/commit/{COMMIT}.patch", "numpy.patch", "numpy-0123456.patch"),
        (f"https://example.org/commit/{COMMIT}.patch", None, "0123456789ab.patch"),
        ("https://example.org/2.11.0/fix.patch", None, "fix-2.11.0.patch"),
        ("https://example.org/fix-2.11.0.patch", None, "fix-2.11.0.patch"),
        ("https://example.org/2.11.0/..%2F..%2Fa%20b.patch", None, "a-b-2.11.0.patch"),
    ],
)
def test_a_download_is_named_after_its_version_or_commit(tmp_path, url, name, expected):
    configure(tmp_path, {"layer": [{"patches": [{"url": url} | ({"name": name} if name else {})]}]})
    assert plan_of(tmp_path).sources[-1].name == expected


def test_a_url_with_neither_gets_a_name_of_its_own(tmp_path):
    def name(url):
        configure(tmp_path, {"layer": [{"patches": [{"url": url, "name": "fix.patch"}]}]})
        return plan_of(tmp_path).sources[-1].name

    assert name("https://example.org/1.patch") != name("https://example.org/2.patch")


def test_a_recipe_with_only_layers_lies_over_the_bundled_one(tmp_path):
    (tmp_path / "variants/tensorflow").mkdir(parents=True)
    (tmp_path / "variants/tensorflow/recipe.toml").write_text('[[layer]]\ndepends = ["extra"]')
    assert {"extra", "rccl"} <= set(depends(plan_of(tmp_path).packages[0]))
    assert Workspace(tmp_path).lock_path("tensorflow") == tmp_path / "checksums/tensorflow.lock"


def test_a_whole_copy_hides_the_bundled_one(tmp_path):
    copy = shutil.copytree(bundled.VARIANTS / "tensorflow", tmp_path / "variants/tensorflow")
    recipe = copy / "recipe.toml"
    recipe.write_text(recipe.read_text().replace(', "--verbose_failures"', ""))
    assert texts(plan_of(tmp_path).runs[0].bazel.flags) == ["--compilation_mode=opt"]


@pytest.mark.parametrize(
    ("folder", "pkgbase", "clone"),
    [
        ("tensorflow-rocm", None, "tensorflow-rocm"),
        ("tensorflow", None, "tensorflow-official"),
        ("work", "tensorflow-cpu", "tensorflow-cpu"),
        ("tensorflow-rocm", "tensorflow-cpu", "tensorflow-cpu"),
        ("tensorflow-rocm", "another", None),
        ("work", None, None),
    ],
)
def test_a_clone_is_known_by_its_srcinfo_or_else_its_name(tmp_path, folder, pkgbase, clone):
    (tmp_path / folder).mkdir()
    if pkgbase:
        (tmp_path / folder / ".SRCINFO").write_text(f"# old header\npkgbase = {pkgbase}\n")
    assert Workspace(tmp_path / folder).clone == clone


def test_a_variable_that_names_itself_gets_a_warning(tmp_path):
    [warning] = plan_of(configure(tmp_path, '[[layer]]\nenv.PATH = "/opt/bin:$PATH"')).warnings
    assert warning.startswith("pkggen.toml, line 2: env.PATH is plain text")
