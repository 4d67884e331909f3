"""What a layer does to values that lie deep in a table, or that several variants share."""

import re

import pytest

from pkggen.errors import PkggenError
from pkggen.targets.debian import keys as debian
from pkggen.targets.homebrew import keys as homebrew
from tests.support.cli import pkggen
from tests.support.workspace import configure, plan_of, read_srcinfo

CONFIGURE = "steps/configure.sh"


def with_layers(folder, *layers, output="tensorflow-cpu", **options):
    return plan_of(configure(folder, {"layer": list(layers)}), output, **options)


def macos(folder, *layers):
    plan = with_layers(folder, *layers, output="libtensorflow", at=None)
    return plan.table(homebrew.OutputKeys).macos


def configuring(plan):
    return [step for step in plan.runs[0].steps if step.phase == "configure"]


def test_variants_that_give_one_name_to_different_sources_each_get_their_own(tmp_path):
    urls = {"cpu": "https://example.org/a/2.11.0/x", "opt-cpu": "https://example.org/b/2.11.0/x"}
    plan = with_layers(
        tmp_path,
        {"when": "!opt", "sources": [{"name": "data", "url": urls["cpu"]}]},
        {"when": "opt", "sources": [{"name": "data", "url": urls["opt-cpu"]}]},
    )
    extras = {variant.name: extra for variant in plan.variants for extra in variant.extras}
    assert {name: extra.source.url for name, extra in extras.items()} == urls
    assert {extra.variable for extra in extras.values()} == {"SOURCE_DATA"}
    assert len({source.name for source in plan.sources if source.url in urls.values()}) == 2
    assert len({extra.folder for extra in plan.extras}) == 2


def test_one_variant_alone_has_the_sources_that_it_is_published_with(tmp_path):
    layers = [
        {"when": when, "sources": [{"name": "data", "url": f"https://example.org/{n}/2.11.0/x"}]}
        for n, when in enumerate(["!opt", "opt"])
    ]
    [alone] = with_layers(tmp_path, *layers, variants=["opt-cpu"]).variants
    assert alone.extras == with_layers(tmp_path, *layers).variants[1].extras


def test_tables_merge_at_any_depth(tmp_path):
    before = macos(tmp_path)
    after = macos(tmp_path, {"homebrew": {"macos": {"env": {"X": "1"}, "makedepends": ["m4"]}}})
    assert before.env
    assert after.env == before.env | {"X": "1"}
    assert (after.makedepends, after.path) == ((*before.makedepends, "m4"), before.path)


def test_entries_are_removed_at_any_depth(tmp_path):
    added = {"homebrew": {"macos": {"env": {"X": "1", "Y": "2"}}}}
    removed = {"remove": {"homebrew": {"macos": {"env": ["X"], "makedepends": ["coreutils"]}}}}
    before, after = macos(tmp_path), macos(tmp_path, added, removed)
    assert after.env == before.env | {"Y": "2"}
    assert set(before.makedepends) - set(after.makedepends) == {"coreutils"}
    assert macos(tmp_path, {"remove": {"homebrew": ["macos"]}}) == homebrew.System()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('remove.homebrew.macos.evn = ["X"]', 'remove.homebrew.macos: unknown list or table "evn"'),
        ('remove.homebrew.macos = ["evn"]', 'remove.homebrew.macos: unknown key "evn"'),
        ('remove.homebrew.macos.env.X = ["1"]', "remove.homebrew.macos: env is a table"),
        ('remove.homebrew.macos.env = "X"', "remove.homebrew.macos.env"),
        ("remove.homebrew.macos.env = [1]", "remove.homebrew.macos.env"),
        ('remove.homebrew.python = ["3.11"]', 'unknown list or table "python"'),
        ('remove.depends.a = ["b"]', "remove: depends is a table"),
        ('remove.remove = ["depends"]', 'unknown list or table "remove"'),
    ],
)
def test_a_malformed_removal_is_refused_with_its_place(tmp_path, text, said):
    with pytest.raises(PkggenError, match=rf"^pkggen.toml, line 2.*{re.escape(said)}"):
        plan_of(configure(tmp_path, f"[[layer]]\n{text}"))


def test_one_variant_alone_has_the_options_and_epoch_of_the_whole_output(tmp_path):
    layer = {"when": "opt", "options": ["!strip"], "epoch": 3}
    alone = with_layers(tmp_path, layer, variants=["cpu"])
    pkggen(tmp_path, "render", "tensorflow-cpu", "--at", "2.11.0")
    published = read_srcinfo((tmp_path / "out/tensorflow-cpu/.SRCINFO").read_text())[None]
    assert [variant.name for variant in alone.variants] == ["cpu"]
    assert "!strip" in published["options"]
    assert [option.text for option in alone.options] == published["options"]
    assert [str(alone.epoch)] == published["epoch"] == ["3"]


def test_one_variant_alone_has_the_description_of_the_whole_output(tmp_path):
    layer = {"when": "opt", "description": "Faster", "license": "MIT"}
    whole, alone = with_layers(tmp_path, layer), with_layers(tmp_path, layer, variants=["opt-cpu"])
    assert (alone.description, alone.license) == (whole.description, whole.license)


def test_one_variant_can_be_built_where_another_is_unsupported(tmp_path):
    layer = {"when": "!opt", "unsupported": "It is too slow."}
    assert len(with_layers(tmp_path, layer, variants=["opt-cpu"]).variants) == 1
    with pytest.raises(PkggenError, match="is not supported"):
        with_layers(tmp_path, layer)


def test_a_setting_cannot_take_the_name_of_an_axis_value(tmp_path):
    configure(tmp_path, '[setting.cuda]\ntype = "bool"\ndefault = true\nhelp = "Mine"')
    said = pkggen(tmp_path, "render", "tensorflow-cpu", status=1).stderr
    assert 'pkggen.toml, line 1: "cuda" is a setting and a value of the axis' in said
    assert "rename the setting" in said


def test_such_a_setting_does_no_harm_while_it_is_off(tmp_path):
    before = plan_of(tmp_path, "tensorflow-cpu").runs[0].env
    configure(tmp_path, '[setting.cuda]\ntype = "bool"\ndefault = false\nhelp = "Mine"')
    assert plan_of(tmp_path, "tensorflow-cpu").runs[0].env == before


def test_a_programs_arguments_may_repeat(tmp_path):
    arguments = ["-X", "a", "-X", "b"]
    layer = {"debian": {"dh": {"dh_strip": arguments}}}
    plan = with_layers(tmp_path, layer, output="tensorflow-s390x", at=None)
    assert list(plan.table(debian.OutputKeys).dh["dh_strip"][-4:]) == arguments


@pytest.mark.parametrize(
    ("output", "entry"),
    [
        ("tensorflow-s390x", "libfoo (>= 1.2)"),
        ("tensorflow-s390x", "libfoo:any"),
        ("tensorflow-s390x", "libfoo [s390x]"),
        ("tensorflow-cpu", "libfoo>=1.2"),
    ],
)
def test_a_relation_is_removed_by_its_name(tmp_path, output, entry):
    layers = [{"depends": [entry, "libfoo2"]}, {"remove": {"depends": ["libfoo"]}}]
    plan = with_layers(tmp_path, *layers, output=output, at=None)
    names = {relation.name for package in plan.packages for relation in package.depends}
    assert names & {"libfoo", "libfoo2"} == {"libfoo2"}


@pytest.mark.parametrize(
    "layer",
    [
        {
            "remove": {"steps": {"configure": [CONFIGURE]}},
            "steps": {"configure": ["mine.sh", CONFIGURE]},
        },
        {"steps": {"configure": [{"file": "mine.sh", "before": CONFIGURE}]}},
    ],
)
def test_a_step_can_run_before_a_bundled_one(tmp_path, layer):
    (tmp_path / "mine.sh").write_text("true\n")
    bundled = [step.file for step in configuring(with_layers(tmp_path))]
    plan = with_layers(tmp_path, layer)
    files = [step.file for step in configuring(plan)]
    mine = files.index("mine.sh")
    assert (files[mine + 1], configuring(plan)[mine].path) == (CONFIGURE, tmp_path / "mine.sh")
    assert (sorted(files), plan.warnings) == (sorted([*bundled, "mine.sh"]), ())
    assert ("mine.sh" in plan.keep, CONFIGURE in plan.keep) == (True, False)


def test_a_step_cannot_run_before_one_that_is_not_there(tmp_path):
    layer = {"steps": {"configure": [{"file": "mine.sh", "before": "steps/confgure.sh"}]}}
    with pytest.raises(PkggenError, match=r"line 2, steps\.configure, before") as caught:
        with_layers(tmp_path, layer)
    assert caught.value.fix == f'did you mean "{CONFIGURE}"?'


def test_a_step_gives_way_to_its_targets_own(tmp_path):
    (tmp_path / "mine.sh").write_text("echo any\n")
    (tmp_path / "mine.arch.sh").write_text("echo arch\n")

    def mine(output):
        plan = with_layers(tmp_path, {"steps": {"build": ["mine.sh"]}}, output=output, at=None)
        [(function, text)] = {(s.function, s.text) for s in plan.steps if s.file == "mine.sh"}
        return function, text, [name for name in plan.keep if name.startswith("mine")]

    assert mine("tensorflow-cpu") == ("_mine", "echo arch\n", ["mine.arch.sh"])
    assert mine("tensorflow-s390x") == ("_mine", "echo any\n", ["mine.sh"])


def test_a_users_step_wins_over_the_bundled_one_for_a_target(tmp_path):
    def staging():
        [path] = {s.path for s in with_layers(tmp_path).steps if s.file == name}
        return path

    name = "steps/stage-libraries.sh"
    assert staging().name == "stage-libraries.arch.sh"
    (tmp_path / "steps").mkdir()
    (tmp_path / name).write_text("true\n")
    assert staging() == tmp_path / name


def test_values_that_differ_between_splits_of_one_run_name_both_layers(tmp_path):
    layers = [{"when": "lib", "env": {"X": "1"}}, {"when": "python", "env": {"X": "2"}}]
    plan = with_layers(tmp_path, *layers)
    [warning] = plan.warnings
    assert warning.startswith("pkggen.toml, line 5 and pkggen.toml, line 11: they differ in env.X")
    assert {run.env["X"] for run in plan.runs} == {"2"}


def test_a_narrower_layer_that_overrides_a_wider_one_is_no_warning(tmp_path):
    layers = [{"env": {"X": "1"}}, {"when": "opt", "env": {"X": "2"}}]
    plan = with_layers(tmp_path, *layers)
    assert ([run.env["X"] for run in plan.runs], plan.warnings) == (["1", "2"], ())


def test_an_option_for_one_variant_is_said_to_hold_for_all(tmp_path):
    [warning] = with_layers(tmp_path, {"when": "opt", "options": ["!strip"]}).warnings
    assert warning == (
        "pkggen.toml, line 3: cpu and opt-cpu differ in options, "
        "which the whole output shares; it holds for all of them"
    )


def test_variants_cannot_build_different_trees(tmp_path):
    layer = {"when": "opt", "source": {"url": "https://example.org/{version}.tar.gz"}}
    with pytest.raises(PkggenError, match=r"bundled .* and pkggen.toml, line 4: .* in source"):
        with_layers(tmp_path, layer)
