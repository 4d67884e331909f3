"""What the bundled recipe's packages promise, and the checks that hold them to it."""

import subprocess

import pytest

from pkggen import bundled
from pkggen.checks.readers.programs import programs_of
from pkggen.checks.readers.tables import table_in
from tests.support import miniature
from tests.support.building import build
from tests.support.checking import checked, write_files
from tests.support.packages import pacman_package, verdicts
from tests.support.workspace import ARCH_OUTPUTS, configure, plan_of

VERSIONS = "third_party/xla/third_party/gpus/cuda/hermetic/cuda_redist_versions.bzl"
GPUS = "third_party/xla/xla/service/gpu/llvm_gpu_backend/nvptx_backend.cc"
TABLES = {
    VERSIONS: 'CUDA_REDIST_JSON_DICT = {"12.8.0": [URL], "12.10.0": [], "11.8": []}\n'
    'CUDNN_REDIST_JSON_DICT = {\n  "9.7.0": [],  # "9.17.0"\n}\n',
    GPUS: "int f() {\n  int supported_versions[] = {120, 100, /* 95, */ 90, 89, 87, 86, 80,\n"
    "      75, 72, 70, 62, 61, 60, 53, 52};\n}\n",
}


def found_in(folder, check, output, release, layer="", files=()):
    tree = write_files(miniature.tree(folder, release), dict(files))
    configure(folder, f"[[layer]]\n{layer}")
    found = checked(folder, output, "--at", release, "--source", tree)
    return [
        each for each in found.findings if each["check"] == check and each["severity"] == "error"
    ]


def test_the_cuda_variants_pass_what_the_tables_have(tmp_path):
    assert found_in(tmp_path, "choice", "tensorflow-official", "2.20.0", files=TABLES) == []
    layer = 'when = "cuda"\nenv.HERMETIC_CUDA_VERSION = "13.1.0"\n'
    layer += 'env.HERMETIC_CUDNN_VERSION = "9.17.0"\n'
    layer += 'env.HERMETIC_CUDA_COMPUTE_CAPABILITIES = "8.6,sm_90a,sm_95"'
    found = found_in(tmp_path, "choice", "tensorflow-official", "2.20.0", layer, TABLES)
    fixes = {each["subject"]: each["fix"] for each in found}
    assert fixes.keys() == {"13.1.0", "9.17.0", "sm_95"}
    assert fixes["13.1.0"] == "use one of 11.8, 12.8.0, 12.10.0"
    assert '= "8.6,sm_90a"' in fixes["sm_95"]


@pytest.mark.parametrize(
    "text",
    [
        'T = {"a": 1, other: 2}',
        'T = {"a": 1}\nT["b"] = 2',
        "int T[] = {1, kMore};",
        "int T[] = {1}; int T[] = {2};",
        "int U[] = {1};",
    ],
)
def test_a_table_that_is_not_plain_is_not_known(text):
    assert table_in(text, "T") is None


@pytest.mark.parametrize(
    ("output", "layer", "name"),
    [
        ("tensorflow-rocm", 'env.TF_NEED_ROCM = "0"', "TF_NEED_ROCM"),
        ("tensorflow-rocm", 'when = "wheel"\nremove.env = ["TF_NEED_ROCM"]', "TF_NEED_ROCM"),
        ("tensorflow-official", 'env.TF_NEED_CUDA = "0"', "TF_NEED_CUDA"),
    ],
)
def test_a_gpu_variant_without_its_gpu_is_an_error(tmp_path, output, layer, name):
    assert found_in(tmp_path, "variable", output, "2.20.0") == []
    [error] = found_in(tmp_path, "variable", output, "2.20.0", layer)
    assert error["subject"] == name
    assert all(variant.endswith(("rocm", "cuda")) for variant in error["variants"])


LOCKS = {"requirements_lock_3_1.txt": "", "requirements_lock_3_2.txt": ""}


def test_build_refuses_a_python_that_the_tree_does_not_take(tmp_path):
    tree = write_files(miniature.tree(tmp_path, "2.14.1"), LOCKS)
    args = ("tensorflow-cpu", "--at", "2.14.1", "--set", "bazel=system", "--source", tree)
    said = build(tmp_path / "work", *args, status=1).stderr
    assert "error[python]: this build would use Python 3." in said
    assert "the tree takes only 3.1, 3.2" in said
    assert not (tmp_path / "work/dist").exists()


@pytest.mark.parametrize(("python", "status"), [("3.2", 0), ("3.14", 1)])
def test_the_pkgbuild_refuses_it_too(tmp_path, python, status):
    step = (bundled.VARIANTS / "tensorflow/steps/require-python.sh").read_text()
    script = f"step() {{\n{step}}}\nTF_PYTHON_VERSION={python}; step"
    done = subprocess.run(["bash", "-ec", script], cwd=write_files(tmp_path, LOCKS), stderr=-1)
    assert (done.returncode, b"cannot be built for Python" in done.stderr) == (status, bool(status))


@pytest.mark.parametrize("output", ARCH_OUTPUTS)
def test_every_package_names_what_it_links_by_archs_own_names(tmp_path, output):
    for package in plan_of(tmp_path, output, "2.20.0").packages:
        names = {relation.name for relation in package.depends}
        assert {"glibc", "libgcc", "libstdc++"} <= names
        assert not names & {"absl-py", "miopen"}


def test_verify_knows_the_library_of_each_package_that_check_asks_for(tmp_path):
    [variant, _] = plan_of(tmp_path, "tensorflow-cpu", "2.14.1").variants
    asked = {packages.split()[0] for packages in variant.runs[0].check.choice_depends.values()}
    assert asked <= variant.verification.owners.keys()


@pytest.mark.parametrize(
    ("depends", "counts"), [("flatbuffers", False), ("python-flatbuffers", True)]
)
def test_check_and_verify_agree_on_whose_flatbuffers_the_wheel_needs(tmp_path, depends, counts):
    layer = f'remove.depends = ["python-flatbuffers"]\n[[layer]]\ndepends = ["{depends}"]'
    setup = {miniature.SETUP: 'REQUIRED_PACKAGES = ["flatbuffers"]\n'}
    by_check = found_in(tmp_path, "requirement", "tensorflow-cpu", "2.14.1", layer, setup)
    fields = {"version": "2.14.1", "pkgbase": "tensorflow-cpu"}
    script = "wheel tensorflow 2.14.1 flatbuffers"
    module = pacman_package(tmp_path, "python-tensorflow-cpu", script, depend=depends, **fields)
    by_verify = verdicts(tmp_path, module, pacman_package(tmp_path, "tensorflow-cpu", **fields))
    assert (not by_check, "requirement" not in by_verify["failed"]) == (counts, counts)


BASH = """
function is_windows() { [[ $(uname) == MSYS* ]]; }
function unused() { cmake .; }
function prepare() {
  if is_windows; then rsync -a a b; else patchelf --shrink-rpath a; fi
  if [[ -n $1 ]]; then zip a; fi
}
prepare "$@"
"""
PYTHON = """
def unused(): subprocess.run(["cmake"])
def prepare():
  if is_macos() or utils.is_windows(): subprocess.run(["rsync"])
  if not is_macos() and not is_windows():
    for file in FILES: rpath = subprocess.check_output(["patchelf", file]).decode()
  if args.zip: subprocess.run(["zip"])
  subprocess.run([sys.executable, "setup.py", "bdist_wheel"])
if __name__ == "__main__":
  try: prepare()
  finally: pass
"""


@pytest.mark.parametrize(("file", "text"), [("a.sh", BASH), ("a.py", PYTHON)])
def test_what_a_script_runs_on_linux(file, text):
    found = programs_of(file, text)
    assert [found.get(name) for name in ("patchelf", "zip", "rsync", "cmake")] == [
        True,
        False,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("release", "files"),
    [
        ("2.14.1", {"build_pip_package.sh": BASH}),
        ("2.20.0", {"BUILD": 'py_binary(srcs = ["make.py"])', "make.py": PYTHON}),
    ],
)
def test_a_tool_that_only_upstreams_wheel_script_runs(tmp_path, release, files):
    files = {f"tensorflow/tools/pip_package/{name}": text for name, text in files.items()}
    assert found_in(tmp_path, "tool", "tensorflow-cpu", release, files=files) == []
    layer = 'remove.makedepends = ["patchelf"]\nremove.steps.build = ["steps/use-llvm-openmp.sh"]\n'
    layer += 'remove.steps.install = ["steps/install-libraries.sh"]'
    [error] = found_in(tmp_path, "tool", "tensorflow-cpu", release, layer, files)
    assert error["message"] == f"{list(files)[-1]} runs patchelf, and makedepends lacks patchelf"
