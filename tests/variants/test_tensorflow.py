"""What the bundled recipe gives on Arch, release by release."""

import re
import tomllib

import pytest

from pkggen.targets.output import render
from tests.support.workspace import ARCH_OUTPUTS, RELEASES, plan_of, read_srcinfo

EVERY_SERIES = [f"2.{minor}.0" for minor in range(3, 23)]


def srcinfo(folder, output, at, **options):
    return read_srcinfo(render(plan_of(folder, output, at, **options))[".SRCINFO"].content.decode())


def names(relations):
    return {re.split("[<>=]", relation)[0] for relation in relations}


def by_real_names(text):
    """The AUR's package has two names that are only provided."""
    real = {"absl-py": "python-absl", "miopen": "miopen-hip"}
    return {real.get(name, name) for name in text.split()}


def test_2_3_0_is_the_aur_package_with_real_sums(tmp_path, datadir):
    aur = tomllib.loads((datadir / "aur-2.3.0.toml").read_text())
    info = srcinfo(tmp_path, "tensorflow-rocm", "2.3.0")
    base = info.pop(None)
    assert list(info) == list(aur["package"])
    assert by_real_names(aur["makedepends"]) <= {*base["makedepends"], *base["depends"]}
    for name, declared in aur["package"].items():
        assert by_real_names(declared["depends"]) - {"c-ares"} <= names(info[name]["depends"])
        assert names(info[name]["provides"]) == set(declared["provides"].split())
        assert info[name]["conflicts"] == declared["conflicts"].split()
    assert [re.sub(r"-\w{7}\.patch::.*|::.*", "", source) for source in base["source"]] == [
        "tensorflow-2.3.0.tar.gz",
        "build-against-actual-mkl",
        "numpy1.20",
        "fix_hip_hcc_path",
        "fix_hipcc_path",
        "fix_gpu_atomic_redef",
        "fix_ldexp_float",
        "fix_occupancy_block",
    ]
    assert [digest[:6] for digest in base["sha512sums"]] == [
        *("86aa08", "e51e3f", "df2e03", "7acc2f", "136d91", "75972a", "42fc09", "88c04e")
    ]


def test_depends_cover_what_each_wheel_requires(tmp_path, datadir):
    for version, required in tomllib.loads((datadir / "wheels.toml").read_text()).items():
        python = plan_of(tmp_path, "tensorflow-cpu", version).packages[-1]
        depends = {relation.name for relation in python.depends}
        assert set(required.split()) - depends == set(), version
        assert "tensorboard" not in depends


@pytest.mark.parametrize("version", RELEASES)
@pytest.mark.parametrize("output", ARCH_OUTPUTS)
def test_relations_and_sums(tmp_path, output, version):
    info = srcinfo(tmp_path, output, version)
    base = info.pop(None)
    assert (base["license"], base["options"]) == (["Apache-2.0"], ["!lto"])
    for source, digest in zip(base["source"], base["sha512sums"], strict=True):
        assert len(digest) == 128 or (digest == "SKIP" and "::git+" in source)
    assert set(base["makedepends"]).isdisjoint(base["depends"])
    for name, fields in info.items():
        assert all(entry.endswith(f"={version}") for entry in fields["provides"])
        assert name not in {*names(fields["provides"]), *fields["conflicts"]}
        siblings = [entry for entry in fields["depends"] if names([entry]) <= set(info)]
        library = name.removeprefix("python-")
        assert siblings == ([f"{library}={version}"] if library != name else [])


def test_the_official_names(tmp_path):
    libraries = ["tensorflow", "tensorflow-opt", "tensorflow-cuda", "tensorflow-opt-cuda"]
    info = srcinfo(tmp_path, "tensorflow-official", "2.19.0")
    assert list(info)[1:] == libraries + [f"python-{name}" for name in libraries]
    assert [("cuda" in info[name]["depends"]) for name in libraries] == [False, False, True, True]
    provided = srcinfo(tmp_path, "tensorflow-cpu", "2.19.0")["tensorflow-opt-cpu"]["provides"]
    assert names(provided) == {"tensorflow", "tensorflow-opt", "tensorflow-cpu"}


@pytest.mark.parametrize("version", EVERY_SERIES)
@pytest.mark.parametrize("output", ARCH_OUTPUTS)
def test_a_variant_has_only_its_own_environment_and_its_flags_take_effect(
    tmp_path, output, version
):
    for variant in plan_of(tmp_path, output, version).variants:
        for run in variant.runs:
            text = repr([run.env, run.bazel.arguments, [step.text for step in run.steps]]).lower()
            for other in {"cuda", "rocm"} - set(variant.name.split("-")):
                assert other not in text.replace(f"'tf_need_{other}': '0'", "")
            assert "--config=opt" in run.bazel.options
            assert (run.env["CC_OPT_FLAGS"] != "-march=x86-64") == variant.name.startswith("opt")
            assert ("TF_ROCM_AMDGPU_TARGETS" in run.env) == variant.name.endswith("rocm")


@pytest.mark.parametrize(
    ("version", "bazel", "kind", "runs"),
    [
        ("2.3.0", None, "archive", 1),
        ("2.8.0", None, "archive", 1),
        ("2.11.0", "5.4.0", "archive", 1),
        ("2.14.1", "6.1.0", "archive", 1),
        ("2.17.1", "6.5.0", "archive", 1),
        ("2.18.0", "6.5.0", "git", 1),
        ("2.20.0", "7.4.1", "git", 2),
    ],
)
def test_bazel_source_and_runs(tmp_path, version, bazel, kind, runs):
    plan = plan_of(tmp_path, at=version)
    assert (plan.bazel and plan.bazel.name) == (bazel and f"bazel_nojdk-{bazel}-linux-x86_64")
    assert (plan.source.noun, len(plan.variants[0].runs)) == (kind, runs)
    assert ("bazel" in srcinfo(tmp_path, "tensorflow-rocm", version)[None]["makedepends"]) == (
        bazel is None
    )


@pytest.mark.parametrize("version", ["2.21.0", "2.22.1"])
def test_the_newest_releases_take_their_own_bazel_which_a_bump_pins(tmp_path, version):
    plan = plan_of(tmp_path, "tensorflow-cpu", version)
    assert (plan.bazel.name, bool(plan.bazel.pin)) == ("bazel_nojdk-7.7.0-linux-x86_64", False)
    assert not plan.warnings


@pytest.mark.parametrize("version", ["2.18.0", "2.19.0"])
def test_2_18_and_2_19_lack_only_the_fix_that_has_no_address(tmp_path, version):
    plan = plan_of(tmp_path, "tensorflow-official", version)
    lacking = {fix.name for variant in plan.variants for fix in variant.missing_fixes}
    assert lacking == {"tensorflow-2.18.0-clang19-compat.patch"}
    assert all(patch.source.pin.sha512 for patch in plan.patches)


def test_the_systems_bazel_needs_no_download_and_no_jdk(tmp_path):
    base = srcinfo(tmp_path, "tensorflow-cpu", "2.15.0", settings={"bazel": "system"})[None]
    assert len(base["source"]) == 1
    assert [name for name in base["makedepends"] if re.match("bazel|jdk", name)] == ["bazel"]
