"""`build --prebuilt`: real TensorFlow, and the wheels that cannot serve."""

import os
import platform
import subprocess
import zipfile

import pytest

from pkggen.build.prebuilt import read_prebuilt
from tests.support import real
from tests.support.building import build, manifest, package
from tests.support.cli import pkggen, snapshot

LIBRARIES = ["tensorflow/libtensorflow_cc.so.2", "tensorflow/libtensorflow_framework.so.2"]
OURS = "cp{}{}".format(*platform.python_version_tuple())


def wheel(folder, name, members=LIBRARIES):
    with zipfile.ZipFile(folder / name, "w") as archive:
        for member in members:
            archive.writestr(member, "")
    return folder / name


@pytest.mark.slow
@pytest.mark.trial
def test_the_official_wheel_becomes_two_packages_that_pass_everything(tmp_path):
    official = real.wheel("tensorflow-cpu==2.15.0")
    args = ("--variant", "cpu", "--prebuilt", official, "--python", real.python_for(official))
    done = build(tmp_path / "work", "tensorflow-cpu", *args)
    assert "verify: 23 passed, 0 failed, 0 not run, 3 waived\n" in done.stdout
    assert "add.cc, add.py, version.c: The official wheels need AVX" in done.stdout
    assert "1 + 2 = 3 in TensorFlow 2.15.0" in done.stdout
    assert manifest(tmp_path / "work")["local"] == {"prebuilt": str(official)}
    module = package(tmp_path / "work", "python-tensorflow-cpu")
    listing = subprocess.check_output(["bsdtar", "-tvf", module, "*/libtensorflow_*"], text=True)
    assert "/libtensorflow_cc.so.2 -> ../../../libtensorflow_cc.so.2\n" in listing
    assert "/libtensorflow_framework.so.2 -> ../../../libtensorflow_framework.so" in listing
    library = package(tmp_path / "work", "tensorflow-cpu")
    licence = ["bsdtar", "-xOf", library, "usr/share/licenses/tensorflow-cpu/LICENSE"]
    assert "Apache License" in subprocess.check_output(licence, text=True)


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("TEST_ROCM_WHEEL"), reason="on request: TEST_ROCM_WHEEL=1")
@pytest.mark.trial
def test_amds_wheel_becomes_two_packages_with_no_failed_check(tmp_path):
    amds = real.wheel("tensorflow-rocm==2.14.0.600")
    done = build(tmp_path / "work", "tensorflow-rocm", "--variant", "rocm", "--prebuilt", amds)
    assert "verify: 19 passed, 0 failed, 6 not run, 2 waived\n" in done.stdout


@pytest.mark.parametrize(
    ("name", "members", "reason"),
    [
        (f"t-2.11.0-{OURS}-{OURS}-linux_x86_64.whl", LIBRARIES[1:], "it has no libtensorflow_cc"),
        ("t-2.15.0-py3-none-any.whl", ["libtensorflow_cc.so.1"], "has no libtensorflow_cc.so.2:"),
        ("t-2.15.0-cp39-cp39-linux_x86_64.whl", LIBRARIES, "it is for cp39, not for Python 3."),
        (f"t-2.15.0-{OURS}-{OURS}-manylinux2014_aarch64.whl", LIBRARIES, "not for Linux on x86_64"),
        (f"t-2.15.0-{OURS}-{OURS}-macosx_12_0_x86_64.whl", LIBRARIES, "not for Linux on x86_64"),
        ("tensorflow.zip", LIBRARIES, "is not a wheel"),
    ],
)
def test_a_wheel_that_cannot_serve_is_refused_with_the_reason(tmp_path, name, members, reason):
    (work := tmp_path / "work").mkdir()
    args = ("tensorflow-cpu", "--variant", "cpu", "--prebuilt", wheel(tmp_path, name, members))
    assert reason in build(work, *args, status=1).stderr
    assert snapshot(work) == {}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--at", "2.11.0"], "--at is 2.11.0, but the wheel is 2.15.0"),
        (["--source", "."], "takes no --source"),
        (["--variant", "cpu", "--variant", "opt-cpu"], "just one --variant"),
        (["--source-only"], "the arch target has no --source-only"),
    ],
)
def test_options_that_do_not_go_with_it(tmp_path, more, message):
    path = wheel(tmp_path, "t-2.15.0.post1-py3-none-any.whl")
    result = pkggen(tmp_path, "build", "tensorflow-cpu", "--prebuilt", path, *more, status=2)
    assert message in result.stderr


def test_libraries_beside_a_wheel_are_known_by_their_soname(tmp_path):
    wheel(tmp_path, "t-2.12.0rc1-py3-none-any.whl")
    (tmp_path / "lib").mkdir()
    library = tmp_path / "lib/libtensorflow_cc.so.2.12.0"
    link = ["cc", "-shared", "-xc", "/dev/null", "-Wl,-soname,libtensorflow_cc.so.2", "-o", library]
    subprocess.run(link, check=True)
    (tmp_path / "lib/libtensorflow_cc.so-2.params").write_text("Bazel leaves these")
    prebuilt = read_prebuilt(tmp_path)
    assert str(prebuilt.version) == "2.12.0-rc1"
    assert prebuilt.libraries == {"libtensorflow_cc.so.2": library}
