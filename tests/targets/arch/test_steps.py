"""What a recipe's steps can count on in a PKGBUILD, under real makepkg."""

import pytest

from pkggen.targets.output import render
from tests.support.arch import assert_accepted, makepkg
from tests.support.cli import pkggen
from tests.support.tools import run_makepkg
from tests.support.workspace import plan_of, read_srcinfo, small_recipe, tarball

TWO = {"axis": {"speed": {"values": ["fast", "slow"]}}}
NAMED = {"package": "small-{variant}"}


def built(folder, steps, *layers, files=None, **top):
    """Built as an AUR helper does: prepare() in one makepkg, and the rest in another."""
    for name, text in steps.items():
        (folder / name).write_text(text)
    small_recipe(folder, files or {"file": "old\n"}, *layers, **top)
    pkggen(folder, "render", "small")
    out = folder / "out/small"
    assert_accepted(out, severity="error")
    makepkg(out, "--nodeps", "--nobuild")
    makepkg(out, "--nodeps", "--noextract")
    return out


def by_tree(out, name):
    return {path.parent.name: path.read_text() for path in out.glob(f"src/small-*/{name}")}


def test_variants_have_their_own_sources_of_one_name(tmp_path):
    layers = [{**NAMED, "steps": {"build": ["copy.sh"]}}]
    for speed in ("fast", "slow"):
        (tmp_path / f"{speed}.tar.gz").write_bytes(tarball({"which": speed}))
        layers += [{"when": speed, "sources": [{"name": "data", "file": f"{speed}.tar.gz"}]}]
    out = built(tmp_path, {"copy.sh": 'cp "$SOURCE_DATA/which" .\n'}, *layers, **TWO)
    assert by_tree(out, "which") == {"small-fast": "fast", "small-slow": "slow"}


def test_a_prepare_step_sees_the_environment_that_the_build_will(tmp_path):
    steps = {name + ".sh": f'echo "$BOTH ${{OWN:-unset}}" >{name}\n' for name in ("early", "late")}
    phases = {"prepare": ["early.sh"], "build": ["late.sh"]}
    layer = {**NAMED, "env": {"BOTH": "both"}, "steps": phases}
    out = built(tmp_path, steps, layer, {"when": "fast", "env": {"OWN": "own"}}, **TWO)
    expected = {"small-fast": "both own\n", "small-slow": "both unset\n"}
    assert by_tree(out, "early") == by_tree(out, "late") == expected


def test_an_unpack_step_comes_before_the_patches_and_a_prepare_step_after(tmp_path):
    steps = {
        "fix.patch": "--- a/file\n+++ b/file\n@@ -1 +1 @@\n-unpacked\n+patched\n",
        "fresh.sh": "cat file >>seen\necho unpacked >file\n",
        "ready.sh": "cat file >>seen\n",
    }
    layer = {
        "steps": {"prepare": ["ready.sh"], "unpack": ["fresh.sh"]},
        "patches": [{"file": "fix.patch"}],
        "edits": [{"file": "file", "find": "patched", "replace": "edited"}],
    }
    assert by_tree(built(tmp_path, steps, layer), "seen") == {"small-build": "old\nedited\n"}


def test_a_check_step_follows_the_build_in_each_tree_with_its_environment(tmp_path):
    steps = {
        "make.sh": 'echo tree >made\necho stage >"$STAGE/made"\n',
        "try.sh": 'echo "$(<made) $(<"$STAGE/made") $BOTH ${OWN:-unset}" >>tried\n',
    }
    phases = {"check": ["try.sh"], "build": ["make.sh"]}
    layer = {**NAMED, "env": {"BOTH": "both"}, "steps": phases}
    out = built(tmp_path, steps, layer, {"when": "fast", "env": {"OWN": "own"}}, **TWO)
    assert by_tree(out, "tried") == {
        "small-fast": "tree stage both own\n",
        "small-slow": "tree stage both unset\n",
    }


def test_a_variant_with_no_check_step_runs_none(tmp_path):
    fast = {"when": "fast", "steps": {"check": ["try.sh"]}}
    out = built(tmp_path, {"try.sh": "echo yes >tried\n"}, NAMED, fast, **TWO)
    assert by_tree(out, "tried") == {"small-fast": "yes\n"}


def test_a_failed_check_step_stops_makepkg_and_nocheck_skips_it(tmp_path):
    (tmp_path / "try.sh").write_text("false\ntrue\n")
    small_recipe(tmp_path, {"file": ""}, {"steps": {"check": ["try.sh"]}})
    pkggen(tmp_path, "render", "small")
    out = tmp_path / "out/small"
    assert "A failure occurred in check()" in run_makepkg(out, "--nodeps").stderr
    assert not list(out.glob("*.pkg.tar*"))
    makepkg(out, "--nodeps", "--nocheck")
    assert len(list(out.glob("*.pkg.tar*"))) == 1


def test_a_variable_is_set_though_a_step_reads_it_with_no_dollar(tmp_path):
    steps = {"jobs.sh": "echo $((JOBS - $(nproc) + 1)) >jobs\n"}
    out = built(tmp_path, steps, {"steps": {"build": ["jobs.sh"]}})
    assert by_tree(out, "jobs") == {"small-build": "1\n"}


def test_env_holds_against_a_variable_of_the_same_name(tmp_path):
    steps = {"say.sh": 'echo "$VERSION $PREFIX" >said\n'}
    layer = {**NAMED, "env": {"VERSION": "mine"}, "steps": {"build": ["say.sh"]}}
    out = built(tmp_path, steps, layer, {"when": "fast", "env": {"PREFIX": "/opt"}}, **TWO)
    assert by_tree(out, "said") == {"small-fast": "mine /opt\n", "small-slow": "mine /usr\n"}


def test_variants_whose_names_differ_only_in_a_dot_stay_apart(tmp_path):
    layer = {**NAMED, "env": {"WHICH": "{variant}"}, "steps": {"build": ["say.sh"]}}
    axis = {"name": {"values": ["a.b", "a-b"]}}
    out = built(tmp_path, {"say.sh": 'echo "$WHICH" >said\n'}, layer, axis=axis)
    assert by_tree(out, "said") == {"small-a.b": "a.b\n", "small-a-b": "a-b\n"}
    pkgbuild = out / "PKGBUILD"
    pkgbuild.write_text(pkgbuild.read_text().replace("_build_a_b=1", "_build_a_b=0"))
    assert makepkg(out, "--printsrcinfo").stdout.count("pkgname = ") == 1


def test_each_tree_gets_its_own_where_variants_and_runs_cross(tmp_path):
    layers = [
        {**NAMED, "steps": {"build": ["say.sh"]}},
        {"when": "fast|slow", "separate_runs": True},
        {"when": "fast first", "env": {"A": "a"}},
        {"when": "slow second", "env": {"A": "a"}},
        {"when": "plain", "env": {"A": "p"}},
        {"when": "second !plain", "env": {"B": "b"}},
    ]
    top = {"axis": {"speed": {"values": ["fast", "slow", "plain"]}}, "runs": ["first", "second"]}
    out = built(tmp_path, {"say.sh": 'printf %s "$A$B" >said\n'}, *layers, **top)
    assert by_tree(out, "said") == {
        "small-fast-first": "a",
        "small-fast-second": "b",
        "small-slow-first": "",
        "small-slow-second": "ab",
        "small-plain": "p",
    }


def test_a_step_may_have_the_name_of_a_function_of_the_pkgbuild(tmp_path):
    steps = {"build-tree.sh": "echo mine >said\n"}
    out = built(tmp_path, steps, {"steps": {"build": ["build-tree.sh"]}})
    assert by_tree(out, "said") == {"small-build": "mine\n"}


def test_a_configure_step_may_return_and_its_exports_stay(tmp_path):
    steps = {
        "early.sh": "export KEPT=kept\nreturn 0\nexport KEPT=lost\n",
        "say.sh": "echo $KEPT >said",
    }
    out = built(tmp_path, steps, {"steps": {"configure": ["early.sh"], "build": ["say.sh"]}})
    assert by_tree(out, "said") == {"small-build": "kept\n"}


@pytest.mark.parametrize(
    ("step", "is_refused"),
    [
        ("./configure\nexit 0\n", True),
        ("./configure\nexit\n", True),
        ("./configure; exit $?\n", True),
        ("[[ -e done ]] && exit 0\n", True),
        ("case $1 in\n  a) exit 0 ;;\nesac\n", True),
        ("exec ./configure\n", True),
        ("./configure || exit\n", False),
        ("./configure || exit 1\n", False),
        ("(cd sub && exit 0)\n", False),
        ("echo 'exit 0' exit # exit 0\n", False),
        ("cat >stub <<'END'\nexit 0\nEND\n", False),
        ("exec 2>&1\nexec >log\n", False),
    ],
)
def test_a_configure_step_that_would_skip_the_compile_is_refused(tmp_path, step, is_refused):
    (tmp_path / "mine.sh").write_text(step)
    (tmp_path / "make.sh").write_text("make\n")
    small_recipe(tmp_path, {}, {"steps": {"configure": ["mine.sh"], "build": ["make.sh"]}})
    done = pkggen(tmp_path, "render", "small", status=int(is_refused))
    assert ("mine.sh, line" in done.stderr and "`return`" in done.stderr) == is_refused


def test_an_edit_keeps_all_of_a_file_that_has_nuls(tmp_path):
    edits = [
        {"file": "file", "find": "old", "replace": "new"},
        {"file": "file", "pattern": "t.il", "replace": "end"},
    ]
    out = built(tmp_path, {}, {"edits": edits}, files={"file": "\0head\0\0old\n\0old tail\0"})
    assert by_tree(out, "file") == {"small-build": "\0head\0\0new\n\0new end\0"}


def test_one_variant_alone_has_the_metadata_that_is_published(tmp_path):
    slow = {"when": "slow", "options": ["!strip"], "provides": ["small-fast"], "epoch": 1}
    small_recipe(tmp_path, {}, NAMED, slow, **TWO)
    whole = plan_of(tmp_path, "small", None)
    published = read_srcinfo(render(whole)[".SRCINFO"].content.decode())
    assert published["small-slow"]["provides"] == ["small-fast=1:1.0"]
    for name in ("fast", "slow"):
        for plan in (whole.only([name]), plan_of(tmp_path, "small", None, variants=[name])):
            alone = read_srcinfo(render(plan)[".SRCINFO"].content.decode())
            assert alone[f"small-{name}"] == published[f"small-{name}"]
