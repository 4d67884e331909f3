"""The output tensorflow-lite, on the miniature. scripts/try-bazel builds the real one."""

import pytest

from tests.support import miniature
from tests.support.aur import edit
from tests.support.building import build, manifest, package, unpack
from tests.support.tools import need
from tests.support.workspace import configure, plan_of

HEADERS = "usr/include/tensorflow-lite/tensorflow/lite"


@pytest.mark.slow
def test_its_verify_runs_a_model_and_holds_it_to_the_numbers(tmp_path):
    need("bazel-4")
    tree = miniature.tree(tmp_path, "2.20.0")
    work = configure(tmp_path / "work", 'set.bazel = "system"')
    build(work, "tensorflow-lite", "--source", tree)
    results = manifest(work)["verify"]
    assert {result["status"] for result in results} == {"passed"}
    assert "relu(W x + b) = 14.5 6.5 0 in TensorFlow Lite 2.20.0" in str(results)
    root = unpack(package(work, "tensorflow-lite"), tmp_path / "root")
    assert (root / HEADERS / "core/c/c_api.h").is_file()
    assert not (root / "usr/include/tensorflow").exists()

    edit(tree / "tensorflow/lite/c/c_api.c", "sum > 0 ? sum : 0", "sum")
    said = build(work, "tensorflow-lite", "--source", tree, status=1).stdout
    assert 'it printed "relu(W x + b) = 14.5 6.5 -2 in TensorFlow Lite 2.20.0"' in said


@pytest.mark.parametrize("release", ["2.3.0", "2.11.0", "2.14.1", "2.16.1", "2.20.0"])
def test_it_has_the_compiler_of_the_whole_and_none_of_its_libraries(tmp_path, release):
    lite, whole = (plan_of(tmp_path, f"tensorflow-{name}", release) for name in ("lite", "cpu"))
    [run], [only] = lite.runs, lite.packages
    assert (lite.bazel, run.env.get("CC")) == (whole.bazel, whole.runs[0].env.get("CC"))
    assert {relation.name for relation in only.depends} <= {"glibc", "libgcc", "libstdc++"}
    assert (only.optdepends, only.conflicts, lite.patches, run.edits) == ((), (), (), ())
    assert not {"TF_SYSTEM_LIBS", "BAZEL_SHARED_CACHE"} & run.env.keys()
    assert "--config=mkl" not in run.bazel.options
