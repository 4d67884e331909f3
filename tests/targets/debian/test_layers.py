"""What layers, variants and steps come to when make and bash run the rendered debian/."""

import hashlib
import os
import tarfile

import pytest

from tests.support.cli import pkggen
from tests.support.debian import MAINTAINER, calls, run, stanzas, stub
from tests.support.stacks import commit, write
from tests.support.tools import need
from tests.support.workspace import origin_of

START = f"""\
name = "thing"
{MAINTAINER}
output.thing = {{ target = "debian", version = "1" }}
"""
BASE = """
[[layer]]
description = "a thing"
source.file = "thing.tar.gz"
"""
# The Python of a venv is then a copy of the stub, with a record of its own.
FAKE_VENV = """\
[[ $2 != venv ]] || install -D "$0" "$3/bin/python"
[[ $2 != pip ]] || echo "$SEEN" >"$0.seen"
echo 3.11"""


def render(folder, layers, *, top="", variants=(), files=None):
    """Lay the output out, and return the tree. `layers` starts within the first layer."""
    need("dpkg-source", "make")
    (folder / "upstream").mkdir()
    (folder / "upstream/file").write_text("upstream")
    with tarfile.open(folder / "thing.tar.gz", "w:gz") as archive:
        archive.add(folder / "upstream", "upstream")
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if variants:
        top += f"axis.kind.values = {list(variants)}\n"
        layers = 'package = "thing-{variant}"\n' + layers
    (folder / "pkggen.toml").write_text(START + top + BASE + layers)
    pkggen(folder, "render", "thing")
    mirror = {"PKGGEN_MIRROR": f"https://example.org/={folder.as_uri()}/", "PKGGEN_OFFLINE": "0"}
    run(folder / "out/thing/debian/lay-out", env=os.environ | mirror)
    return folder / "out/thing/thing-1"


def make(tree, *helpers, **env):
    """Return what these overrides of debian/rules print."""
    env["PATH"] = f"{tree / 'bin'}:/usr/bin:/bin"
    targets = [f"override_{helper}" for helper in helpers]
    return run("dpkg-architecture", "-c", "debian/rules", "-s", *targets, cwd=tree, env=env)


def build(tree, **env):
    return make(tree, "dh_auto_build", "dh_auto_install", **env)


@pytest.mark.parametrize("kind", ["file", "download", "archive"])
def test_variants_get_their_own_source_of_one_name(tmp_path, kind):
    layers, lock = 'steps.build = ["show.sh"]\nsteps.install = ["keep.sh"]\n', "format = 1\n"
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        path = tmp_path / name / "data"
        path.write_text(f"{name}\n")
        if kind == "file":
            place = f'file = "{path.rename(tmp_path / f"{name}.txt").name}"'
        else:
            if kind == "archive":
                run("tar", "-czf", f"{name}/data.tar.gz", f"{name}/data", cwd=tmp_path)
                path = path.with_name("data.tar.gz")
            url = f"https://example.org/{name}/{path.name}"
            lock += f'pin."{url}".sha256 = "{hashlib.sha256(path.read_bytes()).hexdigest()}"\n'
            place = f'url = "{url}"'
        layers += f'[[layer]]\nwhen = "{name}"\nsources = [{{ name = "data", {place} }}]\n'
    if kind == "archive":
        need("bsdtar")
    show = 'find "$SOURCE_DATA" -type f -exec cat {} +'
    files = {"show.sh": show, "keep.sh": f'{show} >"$DESTDIR/data"', "pkggen.lock": lock}
    tree = render(tmp_path, layers, variants=["one", "two"], files=files)
    assert build(tree) == "one\ntwo\n"
    for name in ("one", "two"):
        assert (tree / f"debian/thing-{name}/data").read_text() == f"{name}\n"


def test_prepare_steps_see_env_and_the_edited_tree(tmp_path):
    layers = (
        'env.GREETING = "hello"\nsteps.prepare = ["show.sh"]\n'
        'edits = [{ file = "file", find = "upstream", replace = "edited" }]\n'
    )
    tree = render(tmp_path, layers, files={"show.sh": "printenv GREETING; cat file"})
    assert build(tree) == "hello\nedited"


def test_an_unpack_step_comes_before_the_patches(tmp_path):
    layers = (
        'steps.prepare = ["show.sh"]\nsteps.unpack = ["fresh.sh"]\n'
        'patches = [{ file = "fix.patch" }]\n'
    )
    files = {
        "fresh.sh": 'echo "$(<file)"; echo unpacked >file',
        "fix.patch": "--- a/file\n+++ b/file\n@@ -1 +1 @@\n-unpacked\n+patched\n",
        "show.sh": "cat file",
    }
    tree = render(tmp_path, layers, files=files)
    assert build(tree).splitlines() == ["upstream", "patching file file", "patched"]
    assert (tree / "file").read_text() == "upstream"


@pytest.mark.parametrize(("options", "said"), [("", "built\nhello\n"), ("nocheck", "built\n")])
def test_a_check_step_follows_the_build_unless_nocheck(tmp_path, options, said):
    layers = 'env.GREETING = "hello"\nsteps.check = ["try.sh"]\nsteps.build = ["make.sh"]\n'
    tree = render(tmp_path, layers, files={"make.sh": "echo built", "try.sh": "printenv GREETING"})
    assert build(tree, DEB_BUILD_OPTIONS=options) == said


def test_variables_that_are_read_without_a_dollar_are_set(tmp_path):
    files = {
        "count.sh": 'echo "$((JOBS + 1)) $((VERSION + 1)) ${#PREFIX}"',
        "names.sh": 'for name in LICENSEDIR SOURCE_DATA; do basename "${!name}"; done',
        "data.txt": "",
    }
    layers = (
        'steps.build = ["count.sh"]\nsteps.install = ["names.sh"]\n'
        'sources = [{ name = "data", file = "data.txt" }]\n'
    )
    tree = render(tmp_path, layers, files=files)
    assert build(tree, DEB_BUILD_OPTIONS="parallel=3") == "4 2 4\nthing\ndata.txt\n"


def test_variables_of_steps_reach_no_build_system(tmp_path):
    step = 'echo "$PREFIX $VERSION"; printenv PREFIX VERSION DESTDIR JOBS || true'
    tree = render(tmp_path, 'steps.build = ["show.sh"]\n', files={"show.sh": step})
    assert build(tree, PREFIX="/a", VERSION="9", DESTDIR="/b", JOBS="9") == "/usr 1\n"


def test_debhelper_arguments_may_repeat(tmp_path):
    layers = 'debian.dh.dh_strip = ["-X", "a", "-X", "b"]\n'
    tree = render(tmp_path, layers + '[[layer]]\ndebian.dh.dh_strip = ["-X", "c"]\n')
    dh_strip = stub(tree / "bin", "dh_strip")
    make(tree, "dh_strip")
    assert calls(dh_strip) == [["-X", "a", "-X", "b", "-X", "c"]]


@pytest.mark.parametrize("relation", ["libfoo (>= 1.2)", "libfoo>=1.2", "libfoo:any [amd64]"])
def test_a_relation_is_removed_by_its_name(tmp_path, relation):
    layers = f'depends = ["{relation}", "libfoo2 (>= 2)"]\n[[layer]]\nremove.depends = ["libfoo"]\n'
    _, binary = stanzas(render(tmp_path, layers) / "debian/control")
    assert [line for line in binary["Depends"].split("\n") if "foo" in line] == ["libfoo2 (>= 2),"]


@pytest.mark.parametrize("relation", ["a1 (< 2)", "a1: why", "a1: ", "a1|b1", "a1:amd64", "a1>="])
def test_a_relation_that_would_lose_its_meaning_is_refused(tmp_path, relation):
    (tmp_path / "thing.tar.gz").touch()
    (tmp_path / "pkggen.toml").write_text(f'{START}{BASE}depends = ["{relation}"]\n')
    error = pkggen(tmp_path, "render", "thing", status=1).stderr
    assert f'{origin_of(tmp_path, "depends =")}: depends has "{relation}"' in error


def test_variants_that_differ_in_punctuation_are_built_and_tested_apart(tmp_path):
    layers = (
        'env.KIND = "{variant}"\nsteps.build = ["mark.sh"]\nsteps.install = ["keep.sh"]\n'
        'verify.programs = [{ file = "say.py" }]\n'
    )
    files = {
        "mark.sh": 'echo "$KIND" >>mark; cp mark "$STAGE"',
        "keep.sh": 'cp mark "$DESTDIR"',
        "say.py": "",
    }
    tree = render(tmp_path, layers, variants=["a.b", "a-b"], files=files)
    build(tree)
    for name in ("a.b", "a-b"):
        assert (tree / f"debian/thing-{name}/mark").read_text() == f"{name}\n"
    tests = stanzas(tree / "debian/tests/control")
    assert [test["Depends"].split(",")[0] for test in tests] == ["thing-a.b", "thing-a-b"]


def test_a_run_is_built_apart_from_a_variant_of_its_name(tmp_path):
    layers = (
        'env.KIND = "{variant}"\nsteps.build = ["mark.sh"]\n'
        '[[layer]]\nwhen = "a"\nseparate_runs = true\n'
    )
    files = {"mark.sh": 'echo "$KIND" >>mark; cat mark'}
    tree = render(tmp_path, layers, top='runs = ["b", "c"]\n', variants=["a", "a-b"], files=files)
    assert build(tree) == "a\na\na-b\n"


OWN_VARIABLES = ["VERSION", "JOBS", "PYTHON", "PREFIX", "LIBDIR", "TOOLS", "CC", "CC_FOR_BUILD"]
SHOW_OWN = {"show.sh": f"printenv {' '.join(OWN_VARIABLES)}"}


def test_env_holds_over_the_variables_of_the_script(tmp_path):
    layers = "".join(f'env.{name} = "my-{name}"\n' for name in OWN_VARIABLES)
    tree = render(tmp_path, layers + 'steps.build = ["show.sh"]\n', files=SHOW_OWN)
    assert build(tree, CC="theirs").split() == [f"my-{name}" for name in OWN_VARIABLES]


def test_a_tunable_variable_is_the_builders_or_else_the_recipes(tmp_path):
    layers = "".join(f'env.{name} = "mine"\ntunable.{name} = "help"\n' for name in OWN_VARIABLES)
    tree = render(tmp_path, layers + 'steps.build = ["show.sh"]\n', files=SHOW_OWN)
    assert build(tree).split() == ["mine"] * len(OWN_VARIABLES)
    theirs = dict.fromkeys(OWN_VARIABLES, "theirs")
    assert build(tree, **theirs).split() == ["theirs"] * len(OWN_VARIABLES)


def test_pip_installs_into_the_venv_whatever_env_says(tmp_path):
    layers = 'debian.pip = ["wheel"]\nenv.PYTHON = "false"\nenv.SEEN = "by pip"\n'
    tree = render(tmp_path, layers)
    build(tree, PYTHON=str(stub(tree / "bin", "python", FAKE_VENV)))
    assert calls(tree / "debian/work/venv/bin/python")[-1][-1] == "wheel"
    assert (tree / "debian/work/venv/bin/python.seen").read_text() == "by pip\n"


def test_an_autopkgtest_has_the_requirements_and_env_of_its_own_variant(tmp_path):
    layers = (
        'verify.programs = [{ file = "say.py" }]\n'
        'env.SEEN = "{variant}"\ndebian.test_pip = ["for-{variant}"]\n'
    )
    tree = render(tmp_path, layers, variants=["one", "two"], files={"say.py": ""})
    python = stub(tree / "bin", "python", FAKE_VENV.replace('"$3/', '"$4/'))
    env = {**os.environ, "PYTHON": str(python), "AUTOPKGTEST_TMP": str(tmp_path)}
    run("debian/tests/two-say-py", cwd=tree, env=env)
    assert calls(tmp_path / "venv/bin/python")[0][-1] == "for-two"
    assert (tmp_path / "venv/bin/python.seen").read_text() == "two\n"


def test_bazel_tests_take_the_flags_of_a_run_that_has_no_targets(tmp_path):
    layers = 'bazel.configs = ["opt"]\nbazel.flags = ["-k"]\ndebian.bazel_tests = ["//:a"]\n'
    tree = render(tmp_path, layers)
    bazel = stub(tree / "bin", "bazel")
    build(tree)
    assert calls(bazel)[0] == ["test", "--config=opt", "-k", "--", "//:a"]


def test_copyright_names_the_license_of_every_package(tmp_path):
    layers = 'license = "MIT OR Zlib"\n[[layer]]\nwhen = "two"\nlicense = "Apache-2.0"\n'
    _, files = stanzas(render(tmp_path, layers, variants=["one", "two"]) / "debian/copyright")
    assert files["License"].startswith("MIT or Zlib, and Apache-2.0\n")
    assert "common-licenses/Apache-2.0" in files["License"]


def test_a_workspace_may_replace_each_template(tmp_path):
    (tmp_path / "templates/debian").mkdir(parents=True)
    names = ["rules", "steps", "lay-out", "watch", "README.source", "test"]
    for name in names:
        (tmp_path / f"templates/debian/{name}.j2").write_text(f"# My own {name}\n")
    (tmp_path / "thing.tar.gz").touch()
    (tmp_path / "say.py").touch()
    (tmp_path / "pkggen.toml").write_text(
        f'{START}upstream.git = "https://example.org/thing"\n'
        f'{BASE}verify.programs = [{{ file = "say.py" }}]\n'
    )
    pkggen(tmp_path, "render", "thing")
    for name in names:
        path = tmp_path / "out/thing/debian" / ("tests/say-py" if name == "test" else name)
        assert path.read_text().startswith(f"# My own {name}\n")


def test_sources_by_commit(tmp_path):
    write(tmp_path / "own.git/.gitattributes", "file export-ignore\n")
    write(tmp_path / "own.git/file", "early")
    wanted = commit(tmp_path / "own.git", "early")
    write(tmp_path / "own.git/file", "late")
    commit(tmp_path / "own.git", "late")
    place = f'git = "https://example.org/own.git", commit = "{wanted}"'
    layers = f'[[layer]]\nsource = {{ {place} }}\nsources = [{{ name = "more", {place} }}]\n'
    layers += 'steps.build = ["show.sh"]\n'
    tree = render(tmp_path, layers, files={"show.sh": 'cat file "$SOURCE_MORE/file"'})
    assert run("debian/steps", "build", cwd=tree) == "earlyearly"
