"""TensorFlow 1.14, nGraph and the bridge, on miniatures."""

import re
import shutil
import subprocess

import pytest

from tests.support.aur import edit
from tests.support.cli import pkggen, snapshot
from tests.support.real import SYSTEM_PYTHON
from tests.support.stacks import ANY_PYTHON, Machine, in_venv, project, write
from tests.support.tools import need

OUTPUT = "ngraph-bridge"
EVERY_OPTION = {
    "debug": "true",
    "verbose": "true",
    "target_arch": "nocona",
    "backends": "gpu,plaidml,intelgpu",
    "distributed": "ompi",
    "variables_and_optimizers": "true",
    "grappler": "true",
}


def flags(**settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def cmake_cache(tree):
    text = (tree / "build_cmake/CMakeCache.txt").read_text()
    return dict(re.findall(r"^(\w+):\w+=(.*)$", text, re.MULTILINE))


def machine_with_checkout(top):
    machine = Machine(top)
    machine.bazel_is("0.25.0")
    machine.bridge = project("bridge", top / "the bridge")
    write(machine.workspace / "pkggen.toml", ANY_PYTHON)
    return machine


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """With no option given, in an empty folder, and with a venv that is wholly real."""
    need("bazel-4", "cmake", "g++", "git")
    machine = machine_with_checkout(tmp_path_factory.mktemp("ngraph"))
    machine.publish_ngraph_stack()
    machine.pin("1.14.0", OUTPUT)
    (empty := machine.top / "an empty folder").mkdir()
    machine.first = machine.run(OUTPUT, "--python", SYSTEM_PYTHON, cwd=empty)
    machine.work = empty / "build_cmake"
    machine.artifacts = machine.work / "artifacts"
    return machine


@pytest.mark.slow
def test_the_defaults_build_a_bridge_that_works(built):
    code = "import ngraph_bridge as b; print(b.library.BackendLength(), b.is_grappler_enabled())"
    assert in_venv(built.work, code) == "3 False"
    names = [line.rpartition("/")[2].split("-")[0] for line in built.first.stdout.splitlines()]
    assert names == ["tensorflow", "ngraph_tensorflow_bridge"]
    for pattern in (
        "*.whl",
        "libtensorflow_cc.so.1",
        "libtensorflow_framework.so.1",
        "python/BUILD",
    ):
        assert len(list(built.artifacts.glob(f"tensorflow/{pattern}"))) == 1


@pytest.mark.slow
def test_the_defaults_are_portable_and_have_tensorflows_abi(built):
    assert in_venv(built.work, "import tensorflow as tf; print(tf.__cxx11_abi_flag__)") == "1"
    assert "-march=x86-64" in (built.work / "tensorflow/.tf_configure.bazelrc").read_text()
    assert built.called("^bazel 0.25.0 tensorflow build .*--config=opt")
    expected = {
        "NGRAPH_USE_CXX_ABI": "1",
        "NGRAPH_TARGET_ARCH": "x86-64",
        "NGRAPH_TUNE_ARCH": "generic",
        "NGRAPH_DISTRIBUTED_ENABLE": "OFF",
        "NGRAPH_TOOLS_ENABLE": "YES",
        "NGRAPH_GPU_ENABLE": "NO",
        "CMAKE_BUILD_TYPE": "",
    }
    assert expected.items() <= cmake_cache(built.work / "ngraph").items()
    log = (built.work / "logs/ngraph.log").read_text()
    assert "MKL-DNN gets -march=x86-64 -mtune=generic" in log


@pytest.mark.slow
def test_every_option_with_an_earlier_tensorflow(built, tmp_path):
    machine = machine_with_checkout(tmp_path)
    settings = EVERY_OPTION | {"tensorflow": "folder", "tensorflow_dir": built.work}
    settings |= {"bridge": "../the bridge", "artifacts": "my artifacts"}
    settings |= {"ngraph_src": project("ngraph", tmp_path / "my ngraph")}
    machine.pkggen("render", OUTPUT, *flags(**settings))
    machine.tool("mpicxx", "#!/bin/sh\n")
    failed = machine.run(OUTPUT, status=1, env={"PKGGEN_OFFLINE": "1"}).stderr
    assert "Could NOT find CUDA" in failed
    assert "==> tensorflow" not in failed

    machine.tool("miniature-nvcc", "#!/bin/sh\n")
    done = machine.run(OUTPUT, env={"PKGGEN_OFFLINE": "1"})

    work = machine.workspace / "build_cmake"
    assert "confirmed ngraph_bridge.is_grappler_enabled()" in done.stderr
    assert not machine.called("^bazel")
    assert (machine.workspace / "my artifacts/lib/libngraph.so").is_file()
    assert list(work.glob("venv/lib/*/site-packages/plaidml-*"))
    assert "-march=nocona -mtune=nocona" in (work / "logs/ngraph.log").read_text()
    both = {"CMAKE_BUILD_TYPE": "Debug", "NGRAPH_TARGET_ARCH": "nocona"}
    ngraph = {f"NGRAPH_{name}_ENABLE": "YES" for name in ("GPU", "PLAIDML", "INTELGPU")}
    ngraph |= both | {"NGRAPH_DISTRIBUTED_ENABLE": "OMPI"}
    assert ngraph.items() <= cmake_cache(work / "ngraph").items()
    bridge = both | {"NGRAPH_DISTRIBUTED_ENABLE": "TRUE"}
    bridge |= {"NGRAPH_TF_ENABLE_VARIABLES_AND_OPTIMIZERS": "YES"}
    assert bridge.items() <= cmake_cache(work / "ngraph-bridge").items()

    # A bridge that ignores the option: only it is built again, and the last step objects.
    source = machine.bridge / "bridge.cc"
    source.write_text(source.read_text().replace("return GRAPPLER", "return 0"))
    failed = machine.run(OUTPUT, status=1).stderr
    assert re.findall(r"==> (\S+) is finished", failed) == ["tensorflow", "ngraph"]
    assert "this is not true: ngraph_bridge.is_grappler_enabled()" in failed


@pytest.mark.slow
def test_the_released_wheel_gives_its_abi_to_all_that_is_compiled(built, tmp_path):
    """This one starts in a checkout of the bridge, which is built and left as it is."""
    machine = machine_with_checkout(tmp_path)
    machine.publish_ngraph_stack(ngraph="0.22.0")
    machine.pin("1.14.0", OUTPUT, *flags(tensorflow="wheel", ngraph_version="v0.22.0"))
    shutil.rmtree(machine.upstream / "github.com/tensorflow/ngraph-bridge.git")
    before = snapshot(machine.bridge)

    # Python 3.7's wheel has the ABI 1.
    [wheel] = built.artifacts.glob("tensorflow-*.whl")
    released = shutil.copy(wheel, tmp_path / "registry")
    old_gcc = '#!/bin/sh\n[ "$1" != --version ] || exec echo 4.8.5\nexec cc "$@"\n'
    machine.tool("gcc", old_gcc)
    assert "the build needs gcc >=5" in machine.run(OUTPUT, cwd=machine.bridge, status=1).stderr

    # Python 3.6's has the ABI 0. The miniature's interface has no std::string, so only the flag
    # need change.
    wheel_tool = [built.work / "venv/bin/python", "-m", "wheel"]
    subprocess.run([*wheel_tool, "unpack", wheel, "-d", tmp_path], check=True)
    with (tmp_path / "tensorflow-1.14.0/tensorflow/sysconfig.py").open("a") as file:
        file.write("CXX11_ABI_FLAG = 0\n")
    pack = ["pack", tmp_path / "tensorflow-1.14.0", "-d", tmp_path / "registry"]
    subprocess.run([*wheel_tool, *pack], check=True)
    (machine.bin / "gcc").unlink()
    failed = machine.run(OUTPUT, cwd=machine.bridge, status=1).stderr
    assert "the build needs gcc >=4.8 <4.9" in failed
    assert not machine.called("^bazel .* build")

    machine.tool("gcc", old_gcc)
    done = machine.run(OUTPUT, cwd=machine.bridge)
    assert f"ngraph-bridge is built from the checkout {machine.bridge}" in done.stderr
    work = machine.bridge / "build_cmake"
    assert cmake_cache(work / "ngraph")["NGRAPH_USE_CXX_ABI"] == "0"
    assert "--cxxopt=-D_GLIBCXX_USE_CXX11_ABI=0" in (work / "tensorflow/.bazelrc").read_text()
    [call] = machine.called("^bazel .* build .*")
    assert re.findall(r"//\S+", call) == ["//tensorflow:libtensorflow_cc.so.1"]
    assert subprocess.run(["cmp", released, work / "artifacts" / wheel.name]).returncode == 0
    after = snapshot(machine.bridge)
    assert {name: after[name] for name in after if "build_cmake/" not in name} == before


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    machine = machine_with_checkout(tmp_path_factory.mktemp("tools"))
    machine.pkggen("render", OUTPUT)
    return machine


@pytest.mark.parametrize(
    ("bazel", "cmake", "refused"),
    [
        ("0.24.1", "3.4.0", None),
        ("0.25.0", "4.0.0", None),
        ("0.25.2", "3.10.2", None),
        ("0.24.0", "3.4", "bazel is version 0.24.0"),
        ("0.25.10", "3.4", "bazel is version 0.25.10"),
        ("1.24.1", "3.4", "bazel is version 1.24.1"),
        ("0.25.2", "3.3.9", "cmake is version 3.3.9"),
        ("0.25.2", "2.8.12.2", "cmake is version 2.8.12.2"),
    ],
)
def test_tool_versions_compare_as_versions(rendered, bazel, cmake, refused):
    rendered.bazel_is(bazel)
    rendered.reports("cmake", cmake)
    done = rendered.run(OUTPUT, cwd=rendered.bridge, status=1, env={"PKGGEN_OFFLINE": "1"})
    assert (refused or "offline, and") in done.stderr


@pytest.fixture
def pinned(tmp_path):
    need("cmake", "g++", "git")
    machine = machine_with_checkout(tmp_path)
    machine.publish_ngraph_stack()
    machine.pin("1.14.0", OUTPUT, "--no-check")
    return machine


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("v1.14.0", "v2.4.1", "this bridge is for TensorFlow 2.4.1, not 1.14.0"),
        ("v0.23.0-rc.5", "v0.25.0", "--set ngraph_version=0.25.0"),
    ],
)
def test_another_release_of_the_bridge_is_refused_first(pinned, old, new, error):
    edit(pinned.bridge / "build_ngtf.py", old, new)
    failed = pinned.run(OUTPUT, cwd=pinned.bridge, status=1).stderr
    assert error in failed
    assert "==> tensorflow" not in failed
    found = pinned.pkggen("check", OUTPUT, "--source", pinned.bridge, status=1).output
    assert re.search(rf'error.content.: build_ngtf.py lacks .*"{old}", and has .*"{new}"', found)


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"bridge": "."}, "is no checkout of ngraph-bridge: it has no CMakeLists.txt"),
        ({"ngraph_src": "ngraph"}, "is no checkout of ngraph: it has no .git"),
        ({"tensorflow": "folder", "tensorflow_dir": "."}, "it has no bazel-genfiles"),
        ({"target_arch": "core-avx9"}, "the compiler cannot build for target_arch=core-avx9"),
    ],
)
def test_a_setting_that_would_fail_late_is_refused_first(pinned, settings, error):
    write(pinned.workspace / "ngraph/CMakeLists.txt", "")
    write(pinned.workspace / "tensorflow/tensorflow/python/BUILD", "")
    pinned.pkggen("render", OUTPUT, *flags(**settings))
    failed = pinned.run(OUTPUT, status=1).stderr
    assert error in failed
    assert "==> tensorflow" not in failed


def test_check_finds_the_tuning_that_no_edit_mends(pinned):
    layer = '[[layer]]\nrecipe = "ngraph"\nremove.edits = ["cmake/external_mkldnn.cmake"]'
    write(pinned.workspace / "pkggen.toml", layer)
    found = pinned.pkggen("check", OUTPUT, status=1).output
    assert "external_mkldnn.cmake, line 5, has -mtune=${NGRAPH_TARGET_ARCH}" in found


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"distributed": "mpi"}, "choose from: off, ompi, mlsl"),
        ({"backends": "gpu,tpu"}, "choose from: gpu, plaidml, intelgpu"),
        ({"debug": "perhaps"}, "true or false"),
        ({"grapler": "true"}, '"grappler"'),
        ({"tensorflow": "wheel", "tensorflow_dir": "x"}, "exclude each other"),
        ({"tensorflow": "folder"}, "needs tensorflow_dir"),
        ({"ngraph_src": "x", "ngraph_version": "0.22.0"}, "exclude each other"),
        ({"distributed": "mlsl", "backends": "gpu"}, "MLSL only for the CPU"),
        ({"target_arch": ""}, "cannot be empty"),
    ],
)
def test_bad_settings_are_refused(tmp_path, settings, error):
    assert error in pkggen(tmp_path, "render", OUTPUT, *flags(**settings), status=1).stderr
    assert not list(tmp_path.iterdir())


def test_native_is_a_choice_with_a_warning(tmp_path):
    assert "may crash" in pkggen(tmp_path, "render", OUTPUT, *flags(target_arch="native")).stderr


def test_explain_lists_the_settings(tmp_path):
    listed = re.findall(r"^settings\.(\w+)", pkggen(tmp_path, "explain", OUTPUT).stdout, re.M)
    others = {"tensorflow", "tensorflow_dir", "ngraph_version", "ngraph_src", "bridge", "artifacts"}
    assert set(listed) == {*EVERY_OPTION, *others}


@pytest.mark.parametrize("tensorflow", ["source", "wheel"])
def test_check_finds_no_error(pinned, tensorflow):
    assert "no errors" in pinned.pkggen("check", OUTPUT, *flags(tensorflow=tensorflow)).output
