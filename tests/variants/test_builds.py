"""What reaches Bazel from the bundled recipe's PKGBUILD, under real bash."""

import re
import subprocess

import pytest

from pkggen import bundled
from pkggen.targets.output import render
from tests.support import miniature
from tests.support.checking import checked
from tests.support.stubbed import bazel_builds, calls
from tests.support.workspace import ARCH_OUTPUTS, configure, plan_of

GPUS = "TF_ROCM_AMDGPU_TARGETS"
CLANG = "/usr/lib/llvm20/bin/clang"
FIXES_2_3 = (
    "fix_hip_hcc_path fix_hipcc_path fix_gpu_atomic_redef fix_ldexp_float fix_occupancy_block"
)
ANSWERS = {"rocm-supported-gfx": "gfx950,gfx1201", "paste": "gfx1036"}


def pkgbuild(folder, at="2.20.0", output="tensorflow-rocm", **options):
    return render(plan_of(folder, output, at, **options))["PKGBUILD"].content.decode()


def builds(folder, text, env=None, answers=ANSWERS):
    found = bazel_builds(calls(folder, text, env, answers))
    assert found
    return found


@pytest.mark.parametrize(
    ("release", "names"),
    [
        ("2.3.1", f"build-against-actual-mkl numpy1.20 {FIXES_2_3} new-rocm"),
        ("2.4.0", "fix-h5py3.0 openssl-1.1"),
        ("2.6.0", "openssl-1.1"),
        ("2.11.0", ""),
        ("2.12.0", "tensorflow-2.10-sparse-transpose-op2"),
        ("2.17.0", "tensorflow-2.16.1-python-distutils-removal"),
    ],
)
def test_the_patches_of_each_tree(tmp_path, release, names):
    applied = [c for c in calls(tmp_path, pkgbuild(tmp_path, release)) if c.argv[0] == "patch"]
    found = [re.sub(r".*/|-\w{7}\.patch", "", call.argv[-1]) for call in applied]
    assert found == names.split() * 2


@pytest.mark.parametrize(
    ("release", "gcc"),
    [("2.3.0", "-9"), ("2.5.0", "-10"), ("2.10.0", "-11"), ("2.11.0", ""), ("2.13.0", "-12")],
)
def test_one_gcc_compiles_everything(tmp_path, release, gcc):
    for call in builds(tmp_path, pkgbuild(tmp_path, release)):
        assert call.env["GCC_HOST_COMPILER_PATH"] == f"/usr/bin/gcc{gcc}"
        assert call.env.get("CC", "/usr/bin/gcc") == f"/usr/bin/gcc{gcc}"
        assert call.env.get("CXX", "/usr/bin/g++") == f"/usr/bin/g++{gcc}"


@pytest.mark.parametrize(
    ("output", "clang"), [("tensorflow-rocm", CLANG), ("tensorflow-cpu", "/usr/bin/clang")]
)
def test_from_2_20_both_c_and_cpp_get_clang(tmp_path, output, clang):
    for call in builds(tmp_path, pkgbuild(tmp_path, output=output)):
        names = ("CC", "CXX", "CLANG_COMPILER_PATH")
        assert [call.env[name] for name in names] == [clang, f"{clang}++", clang]


@pytest.mark.parametrize("output", [*ARCH_OUTPUTS, "libtensorflow", "apple-silicon"])
@pytest.mark.parametrize(("release", "suffix"), [("2.20.0", []), ("2.20.0-rc1", ["-rc1"])])
def test_every_run_builds_a_release(tmp_path, output, release, suffix):
    configure(tmp_path, 'without = ["tensorflow-io", "tensorflow-addons", "tensorflow-text"]')
    for variant in plan_of(tmp_path, output, release).variants:
        for run in variant.runs:
            flags = " ".join(run.bazel.options)
            assert re.findall(r"ML_WHEEL_\w+=(\S*)", flags) == ["release", *suffix]


@pytest.mark.parametrize(
    ("release", "setting", "variable", "expected"),
    [
        ("2.20.0", "", "", "gfx950,gfx1201"),
        ("2.20.0", "gfx1030", "", "gfx1030"),
        ("2.20.0", "gfx1030", "gfx1100", "gfx1100"),
        ("2.20.0", "native", "", "gfx1036"),
        ("2.20.0", "gfx1030", "native", "gfx1036"),
        ("2.11.0", "", "", "gfx900,gfx906,gfx908,gfx90a,gfx1030"),
        ("2.11.0", "", "gfx803", "gfx803"),
    ],
)
def test_the_gpus_are_chosen_at_the_build(tmp_path, release, setting, variable, expected):
    text = pkgbuild(tmp_path, release, settings={"gpu_targets": setting})
    assert {call.env[GPUS] for call in builds(tmp_path, text, {GPUS: variable})} == {expected}


def test_one_line_at_the_top_chooses_one_gpu(tmp_path):
    head, start, rest = pkgbuild(tmp_path).partition("\npkgbase=")
    text = head.replace("amdgpu_targets=''", "amdgpu_targets=gfx1101") + start + rest
    assert {call.env[GPUS] for call in builds(tmp_path, text)} == {"gfx1101"}


@pytest.mark.parametrize(
    ("agents", "chosen"), [("gfx000 gfx90a gfx1030 gfx90a", "gfx1030,gfx90a"), ("gfx000", None)]
)
def test_native_is_each_gpu_of_this_machine_once(tmp_path, agents, chosen):
    script = f"rocm_agent_enumerator() {{ printf '%s\\n' {agents}; }}\n"
    script += (bundled.VARIANTS / "tensorflow/steps/native-gpus.sh").read_text()
    env = {GPUS: "native", "PATH": "/usr/bin:/bin"}
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert done.stdout == (f"Compiling for {chosen}\n" if chosen else "")
    assert ("this machine has no AMD GPU" in done.stderr) == bool(done.returncode) == (not chosen)


@pytest.mark.parametrize(
    ("release", "asked"), [("2.13.0", "TF_DOWNLOAD_CLANG"), ("2.14.0", "TF_NEED_CLANG")]
)
def test_configure_is_answered_as_each_release_asks(tmp_path, release, asked):
    env = plan_of(tmp_path, "tensorflow-cpu", release).variants[0].runs[0].env
    assert {"TF_DOWNLOAD_CLANG", "TF_NEED_CLANG"} & env.keys() == {asked}


def findings(folder, release, check, *args, requires=""):
    tree = miniature.tree(folder, release)
    setup = next(tree.glob("tensorflow/tools/pip_package/setup.py*"))
    setup.write_text(setup.read_text().replace("    'absl-py", f"{requires}    'absl-py"))
    found = checked(folder, "tensorflow-cpu", "--at", release, "--source", tree, *args)
    return [(severity, subject) for severity, name, subject in found.brief if name == check]


@pytest.mark.parametrize("release", ["2.8.0", "2.9.0", "2.10.0", "2.13.0", "2.21.0"])
@pytest.mark.parametrize("bazel", ["pinned", "system"])
def test_each_release_has_its_own_bazel_or_a_reason(tmp_path, release, bazel):
    assert findings(tmp_path, release, "bazel-version", "--set", f"bazel={bazel}") == []


def test_that_reason_does_not_cover_another_major_version(tmp_path):
    configure(tmp_path, '[[layer]]\nbazel.version = "6.1.0"')
    assert findings(tmp_path, "2.11.0", "bazel-version") == [("error", "5.3.0")]


@pytest.mark.parametrize(
    ("release", "name"),
    [("2.5.0", "keras-nightly"), ("2.6.0", "clang"), ("2.8.0", "tf-estimator-nightly")],
)
def test_upstreams_odd_requirements_are_known_only_where_it_has_them(tmp_path, release, name):
    assert findings(tmp_path, release, "requirement", requires=f"'{name} ~= 5.0',") == []
    later = findings(tmp_path, "2.11.0", "requirement", requires=f"'{name} ~= 5.0',")
    assert later == [("error", name)]


def test_the_c_library_of_2_20_is_found_behind_its_macro(tmp_path):
    assert findings(tmp_path, "2.20.0", "bazel-target") == []


def test_headers_stay_in_a_python_package_that_has_no_library_beside_it(tmp_path):
    assert "_link_headers" in pkgbuild(tmp_path)
    configure(tmp_path, '[[layer]]\nwhen = "lib"\nskip = true')
    assert "_link_headers" not in pkgbuild(tmp_path)


def test_a_git_source_has_one_name_that_no_tree_takes(tmp_path):
    assert {plan_of(tmp_path, at=at).source.name for at in ("2.18.0", "2.20.0")} == {
        "tensorflow-upstream"
    }
    source = {"git": "https://example.org/tf.git", "tag": "v{version}", "name": "tensorflow-rocm"}
    configure(tmp_path, {"layer": [{"source": source}]})
    folders = {call.folder for call in builds(tmp_path, pkgbuild(tmp_path, "2.18.0"))}
    assert folders == {"/src/tensorflow-rocm-tree", "/src/tensorflow-opt-rocm-tree"}
