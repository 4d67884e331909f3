"""What any build.sh does, shown on recipes that compile nothing."""

import os
import re
import shutil
import subprocess
import tarfile

import pytest

from pkggen import bundled
from tests.support.cli import pkggen
from tests.support.stacks import Machine, commit, empty_wheel, in_venv, write
from tests.support.tools import need

# The output's own recipe comes last, and "second" is written before what it needs.
TOP = """
name = "top"
after = ["second"]
output.demo = { target = "script", version = "1" }

[[layer]]
source = { url = "https://example.org/top-{version}.tar.gz" }
components = [{ recipe = "second", version = "2" }, { recipe = "first", version = "3" }]
patches = [{ file = "my fix.patch" }]
edits = [{ file = "text", find = "two", replace = "2" }]
steps.build = ["build.sh"]
"""
FIRST = """
name = "first"

[[layer]]
source = { git = "https://example.org/first.git", tag = "v{version}" }
env.ONLY_FIRST = "1"
steps.build = ["first.sh"]
"""
SECOND = """
name = "second"
after = ["first"]

[[layer]]
source = { file = "second.txt", kind = "file" }
steps.build = ["second.sh"]
"""
PATCH = "--- a/text\n+++ b/text\n@@ -1 +1 @@\n-one\n+one two\n"


class Demo(Machine):
    def __post_init__(self):
        super().__post_init__()
        variants = self.workspace / "variants"
        for name, text in {"top": TOP, "first": FIRST, "second": SECOND}.items():
            write(variants / name / "recipe.toml", text)
        write(variants / "top/my fix.patch", PATCH)
        write(variants / "second/second.txt", "local")
        self.step("top/build.sh", 'echo "top $(cat text) ${ONLY_FIRST:-}" >>"$CALLS"')
        self.step("first/first.sh", 'echo "first $(git describe --tags)" >>"$CALLS"')
        self.step("second/second.sh", 'echo "second $(cat second.txt)" >>"$CALLS"')
        self.host = self.upstream / "example.org"
        self.archive("one\n")
        write(self.host / "first.git/file", "")
        self.commit = commit(self.host / "first.git", "v3")
        self.pin("1", "demo")
        self.work = self.workspace / "build-demo"

    def step(self, name, text):
        write(self.workspace / "variants" / name, text + "\n")

    def archive(self, text):
        write(self.top / "top-1/text", text)
        self.host.mkdir(exist_ok=True)
        with tarfile.open(self.host / "top-1.tar.gz", "w:gz") as tar:
            tar.add(self.top / "top-1", "top-1")

    def add(self, text, recipe="top", status=0):
        with (self.workspace / "variants" / recipe / "recipe.toml").open("a") as file:
            file.write(f"\n[[layer]]\n{text}\n")
        return self.pkggen("render", "demo", status=status)

    def built(self, *args, **options):
        """What ran this time."""
        self.calls.write_text("")
        self.last = self.run("demo", *args, **options)
        return self.calls.read_text().splitlines()


@pytest.fixture
def demo(tmp_path):
    need("git", "curl", "patch")
    return Demo(tmp_path)


def test_recipes_are_built_in_order_once_and_again_when_they_change(demo):
    assert demo.built() == ["first v3", "second local", "top one 2 "]
    assert demo.built() == []
    demo.add('env.NEW = "1"', "second")
    assert demo.built() == ["second local", "top one 2 "]
    shutil.rmtree(demo.workspace / "wheels")
    assert len(demo.built()) == 3


def test_a_failure_stops_at_once_and_the_next_run_goes_on(demo):
    demo.step(
        "second/second.sh", 'echo "it broke"\ntest -e "$HOME/mended"\necho went on >>"$CALLS"'
    )
    demo.pkggen("render", "demo")
    for options in ([], ["--verbose"]):
        assert "went on" not in demo.built(*options, status=1)
        assert "it broke\n==> ERROR: second failed" in demo.last.stderr
    assert (demo.work / "logs/second.log").read_text() == "it broke\n"
    write(demo.home / "mended", "")
    assert demo.built() == ["went on", "top one 2 "]


def test_an_edit_that_matches_nothing_fails(demo):
    demo.add('edits = [{ file = "text", find = "absent", replace = "" }]')
    assert "text does not contain: absent" in demo.run("demo", status=1).stderr


def test_each_kind_of_source_is_verified_before_any_build(demo):
    local = demo.workspace / "out/demo/second.txt"
    write(local, "changed")
    assert demo.built(status=1) == []
    assert "second.txt does not match its pin" in demo.last.stderr
    write(local, "local")

    moved = commit(demo.host / "first.git", "v3")
    shutil.rmtree(demo.work)
    assert demo.built(status=1) == []
    assert f"expected {demo.commit}\n  found    {moved}" in demo.last.stderr

    demo.archive("other\n")
    shutil.rmtree(demo.work)
    assert demo.built(status=1) == []
    assert "https://example.org/top-1.tar.gz does not match its pin" in demo.last.stderr


def test_downloads_are_used_again_only_if_they_are_good(demo):
    demo.pkggen("fetch", "demo", "-o", demo.top / "my downloads")
    options = ["--downloads", demo.top / "my downloads"]
    offline = {"PKGGEN_OFFLINE": "1"}
    assert len(demo.built(*options, env=offline)) == 3
    write(demo.top / "my downloads/top-1.tar.gz", "damaged")
    assert "has no good copy" in demo.run("demo", *options, status=1, env=offline).stderr
    mirrors = f"https://=file:///nowhere/ https://example.org/={demo.host.as_uri()}/ h=file:///"
    demo.run("demo", *options, env={"PKGGEN_MIRROR": mirrors})


def test_a_tag_with_no_pin_builds_with_a_warning(demo):
    commit(demo.host / "first.git", "v4")
    assert "is not pinned" in demo.add('components = [{ recipe = "first", version = "4" }]').stderr
    assert "first v4" in demo.built()
    assert "warning: the tag v4 of https://example.org/first.git" in demo.last.stderr


def test_a_wheel_pattern_must_match_exactly_one_file(demo):
    demo.step("top/build.sh", 'cp -R "$HOME/made" "$STAGE/wheel"')
    demo.add('script.wheel = "top-*.whl"')
    empty_wheel(demo.home / "made", "other", "1")
    assert "no wheel matches" in demo.run("demo", status=1).stderr
    one, two = (empty_wheel(demo.home / "made", "top", version) for version in "12")
    assert "2 wheels match" in demo.run("demo", status=1).stderr
    two.unlink()
    assert demo.run("demo").stdout == f"{demo.workspace}/wheels/{one.name}\n"

    one.rename(one.with_name("gone"))
    empty_wheel(demo.home / "made", "top", "2")
    demo.add('script.imports = ["absent"]\nenv.NEW = "1"')
    assert "No module named 'absent'" in demo.run("demo", status=1).stderr
    assert [path.name for path in demo.workspace.glob("wheels/*.whl")] == [two.name]


def test_steps_get_a_private_venv_and_plain_paths(demo):
    demo.step(
        "top/build.sh",
        'printf "%s\\n" "$PWD" "$PREFIX" "$TMPDIR" "$TEST_TMPDIR" "$(type -P python)" >>"$CALLS"\n'
        'if env | grep -E "^(PREFIX|VERSION|PYTHONPATH)="; then return 1; fi',
    )
    demo.pkggen("render", "demo")
    spaced = {name: str(demo.top / "a b") for name in ("HOME", "TMPDIR", "VIRTUAL_ENV")}
    inherited = {"PREFIX": "/p", "VERSION": "9", "PYTHONPATH": "/p"}
    cache = {"XDG_CACHE_HOME": str(demo.top / "cache")}
    paths = demo.built(env=spaced | inherited | cache)[2:]
    assert len(paths) == 5
    assert all(re.fullmatch(rf"{demo.top}/cache/pkggen-script-\S+", path) for path in paths)
    assert paths[-1].endswith("/venv/bin/python")


def test_folders_that_are_not_its_own_are_left_alone(demo):
    precious = write(demo.top / "mine/top/precious", "")
    failed = demo.run("demo", "--work", demo.top / "mine", status=1).stderr
    assert "holds files that this script did not make" in failed
    assert precious.exists()

    demo.run("demo")
    precious = write(demo.work / "first/precious", "")
    demo.add('source = { checkout = "build-demo/first" }\nscript.in_place = true', "first")
    assert demo.built(status=1) == []
    assert "is in the work folder" in demo.last.stderr
    assert precious.exists()


def test_one_run_at_a_time(demo):
    demo.run("demo")
    (demo.work / ".lock").symlink_to(str(os.getpid()))
    assert f"process {os.getpid()} is building" in demo.run("demo", status=1).stderr
    (demo.work / ".lock").unlink()
    with subprocess.Popen(["true"]) as ended:
        (demo.work / ".lock").symlink_to(str(ended.pid))
    demo.run("demo")


def test_a_killed_run_keeps_its_lock_while_a_recipe_goes_on(demo):
    demo.step("first/first.sh", 'kill $$\nsleep 0.3\nls -A "$_work" >>"$CALLS"')
    demo.pkggen("render", "demo")
    ran = demo.built(status=143)
    assert ".lock" in ran
    assert "second local" not in ran
    assert not (demo.work / ".lock").is_symlink()


def test_usage(demo):
    assert "--downloads DIR" in demo.run("demo", "--help").stdout
    for wrong in (["--wrok", "x"], ["--work"], ["--jobs=0"], ["--jobs", "many"], ["word"]):
        assert demo.run("demo", *wrong, status=2).stderr.startswith("error: ")
    assert "absent is not installed" in demo.run("demo", "--python=absent", status=1).stderr
    assert not demo.work.exists()


@pytest.mark.parametrize(("release", "target"), [("10.15.7", "10.15"), ("15.1", "15.0")])
def test_the_deployment_target_is_the_running_macos(tmp_path, release, target):
    demo = Demo(tmp_path, mac=True)
    demo.step("top/build.sh", 'printenv MACOSX_DEPLOYMENT_TARGET >>"$CALLS"')
    demo.add('script.brew = ["openjdk@11"]')
    ran = demo.built(env={"MAC_RELEASE": release, "MAC_MACHINE": "x86_64"})
    assert (ran[0], ran[-1]) == ("brew install openjdk@11", target)


def test_separate_runs_have_a_tree_and_an_environment_each(demo):
    recipe = demo.workspace / "variants/first/recipe.toml"
    write(recipe, f'runs = ["a", "b"]\n{FIRST}')
    demo.step("first/first.sh", 'echo "${PWD##*/} $A" >>"$CALLS"')
    demo.add('separate_runs = true\n[[layer]]\nwhen = "a"\nenv.A = "1"', "first")
    assert demo.built()[:2] == ["first-a 1", "first-b "]


def test_a_prepare_step_sees_env_and_flags(demo):
    demo.step("first/early.sh", 'echo "$(printenv ONLY_FIRST) ${FLAGS[*]}" >>"$CALLS"')
    demo.add('steps.prepare = ["early.sh"]\nscript.flags = ["-a", "-b"]', "first")
    assert demo.built()[0] == "1 -a -b"


def test_an_unpack_step_comes_before_the_patches_and_a_check_step_after_the_build(demo):
    demo.step("top/fresh.sh", 'echo "fresh $(cat text)" >>"$CALLS"')
    demo.step("top/try.sh", 'echo "tried $GREETING" >>"$CALLS"')
    demo.add('steps.unpack = ["fresh.sh"]\nsteps.check = ["try.sh"]\nenv.GREETING = "hello"')
    assert demo.built()[2:] == ["fresh one", "top one 2 ", "tried hello"]


def test_a_variable_is_set_where_only_arithmetic_reads_it(demo):
    demo.step("first/first.sh", 'echo $((JOBS + 1)) $((VERSION + 1)) >>"$CALLS"')
    demo.pkggen("render", "demo")
    assert demo.built("--jobs=6")[0] == "7 4"


def test_env_holds_over_pkggens_variables_and_wheels_still_go_to_the_venv(demo):
    empty_wheel(demo.home / "made", "first", "3")
    demo.step("first/first.sh", 'cp -R "$HOME/made" "$STAGE/wheel"')
    demo.add('script.wheel = "first-*.whl"', "first")
    demo.step(
        "top/build.sh",
        'echo "$JOBS $VERSION $PYTHON $PREFIX" >>"$CALLS"\npython -m pip show first >>"$CALLS"',
    )
    env = 'env = { JOBS = "7", VERSION = "own", PYTHON = "false", PREFIX = "absent" }'
    demo.add(f"{env}\nscript.needs_wheels = true")
    assert demo.built("--jobs=2")[1:3] == ["7 own false absent", "Name: first"]


def test_runs_whose_names_make_one_identifier_are_each_built(demo):
    write(demo.workspace / "variants/first/recipe.toml", f'runs = ["a.b", "a-b"]\n{FIRST}')
    demo.step("first/first.sh", 'echo "${PWD##*/} $A" >>"$CALLS"')
    demo.add('separate_runs = true\n[[layer]]\nwhen = "a.b"\nenv.A = "1"', "first")
    assert demo.built()[:2] == ["first-a.b 1", "first-a-b "]


def test_recipes_whose_names_make_one_identifier_are_refused(demo):
    for name in ("a.b", "a-b"):
        text = f'name = "{name}"\n[[layer]]\nsource.checkout = "."\n'
        write(demo.workspace / "variants" / name / "recipe.toml", text)
    both = 'components = [{ recipe = "a.b", version = "1" }, { recipe = "a-b", version = "1" }]'
    assert "a.b and a-b would share the function" in demo.add(both, status=1).stderr


def test_a_workspaces_own_template_is_used(demo):
    text = (bundled.TEMPLATES / "script/build.sh.j2").read_text()
    write(demo.workspace / "templates/build.sh.j2", f'{text}echo {{{{ work }}}} >>"$CALLS"\n')
    demo.pkggen("render", "demo")
    assert demo.built()[-2:] == ["top one 2 ", "build-demo"]


@pytest.mark.parametrize(
    ("start", "layer", "error"),
    [
        ('after = ["top"]', "", "goes in a circle among first, second, top"),
        ('axis.a.values = ["x", "y"]', 'package = "{variant}"', "first has several variants"),
        ("", 'steps.prepare = ["build.sh"]', "first and top have different steps called _build"),
        ("", 'script.bazel = "bootstrap"', "there is no Bazel to bootstrap"),
        ("", "script.in_place = true", "first needs a checkout"),
        ("", 'script.tools.cmake = "3.4"', 'comparisons like ">=3.4 <5"'),
    ],
)
def test_what_a_script_cannot_do_is_refused(demo, start, layer, error):
    write(demo.workspace / "variants/first/recipe.toml", f"{start}\n{FIRST}")
    demo.step("first/build.sh", "true")
    assert error in demo.add(layer, "first", status=1).stderr


# What bash 3.2 or a Mac's own tools lack.
NEWER = (
    r"declare -[Agnlu]|local -[An]|mapfile|readarray|coproc|&>>|\|&|;;?&|\$\{\w+(,|\^|@[A-Z])"
    r"|\[-1\]|\[\[ -v |globstar|inherit_errexit|lastpipe|wait -n|\bsudo\b|\bsed -i |\bsed -r"
    r"|sort -V|grep -\w*P|\brealpath\b|\bnproc\b|\bstat -|cp -\w*[tT]|install -\w*D|\bwget\b"
)


@pytest.mark.parametrize(
    "arguments",
    [
        "apple-silicon",
        "apple-silicon --at 2.11.0 --set gcs_plugin=false",
        "ngraph-bridge",
        "ngraph-bridge --set tensorflow=wheel --set ngraph_src=a --set grappler=true",
        "ngraph-bridge --set tensorflow=folder --set tensorflow_dir=a",
    ],
)
def test_the_bundled_scripts_pass_shellcheck_and_keep_to_a_macs_tools(tmp_path, arguments):
    need("shellcheck")
    pkggen(tmp_path, "render", *arguments.split(), "-o", tmp_path)
    [script] = tmp_path.rglob("build.sh")
    checked = subprocess.run(["shellcheck", script], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    assert not re.search(NEWER, script.read_text())
    defined = set(re.findall(r"^(_\w+)\(\) ", script.read_text(), re.MULTILINE))
    assert set(re.findall(r"(?:^ +|\$\()(_\w+)(?=[ )]|$)", script.read_text(), re.M)) <= defined


def test_a_wheels_dependencies_keep_to_the_requirements(demo):
    """As the newest TensorBoard would bring a protobuf that TensorFlow 2.7 cannot load."""
    registry = demo.top / "registry"
    empty_wheel(registry, "protobuf", "6")
    empty_wheel(registry, "board", "1")
    empty_wheel(registry, "board", "2", requires="protobuf>=6")
    wheel = empty_wheel(demo.top, "top", "1", requires="board")
    demo.step("top/build.sh", f'mkdir "$STAGE/wheel"\ncp "{wheel}" "$STAGE/wheel"')
    demo.add('script = { wheel = "top-*.whl", requirements = ["protobuf<3.21"] }')
    demo.run("demo")
    code = "from importlib.metadata import version as v; print(v('protobuf'), v('board'))"
    assert in_venv(demo.work, code) == "1 1"


def test_a_preflight_must_name_a_step(demo):
    refusal = demo.add('script.preflight = ["absent.sh"]', status=1).stderr
    assert "absent.sh is no step of top" in refusal


@pytest.mark.parametrize("protocol", ["0", "2"])
def test_a_source_by_commit(demo, protocol):
    """A server of protocol 0 gives only what a branch or a tag names."""
    write(demo.host / "first.git/file", "later")
    commit(demo.host / "first.git", "v3")
    write(demo.home / ".gitconfig", f"[protocol]\nversion = {protocol}\n")
    demo.step("first/first.sh", 'git rev-parse HEAD >>"$CALLS"')
    source = 'source = {{ git = "https://example.org/first.git", commit = "{}" }}'
    demo.add(source.format(demo.commit), recipe="first")
    assert demo.built()[0] == demo.commit
    assert demo.built(env={"PKGGEN_OFFLINE": "1"}) == []

    demo.add(source.format("0123456789" * 4), recipe="first")
    assert "has no commit 0123456789" in demo.run("demo", status=1).stderr


def test_check_steps_run_after_the_build_and_can_stop_it(demo):
    demo.step("first/test.sh", 'echo tested >>"$CALLS"\n[[ -z $FAIL ]]')
    demo.add('steps.check = ["test.sh"]', recipe="first")
    assert demo.built(status=1, env={"FAIL": "1"}) == ["first v3", "tested"]
    assert demo.built()[:3] == ["first v3", "tested", "second local"]
