"""One PKGBUILD for several machines."""

import subprocess

import pytest

from tests.support.arch import assert_accepted, makepkg
from tests.support.aur import pin_stand_ins
from tests.support.checking import checked, write_files
from tests.support.cli import pkggen
from tests.support.stubbed import bazel_builds, calls
from tests.support.workspace import configure, plan_of, read_srcinfo, small_recipe, tarball

BOTH = ["x86_64", "aarch64"]
TENSORFLOW = 'output.tensorflow-cpu.machine = ["x86_64", "aarch64"]\n'


def small(folder, *layers, **top):
    output = {"small": {"version": "1.0", "machine": BOTH}}
    return small_recipe(folder, {"a": "a\n"}, *layers, output=output, **top)


@pytest.mark.parametrize("version", [6, 7])
def test_tensorflow_gets_each_machines_bazel_and_flags(tmp_path, version):
    clone = configure(tmp_path / "tensorflow-cpu", TENSORFLOW + 'without = ["opt-cpu"]')
    assert "run `pkggen bump 2.20.0 tensorflow-cpu`" in pkggen(clone, "render", status=1).stderr
    pin_stand_ins(clone, tmp_path / "hosts")
    assert_accepted(clone, version=version)
    base = read_srcinfo((clone / ".SRCINFO").read_text())[None]
    assert base["arch"] == BOTH
    for machine, bazel, march in zip(BOTH, ("x86_64", "arm64"), ("x86-64", "armv8-a"), strict=True):
        assert [url.rpartition("-linux-")[2] for url in base[f"source_{machine}"]] == [bazel]
        found = calls(tmp_path, (clone / "PKGBUILD").read_text(), {"CARCH": machine})
        [install] = (call.argv for call in found if call.argv[-1] == "/src/bin/bazel")
        assert install[2] == f"/src/bazel_nojdk-7.4.1-linux-{bazel}"
        assert [call.env["CC_OPT_FLAGS"] for call in bazel_builds(found)] == [f"-march={march}"] * 2


def test_aarch64_alone_has_nothing_of_x86(tmp_path):
    configure(tmp_path, 'output.tensorflow-cpu.machine = "aarch64"\nwithout = ["opt-cpu"]')
    plan = plan_of(tmp_path, "tensorflow-cpu", "2.15.0")
    [run] = plan.runs
    assert plan.bazel.url.endswith("-linux-arm64")
    assert (run.env["CC_OPT_FLAGS"], "--config=mkl" in run.bazel.options) == (
        "-march=armv8-a",
        False,
    )
    assert not [
        each for package in plan.packages for each in package.depends if "intel" in each.name
    ]


def test_a_variant_with_no_meaning_there_is_refused_unless_it_is_only_built_here(tmp_path):
    said = pkggen(configure(tmp_path, TENSORFLOW), "render", "tensorflow-cpu", status=1).stderr
    assert "(opt-cpu) is not supported on aarch64" in said
    assert 'without = ["opt-cpu"]' in said
    configure(tmp_path, TENSORFLOW + 'without = ["opt-cpu"]')
    plan = plan_of(tmp_path, "tensorflow-cpu", variants=["opt-cpu"], machine="x86_64")
    assert (plan.machine, plan.others) == ("x86_64", ())


@pytest.mark.parametrize("machine", BOTH)
def test_real_makepkg_gives_each_machine_its_own_package(tmp_path, machine):
    work = small(
        tmp_path / "small",
        {"depends": ["all"], "steps": {"install": ["install.sh"]}},
        {"when": "doc", "package": "small-doc", "depends": ["doc"], "provides": ["manual"]},
        {"when": "x86_64", "depends": ["x86"], "makedepends": ["nasm"], "conflicts": ["rival"]},
        {"when": "aarch64 doc", "depends": ["arm-doc"], "optdepends": ["more: for ARM"]},
        {"when": "aarch64", "source": {"url": "https://example.org/arm/small-1.0.tar.gz"}},
        {"when": "x86_64", "source": {"url": "https://example.org/x86/small-1.0.tar.gz"}},
        {"when": "aarch64", "edits": [{"file": "a", "find": "arm", "replace": "ARM"}]},
        {"steps": {"build": ["build.sh"]}},
        splits=["main", "doc"],
    )
    steps = {
        "build.sh": 'cp a "$STAGE"',
        "install.sh": 'install -Dm644 "$STAGE/a" "$DESTDIR/opt/a"',
    }
    write_files(work, steps)
    archives = {f"example.org/{n}/small-1.0.tar.gz": tarball({"a": n}) for n in ("arm", "x86")}
    mirror = write_files(tmp_path / "hosts", archives).as_uri()
    pkggen(work, "bump", "1.0", "--render", mirror=mirror)
    assert_accepted(work)
    pkggen(work, "fetch", "-o", work, mirror=mirror)
    makepkg(work, "--nodeps", env={"CARCH": machine})

    def read(name, member):
        [path] = work.glob(f"{name}-1.0-1-{machine}.pkg.tar*")
        return subprocess.check_output(["bsdtar", "-xOf", path, member], text=True)

    def depends(name):
        lines = read(name, ".PKGINFO").splitlines()
        return sorted(line.split(" = ")[1] for line in lines if line.startswith("depend "))

    is_arm = machine == "aarch64"
    assert read("small", "opt/a") == ("ARM" if is_arm else "x86")
    assert depends("small") == (["all"] if is_arm else ["all", "x86"])
    assert depends("small-doc") == (["all", "arm-doc", "doc"] if is_arm else ["all", "doc", "x86"])


@pytest.mark.parametrize(
    "keys", [{"description": "Other"}, {"options": ["!lto"]}, {"package": "b"}, {"backup": ["b"]}]
)
def test_what_makepkg_has_once_may_not_differ(tmp_path, keys):
    said = pkggen(small(tmp_path, {"when": "aarch64", **keys}), "render", "small", status=1).stderr
    assert f"x86_64 and aarch64 differ in {next(iter(keys))}" in said
    assert "pkggen.toml, line " in said


def test_a_template_that_knows_no_machines_is_refused(tmp_path):
    small(tmp_path, {"when": "aarch64", "depends": ["arm"]})
    write_files(tmp_path, {"templates/PKGBUILD.j2": "pkgname={{ pkgbase }}\n"})
    assert "only some machines have" in pkggen(tmp_path, "render", "small", status=1).stderr


def test_check_looks_at_every_machine(tmp_path):
    edits = [{"file": "a", "find": "absent", "replace": ""}]
    found = checked(small(tmp_path, {"when": "aarch64", "edits": edits}), "small")
    assert found.about("a").startswith("on aarch64: ")


def test_a_formula_is_for_one_machine(tmp_path):
    configure(tmp_path, 'output.libtensorflow.machine = ["x86_64", "aarch64"]')
    assert "machine is a list" in pkggen(tmp_path, "render", "libtensorflow", status=1).stderr
