"""The whole stack on miniatures, with stand-ins that make this machine look like a Mac."""

import re
import subprocess
import sys
import zipfile

import pytest

from pkggen import bundled
from tests.support.cli import pkggen
from tests.support.stacks import ANY_PYTHON, Machine, in_venv, write
from tests.support.tools import need

OUTPUT = "apple-silicon"
PARTS = ["tensorflow", "tensorflow-io", "tensorflow-addons", "tensorflow-text"]


def publish(machine, tensorflow, **add_ons):
    machine.publish_tensorflow(tensorflow)
    for name, version in add_ons.items():
        machine.publish(name, version)


def versions(workspace):
    text = (workspace / "out" / OUTPUT / "build.sh").read_text()
    return dict(re.findall(r"^#   (tensorflow\S*) (\S+)$", text, re.MULTILINE))


@pytest.fixture(scope="module")
def mac(tmp_path_factory):
    need("bazel-4", "g++", "git", "bsdtar")
    machine = Machine(tmp_path_factory.mktemp("mac"), mac=True)
    publish(machine, "2.7.0", io="0.22.0", addons="0.15.0", text="2.7.3")
    machine.publish_bazel("3.7.2")
    write(machine.workspace / "pkggen.toml", ANY_PYTHON)
    machine.pin("2.7.0", OUTPUT)
    machine.first = machine.run(OUTPUT)
    machine.work = machine.workspace / "build-apple-silicon"
    return machine


@pytest.mark.slow
class TestOnAMac:
    def test_each_wheel_has_the_tag_of_the_running_macos(self, mac):
        wheels = sorted((mac.workspace / "wheels").glob("*.whl"))
        assert sorted(mac.first.stdout.splitlines()) == list(map(str, wheels))
        assert [re.sub(r"-cp\d+-cp\d+", "", wheel.name) for wheel in wheels] == [
            "tensorflow-2.7.0-macosx_12_0_arm64.whl",
            "tensorflow_addons-0.15.0-macosx_12_0_arm64.whl",
            "tensorflow_io_gcs_filesystem-0.22.0-macosx_12_0_arm64.whl",
            "tensorflow_text-2.7.3-macosx_12_0_arm64.whl",
        ]

    def test_the_add_ons_call_tensorflow_with_its_abi(self, mac):
        code = """
import os; os.environ["TF_USE_MODULAR_FILESYSTEM"] = "1"
import tensorflow as tf, tensorflow_addons, tensorflow_io_gcs_filesystem, tensorflow_text
for add_on in (tensorflow_addons, tensorflow_io_gcs_filesystem, tensorflow_text):
    print(add_on.ops.Twice(21), add_on.ops.Abi(), tf.sysconfig.CXX11_ABI_FLAG)"""
        assert in_venv(mac.work, code).splitlines() == ["42 1 1"] * 3
        assert len(re.findall("^imported tensorflow", mac.first.stderr, re.MULTILINE)) == 4

    def test_only_text_gets_the_bootstrapped_bazel(self, mac):
        assert mac.called(r"^bazel (\S+) (\S+) build") == [
            *(("4.2.2", part) for part in PARTS[:3]),
            ("3.7.2", "tensorflow-text"),
        ]
        assert mac.called("^compile.sh (.*)") == [
            "3.7.2 --host_javabase=@local_jdk//:jdk javac 11.0.2"
        ]
        assert mac.called(r"^bazel \S+ (\S+) shutdown") == PARTS

    def test_tensorflow_is_configured_for_arm(self, mac):
        assert mac.called(r"^bazel \S+ (\S+) build .*--config=macos_arm64") == ["tensorflow"]
        assert "x86_64" not in (mac.work / "tensorflow-io/.bazelrc").read_text()

    def test_text_has_dylibs(self, mac):
        [wheel] = (mac.workspace / "wheels").glob("tensorflow_text-*.whl")
        names = zipfile.ZipFile(wheel).namelist()
        assert [name.rpartition("/")[2] for name in names if "_ops." in name] == ["_ops.dylib"]

    def test_a_second_run_builds_and_installs_nothing(self, mac):
        calls = mac.calls.read_text()
        again = mac.run(OUTPUT, env={"PKGGEN_OFFLINE": "1"})
        assert re.findall(r"==> (\S+) is finished", again.stderr) == PARTS
        assert again.stdout == mac.first.stdout
        assert mac.calls.read_text() == calls
        assert mac.called("^brew (.*)") == ["install bazelisk", "install openjdk@11"]

    def test_each_part_has_a_log(self, mac):
        for part in PARTS:
            assert "Build completed successfully" in (mac.work / f"logs/{part}.log").read_text()


@pytest.mark.parametrize(
    ("flag", "library"),
    [
        ("-ltensorflow_framework.2", "libtensorflow_framework.2.dylib"),
        ("-l:libtensorflow_framework.so.2", "libtensorflow_framework.so.2"),
    ],
)
def test_the_library_comes_from_tensorflow_in_a_path_with_a_space(tmp_path, flag, library):
    machine = Machine(tmp_path, mac=library.endswith(".dylib"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "a b"], check=True)
    [site] = tmp_path.glob("a b/lib/*/site-packages")
    write(
        site / "tensorflow.py",
        f"""
class sysconfig:
    CXX11_ABI_FLAG = 0
    get_include = lambda: "{site}/include"
    get_lib = lambda: "{site}"
    get_link_flags = lambda: ["-L{site}", "{flag}"]
""",
    )
    steps = bundled.VARIANTS / "tensorflow/steps"
    code = f"""_library_file() {{ source {steps}/library-file.sh; }}
        source {steps}/script/tensorflow-bazelrc.sh"""
    env = machine.env | {"PYTHON": str(tmp_path / "a b/bin/python")}

    def run():
        return subprocess.run(["bash", "-c", code], env=env, capture_output=True, text=True)

    assert f"name {library}, which is not in {site}" in run().stderr
    write(site / library, "")
    assert run().stdout.splitlines() == [
        f'build --action_env TF_HEADER_DIR="{site}/include"',
        f'build --action_env TF_SHARED_LIBRARY_DIR="{site}"',
        f'build --action_env TF_SHARED_LIBRARY_NAME="{library}"',
        'build --action_env TF_CXX11_ABI_FLAG="0"',
        "build --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=0",
    ]


def test_bump_moves_the_add_ons_and_pins_their_commits(tmp_path):
    machine = Machine(tmp_path)
    publish(machine, "2.11.0", io="0.31.0", addons="0.19.0", text="2.11.0")
    machine.pin("2.11.0", OUTPUT)
    assert versions(machine.workspace) == dict(
        zip(PARTS, ["2.11.0", "0.31.0", "0.19.0", "2.11.0"], strict=True)
    )
    script = (machine.workspace / "out" / OUTPUT / "build.sh").read_text()
    assert len(re.findall(r"^    [0-9a-f]{40}$", script, re.MULTILINE)) == 3
    assert "_bootstrap_bazel" not in script
    assert "_edit oss_scripts/pip_package/setup.py tensorflow-macos tensorflow\n" in script


@pytest.mark.parametrize(
    "releases",
    [
        "2.7.4 0.22.0 0.15.0 2.7.3",
        "2.8.0 0.25.0 0.16.1 2.8.2",
        "2.9.3 0.26.0 0.17.1 2.9.0",
        "2.10.1 0.27.0 0.18.0 2.10.0",
        "2.11.0 0.31.0 0.19.0 2.11.0",
        "2.12.1 0.32.0 0.20.0 2.12.1",
        "2.13.0 0.34.0 0.21.0 2.13.0",
        "2.14.1 0.35.0 0.22.0 2.14.0",
        "2.15.1 0.36.0 0.23.0 2.15.0",
    ],
)
def test_each_series_has_its_add_ons_and_their_pins_offline(tmp_path, releases):
    pkggen(tmp_path, "--offline", "bump", releases.split()[0], OUTPUT, "--no-check")
    assert not pkggen(tmp_path, "render", OUTPUT).stderr
    assert versions(tmp_path) == dict(zip(PARTS, releases.split(), strict=True))
    script = (tmp_path / "out" / OUTPUT / "build.sh").read_text()
    assert len(re.findall(r"\b[0-9a-f]{40}$", script, re.MULTILINE)) == 3


def test_a_release_with_no_known_match_is_refused(tmp_path):
    result = pkggen(tmp_path, "bump", "2.16.1", OUTPUT, status=1)
    assert "is known to match tensorflow 2.16.1" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "io"),
    [
        ('without = ["tensorflow-io"]', None),
        ('[[layer]]\ncomponents = [{ recipe = "tensorflow-io", version = "0.37.1" }]', "0.37.1"),
    ],
)
def test_the_user_may_settle_the_match(tmp_path, settings, io):
    write(tmp_path / "pkggen.toml", settings)
    pkggen(tmp_path, "render", OUTPUT, "--at", "2.15.0")
    found = versions(tmp_path)
    assert (found.get("tensorflow-io"), found["tensorflow-addons"]) == (io, "0.23.0")


@pytest.mark.parametrize(
    ("env", "error"),
    [
        ({"MAC_MACHINE": "x86_64"}, "builds for arm64, but the shell or python3 runs as x86_64"),
        ({"MAC_PYTHON_MACHINE": "x86_64"}, "runs as x86_64"),
    ],
)
def test_rosetta_is_refused_before_anything_is_written(tmp_path, env, error):
    machine = Machine(tmp_path, mac=True)
    write(machine.workspace / "pkggen.toml", ANY_PYTHON)
    machine.pkggen("render", OUTPUT)
    assert error in machine.run(OUTPUT, status=1, env=env).stderr
    assert sorted(path.name for path in machine.workspace.iterdir()) == ["out", "pkggen.toml"]


def test_linux_needs_jdk_11_for_text(tmp_path):
    machine = Machine(tmp_path)
    write(machine.workspace / "pkggen.toml", ANY_PYTHON)
    machine.pkggen("render", OUTPUT)
    machine.reports("javac", "17.0.2")
    assert "javac is version 17.0.2" in machine.run(OUTPUT, status=1).stderr


def test_check_finds_no_error(tmp_path):
    machine = Machine(tmp_path)
    publish(machine, "2.7.0", io="0.22.0", addons="0.15.0", text="2.7.3")
    machine.publish_bazel("3.7.2")
    machine.pin("2.7.0", OUTPUT)
    assert "no errors" in machine.pkggen("check", OUTPUT).output


@pytest.mark.parametrize(
    ("recipe", "file", "text"),
    [
        ("tensorflow-addons", "configure.py", "--copt=-mavx"),
        ("tensorflow-io", "WORKSPACE", "pip_import("),
        ("tensorflow-text", "oss_scripts/configure.sh", "curl"),
    ],
)
def test_check_finds_a_fault_that_no_edit_mends(tmp_path, recipe, file, text):
    machine = Machine(tmp_path)
    publish(machine, "2.11.0", io="0.31.0", addons="0.19.0", text="2.11.0")
    layer = f'[[layer]]\nrecipe = "{recipe}"\nremove.edits = ["{file}"]'
    write(machine.workspace / "pkggen.toml", layer)
    machine.pin("2.11.0", OUTPUT, "--no-check")
    found = machine.pkggen("check", OUTPUT, status=1).stdout
    [error] = re.findall(r"(?m)^error.content.: (.*)", found)
    assert re.match(rf"{recipe} \S+ {file}, line \d+, has {re.escape(text)}", error)


def test_an_edit_that_fails_stops_the_script_before_tensorflow_is_compiled(tmp_path):
    machine = Machine(tmp_path)
    publish(machine, "2.11.0", io="0.31.0", addons="0.19.0", text="2.11.0")
    layer = '[[layer]]\nrecipe = "tensorflow-text"\n'
    layer += 'edits = [{ file = "WORKSPACE", find = "not there", replace = "" }]'
    write(machine.workspace / "pkggen.toml", ANY_PYTHON + layer)
    machine.pin("2.11.0", OUTPUT, "--no-check")
    assert "WORKSPACE does not contain: not there" in machine.run(OUTPUT, status=1).stderr
    assert not machine.called("^bazel .* build")


@pytest.mark.parametrize(("version", "needed"), [("2.12.0", False), ("2.13.0", True)])
def test_a_mac_gets_gnus_realpath_where_bazel_calls_it(tmp_path, version, needed):
    machine = Machine(tmp_path, mac=True)
    machine.pkggen("render", OUTPUT, "--at", version)
    script = (machine.workspace / "out" / OUTPUT / "build.sh").read_text()
    assert ("_brew coreutils" in script, "grealpath" in script) == (needed, needed)

    write(machine.home / "brew/opt/coreutils/bin/grealpath", "#!/bin/sh\necho GNU\n", 0o755)
    code = f"source {bundled.VARIANTS}/tensorflow/steps/script/gnu-realpath.sh; env realpath"
    env = machine.env | {"STAGE": str(tmp_path / "stage")}
    assert subprocess.check_output(["bash", "-c", code], env=env, text=True) == "GNU\n"
