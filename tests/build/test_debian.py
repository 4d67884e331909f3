"""The miniature TensorFlow through dpkg-buildpackage and Bazel, for s390x, and then under qemu."""

import gzip
import json
import os
import re
import shutil
import tarfile
from types import SimpleNamespace

import pytest

from tests.support import debian, real
from tests.support.cli import pkggen
from tests.support.debian import MAINTAINER, OUTPUT, run
from tests.support.tools import need

LIBDIR = "usr/lib/s390x-linux-gnu"
BYTE_ORDER = """\
#include <stdio.h>
#include <tensorflow/c/c_api.h>
const char *uprv_getICUData_conversion(void);
int main(void) { printf("%s icu=%d\\n", TF_MiniatureBuildInfo(), uprv_getICUData_conversion()[8]); }
"""


def workspace(folder):
    """Its mirror has the stand-ins, and its lock their pins."""
    (folder / "mirror").mkdir()
    (folder / "pkggen.lock").write_text(debian.stand_ins(folder / "mirror"))
    (folder / "pkggen.toml").write_text(MAINTAINER + 'set.distribution = "system"\n')
    return (folder / "mirror").as_uri()


def verdicts(folder, *args, status=0):
    results = json.loads(pkggen(folder, "verify", "--json", *args, status=status).stdout)
    return {each["check"]: each for each in results if each["status"] not in ("passed", "waived")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The one Bazel build that all the tests of this fixture look at."""
    need("dpkg-buildpackage", "dh", "dh_python3", "bazel-4", "s390x-linux-gnu-g++")
    folder = tmp_path_factory.mktemp("s390x")
    mirror, python = workspace(folder), debian.s390x_python()
    pkggen(folder, "render", OUTPUT)
    changelog = folder / "out" / OUTPUT / "debian/changelog"
    changelog.write_text(changelog.read_text().replace("\n\n --", "\n  * My own words.\n\n --"))
    with debian.cache_for_builds() as env:
        env["DEB_BUILD_OPTIONS"] = "parallel=2"
        result = pkggen(folder, "build", OUTPUT, "--python", python, mirror=mirror, env=env)
    debs = sorted((folder / "dist").glob("*.deb"))
    for deb in debs:
        run("dpkg-deb", "--extract", deb, folder / "root")
    return SimpleNamespace(folder=folder, root=folder / "root", debs=debs, said=result.output)


# One test, so that only one of pytest's workers has to build.
@pytest.mark.slow
def test_cross_build(built, subtests):
    for check in (
        _five_packages_that_verify,
        _lintian_finds_no_error,
        _c_program_is_big_endian,
        _autopkgtests_pass,
        _python_package_is_whole,
        _verify_says_what_it_lacks,
        _verify_finds_faults,
    ):
        with subtests.test(check.__name__):
            check(built)


def _five_packages_that_verify(built):
    names = ["libtensorflow-cc2", "libtensorflow-dev", "libtensorflow-framework2"]
    names += ["libtensorflow2", "python3-tensorflow"]
    assert [deb.name for deb in built.debs] == [f"{name}_2.11.0-1_s390x.deb" for name in names]
    depends = "".join(run("dpkg-deb", "--field", deb, "Depends") for deb in built.debs)
    assert "libstdc++6" in depends
    assert "cross" not in depends
    assert ":s390x" not in depends
    assert "Python program add.py: 1 + 2 = 3 in TensorFlow 2.11.0" in built.said
    assert "0 failed, 0 not run, 1 waived\n" in built.said
    assert not re.search("without these build dependencies.*(patchelf|libarchive)", built.said)
    assert "the bootstrapped bazel: build" in (built.folder / f"dist/{OUTPUT}.log").read_text()


def _lintian_finds_no_error(built):
    need("lintian")
    said = run("lintian", "--fail-on=error", *built.folder.glob("dist/*.changes"))
    assert "W: tensorflow source" not in said


def _c_program_is_big_endian(built):
    env = {
        **os.environ,
        "PKG_CONFIG_LIBDIR": f"{built.root}/{LIBDIR}/pkgconfig",
        "PKG_CONFIG_SYSROOT_DIR": str(built.root),
        "LD_LIBRARY_PATH": f"{built.root}/{LIBDIR}",
    }
    flags = run("pkg-config", "--cflags", "--libs", "tensorflow", env=env).split()
    program = built.folder / "byte-order"
    run("s390x-linux-gnu-gcc", "-xc", "-", "-o", program, *flags, stdin=BYTE_ORDER)
    output = run("qemu-s390x-static", "-L", "/usr/s390x-linux-gnu", program, env=env)
    assert output.endswith("byteorder=big icu=1\n")


def _autopkgtests_pass(built):
    python = debian.s390x_python()
    qemu = f'exec qemu-s390x-static -L {python.parents[2]} {python} -B "$@"'
    env = {
        **os.environ,
        "AUTOPKGTEST_TMP": str(built.folder),
        "PYTHON": str(debian.stub(built.folder / "bin", "python", qemu)),
        "PYTHONPATH": f"{built.root}/usr/lib/python3/dist-packages",
    }
    output = run("debian/tests/add-py", cwd=built.folder / "out" / OUTPUT, env=env)
    assert output == "1 + 2 = 3 in TensorFlow 2.11.0\n"


def _python_package_is_whole(built):
    assert list(built.root.glob("usr/lib/python3/dist-packages/tensorflow_io_gcs_filesystem/*.py"))
    assert (built.root / "usr/bin/saved_model_cli").read_text().startswith("#! /usr/bin/python3\n")
    assert "python3 (<< 3." in run("dpkg-deb", "--field", built.debs[-1], "Depends")
    docs = built.root / "usr/share/doc/python3-tensorflow"
    assert b"serialize_tensor" in gzip.decompress((docs / "NEWS.Debian.gz").read_bytes())
    assert b"My own words" in gzip.decompress((docs / "changelog.Debian.gz").read_bytes())


def _verify_says_what_it_lacks(built):
    [result] = verdicts(built.folder, built.debs[-1], "--run").values()
    assert result["status"] == "not run"
    assert "--python" in result["detail"]
    [result] = verdicts(built.folder, built.debs[2]).values()
    assert result["detail"] == "give libtensorflow-cc2, libtensorflow-dev, libtensorflow2 too"


def _verify_finds_faults(built):
    tree, bad = built.folder / "bad", built.folder / "bad.deb"
    run("dpkg-deb", "--raw-extract", built.debs[0], tree)
    control = tree / "DEBIAN/control"
    control.write_text(control.read_text().replace("libstdc++6", "libstdc++6-s390x-cross"))
    shutil.copy(built.root / LIBDIR / "libtensorflow.so.2.11.0", tree / LIBDIR)
    run("dpkg-deb", "--build", tree, bad)
    faults = verdicts(built.folder, bad, *built.debs[1:], status=1)
    assert "libstdc++6-s390x-cross" in faults["control fields"]["detail"]
    assert "libtensorflow.so.2.11.0 is in both" in faults["it unpacks"]["detail"]


@pytest.fixture
def roomy():
    with debian.scratch() as folder:
        yield folder


@pytest.mark.slow
@pytest.mark.trial
def test_source_package_of_the_real_tree_loses_nothing(roomy):
    need("dpkg-source")
    mirror, archive = workspace(roomy), real.tensorflow_tar_gz()
    (roomy / "empty.patch").write_text(debian.EMPTY_FILE.replace("BUILD", "EMPTY"))
    with (roomy / "pkggen.toml").open("a") as recipe:
        recipe.write(
            '[[layer]]\npatches = [{ file = "empty.patch" }]\nsteps.prepare = ["stop.sh"]\n'
            'remove.steps.prepare = ["steps/debian/big-endian-icu.sh"]\n'
        )
    (roomy / "stop.sh").write_text("exit 3  # the tree is patched: that is far enough")
    options = ["--at=2.14.1", "--source", archive, "--source-only", "--no-check"]
    with debian.cache_for_builds() as env:
        pkggen(roomy, "build", OUTPUT, *options, mirror=mirror, env=env)
    assert not list(roomy.glob("dist/*.deb"))
    run("dpkg-source", "--extract", "dist/tensorflow_2.14.1-1.dsc", "tree", cwd=roomy)
    with pytest.raises(AssertionError, match=r"patching file third_party/tf_runtime/EMPTY"):
        run(roomy / "tree/debian/steps", "build")

    patched = roomy / "tree/debian/work/trees/tensorflow-cpu"
    assert (patched / "third_party/tf_runtime/EMPTY").read_bytes() == b""
    with tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            path = patched / member.name.partition("/")[2]
            if member.isfile():
                assert path.read_bytes() == tar.extractfile(member).read()
                assert path.stat().st_mode & 0o100 == member.mode & 0o100
            else:
                assert os.path.lexists(path)
        assert len(tar.members) > 30_000


def test_rendered_folder_lays_out_its_own_sources(tmp_path):
    mirror = workspace(tmp_path)
    pkggen(tmp_path, "bump", "2.11.0", OUTPUT, "--render", "--no-check", mirror=mirror)
    folder = tmp_path / "out" / OUTPUT
    script = folder / "debian/lay-out"
    online = os.environ | {"PKGGEN_MIRROR": f"https://={mirror}/", "PKGGEN_OFFLINE": "0"}
    offline = online | {"PKGGEN_OFFLINE": "1"}
    with pytest.raises(AssertionError, match="offline, and"):
        run(script, env=offline)
    assert run(script, env=online) == f"{folder}/tensorflow-2.11.0\n"
    [extras] = folder.glob("*.orig-extras-*.tar.gz")
    first = extras.read_bytes()
    with tarfile.open(extras) as tar:
        assert len(tar.getnames()) == 6
    with pytest.raises(AssertionError, match="is in the way"):
        run(script, env=offline)

    shutil.rmtree(folder / "tensorflow-2.11.0")
    pkggen(tmp_path, "fetch", OUTPUT, "-o", tmp_path / "fetched")
    run(script, tmp_path / "fetched", env=offline)
    assert extras.read_bytes() == first

    shutil.rmtree(folder / "tensorflow-2.11.0")
    [served] = tmp_path.glob("mirror/**/tf_v2.11.0.patch")
    served.write_text("another patch")
    with pytest.raises(AssertionError, match=r"tf_v2.11.0.patch does not match its pin"):
        run(script, tmp_path / "new/downloads", env=online)
    assert not list(tmp_path.glob("new/downloads/tf_v2.11.0*.patch"))
    assert not (folder / "tensorflow-2.11.0").exists()


@pytest.mark.parametrize("distribution", ["ubuntu-20.04", "ubuntu-22.04", "system"])
def test_check_finds_no_error(tmp_path, distribution):
    options = [f"--set=distribution={distribution}", "--json"]
    result = pkggen(tmp_path, "check", OUTPUT, *options, mirror=workspace(tmp_path))
    [finding] = json.loads(result.stdout)
    assert (finding["severity"], finding["check"]) == ("warning", "requirement")
    assert "google-pasta" in finding["message"]


def test_wrong_python_is_refused_before_any_download(tmp_path):
    need("dpkg-buildpackage", "dh", "s390x-linux-gnu-gcc")
    options = ["--set=python_version=3.7", "--python", real.SYSTEM_PYTHON, "--no-check"]
    options += ["--set=distribution=system"]
    with debian.cache_for_builds() as env:
        result = pkggen(tmp_path, "build", OUTPUT, *options, status=1, env=env)
    assert f"for Python 3.7, which {real.SYSTEM_PYTHON} is not" in result.stderr


def test_a_cross_build_needs_the_compiler_that_it_will_call(tmp_path):
    need("dpkg-buildpackage", "dh", "s390x-linux-gnu-gcc")
    (tmp_path / "pkggen.toml").write_text('[[layer]]\ndebian.gcc = "3"\n')
    with debian.cache_for_builds() as env:
        result = pkggen(tmp_path, "build", OUTPUT, "--no-check", status=1, env=env | {"CC": None})
    assert "without s390x-linux-gnu-gcc-3" in result.stderr
    assert "install: g++-3-s390x-linux-gnu" in result.stderr
