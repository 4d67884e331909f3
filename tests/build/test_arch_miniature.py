"""The bundled recipe's own steps take the miniature through real Bazel and makepkg."""

import hashlib
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from pkggen import bundled
from pkggen.targets.output import render
from tests.support import miniature
from tests.support.arch import makepkg
from tests.support.aur import mirror_patches
from tests.support.building import build, manifest, package, unpack
from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.stubbed import bazel_builds, calls
from tests.support.tools import make_writable, need
from tests.support.workspace import configure, plan_of
from trials.bazels import bazel_for

pytestmark = pytest.mark.slow

ROCM = ["tensorflow-rocm", "tensorflow-opt-rocm"]
ROCM += [f"python-{name}" for name in ROCM]
SYSTEM_BAZEL = 'set = { bazel = "system", gpu_targets = ["gfx1030"] }\n'
BUILD_INFO = """
import ctypes, sys
info = ctypes.CDLL(sys.argv[1]).TF_MiniatureBuildInfo
info.restype = ctypes.c_char_p
print(info().decode())
"""
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {{}}
http {{
  access_log access.log;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{
    listen 127.0.0.1:{port}; root store; client_max_body_size 0;
    dav_methods PUT; create_full_put_path on;
  }}
}}
"""


@contextmanager
def nginx(folder):
    need("nginx")
    (folder / "store").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX.format(port=port))
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as server:
        try:
            while not (folder / "nginx.pid").exists():
                assert server.poll() is None
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def what_reached_the_compiler(folder, name):
    library = unpack(package(folder, name), folder / name) / "usr/lib/libtensorflow.so"
    line = subprocess.check_output([sys.executable, "-c", BUILD_INFO, library], text=True)
    return dict(pair.split("=") for pair in line.split())


def assert_four_working_packages(folder):
    made = manifest(folder)
    assert {result["status"] for result in made["verify"]} == {"passed"}
    assert len([result for result in made["verify"] if result["name"] == "program"]) == 10
    assert all(package(folder, name) for name in ROCM)
    assert len(list(folder.glob("dist/*/*.whl"))) == 2
    for file in made["files"]:
        content = (folder / "dist" / file["name"]).read_bytes()
        assert file["sha512"] == hashlib.sha512(content).hexdigest()
    plain, opt = (what_reached_the_compiler(folder, name) for name in ROCM[:2])
    assert (plain["bmi2"], plain["avx"], opt["bmi2"], opt["avx"]) == ("0", "0", "1", "1")
    assert {(info["rocm"], info["amdgpu"]) for info in (plain, opt)} == {("1", "gfx1030")}
    [module] = unpack(package(folder, ROCM[2]), folder / ROCM[2]).glob("usr/lib/*/*/tensorflow")
    assert str((module / "include").readlink()) == "../../../../include/tensorflow"
    assert "Requires-Dist: six\n" in next(module.parent.glob("*-info/METADATA")).read_text()


def test_a_gpu_variant_that_was_built_without_its_gpu_fails(tmp_path):
    need("bazel-4")
    layer = '[[layer]]\nwhen = "rocm"\nenv.TF_NEED_ROCM = "0"'
    work = configure(tmp_path / "work", SYSTEM_BAZEL + layer)
    tree = miniature.tree(tmp_path, "2.11.0")
    args = ("tensorflow-rocm", "--at", "2.11.0", "--source", tree, "--variant", "rocm")
    assert "TF_NEED_ROCM is 0" in build(work, *args, status=1).stderr
    said = build(work, *args, "--no-check", status=1).stdout
    assert "the library was built for the CPU alone" in said
    assert "the module was built for the CPU alone" in said
    assert " 2 failed, " in said


def test_2_11_with_a_typo_in_an_install_step_and_a_remote_cache(tmp_path):
    need("bazel-4")
    tree = miniature.tree(tmp_path, "2.11.0")
    first = configure(tmp_path / "first", SYSTEM_BAZEL)
    step = first / "steps/install-wheel.sh"
    step.parent.mkdir()
    step.write_text("instal -d here\n")
    with nginx(tmp_path / "nginx") as url:
        args = ("tensorflow-rocm", "--at", "2.11.0", "--source", tree, "--remote-cache", url)

        failed = build(first, *args, "--variant", "rocm", status=1).stderr
        assert "makepkg failed in package_python-tensorflow-rocm()" in failed
        assert "instal: command not found" in failed
        assert [path.name for path in (first / "dist").iterdir()] == ["tensorflow-rocm.log"]

        shutil.copy(bundled.VARIANTS / "tensorflow/steps/install-wheel.sh", step)
        progress = build(first, *args, "--no-check").stderr.splitlines()
        assert "rocm: already compiled; repackaging" in progress
        assert [line for line in progress if line.endswith("build()")] == ["opt-rocm: build()"]
        assert (first / "dist/tensorflow-rocm.log").read_text().count(" processes: ") == 1
        assert any(line.endswith(" actions") for line in progress)
        assert_four_working_packages(first)
        assert manifest(first)["local"] == {"source": str(tree)}

        second = configure(tmp_path / "second", SYSTEM_BAZEL)
        progress = build(second, *args, "--no-check", "--variant", "rocm", "--no-verify").stderr
    [summary] = [line for line in progress.splitlines() if " processes: " in line]
    assert "remote cache hit" in summary
    assert "local" not in summary
    assert '"GET /cas/' in (tmp_path / "nginx/access.log").read_text()


HAND_KEPT = r"""pkgbase=tensorflow-cpu
pkgname=(tensorflow-cpu python-tensorflow-cpu)
pkgver=2.11.0
pkgrel=3
arch=(x86_64)
source=("https://github.com/tensorflow/tensorflow/archive/v$pkgver.tar.gz")
sha512sums=(SKIP)
build() {
  cd tensorflow-$pkgver
  export PYTHON_BIN_PATH=$(command -v python) CC_OPT_FLAGS=-march=haswell
  export USE_DEFAULT_PYTHON_LIB_PATH=1 TF_NEED_ROCM=0 TF_NEED_CUDA=0
  ./configure
  bazel build -c opt //tensorflow:libtensorflow{,_cc}.so \
    //tensorflow/tools/pip_package:build_pip_package
  bazel-bin/tensorflow/tools/pip_package/build_pip_package "$srcdir/wheel"
}
check() {
  ls tensorflow-$pkgver/bazel-bin/tensorflow/libtensorflow.so >"$srcdir/tensorflow-$pkgver/tested"
}
package_tensorflow-cpu() {
  install -Dm644 tensorflow-$pkgver/tested "$pkgdir/usr/share/$pkgname/tested"
}
package_python-tensorflow-cpu() { :; }
"""


def test_an_adopted_clone_builds_as_it_did_and_keeps_its_own_test_and_file(tmp_path):
    need("bazel-4")
    clone = write_files(tmp_path / "clone", {"PKGBUILD": HAND_KEPT})
    write_files(clone, {".SRCINFO": "pkgbase = tensorflow-cpu\npkgver = 2.11.0\npkgrel = 3\n"})
    pkggen(clone, "render")
    build(clone, "--source", miniature.tree(tmp_path, "2.11.0"), "--no-check")
    # Without --config=opt, which the recipe would add, CC_OPT_FLAGS does not reach the compiler.
    assert what_reached_the_compiler(clone, "tensorflow-cpu")["bmi2"] == "0"
    tested = clone / "tensorflow-cpu/usr/share/tensorflow-cpu/tested"
    assert tested.read_text() == "bazel-bin/tensorflow/libtensorflow.so\n"


def test_2_20_from_amds_git_tag_with_a_bazel_of_ones_own(tmp_path):
    need("bazel-4")
    hosts, tag = tmp_path / "hosts", "v2.20.0-rocm-enhanced"
    fork = hosts / "github.com/ROCmSoftwarePlatform/tensorflow-upstream.git"
    miniature.git_repository(fork, "2.20.0", tag)
    work = configure(tmp_path / "work", SYSTEM_BAZEL)
    mirror_patches(hosts, plan_of(work, at="2.20.0"))
    pkggen(
        work, "bump", "2.20.0", "tensorflow-rocm", "--repin", "--no-check", mirror=hosts.as_uri()
    )
    configure(work, 'set.gpu_targets = ["gfx1030"]')
    done = build(work, "tensorflow-rocm", "--bazel", "bazel", mirror=hosts.as_uri())
    assert done.stderr.count(" processes: ") == 4
    # pkggen's own cache takes the place of the PKGBUILD's.
    [src] = tmp_path.glob("work.cache/builds/*/makepkg/src")
    assert not (src / "bazel-cache").exists()
    assert_four_working_packages(work)
    made = manifest(work)
    assert made["local"] == {"bazel": shutil.which("bazel")}
    assert [len(source.get("commit", "")) for source in made["sources"]] == [40, *[0] * 6]
    assert list(work.glob("dist/rocm/tensorflow-2.20.0-cp*.whl"))
    again = build(work, "tensorflow-rocm", "--prebuilt", work / "dist/rocm", "-o", tmp_path / "o")
    assert "verify: 28 passed, 0 failed, 0 not run\n" in again.stdout


def test_the_committed_pkgbuild_builds_as_an_aur_helper_runs_it(tmp_path):
    """With a pinned Bazel, for which a launcher of this machine's stands in."""
    need("bazel-4")
    hosts = tmp_path / "hosts"
    archives = hosts / "github.com/tensorflow/tensorflow/archive"
    miniature.archive(archives, "2.11.0").rename(archives / "v2.11.0.tar.gz")
    bazel = hosts / "github.com/bazelbuild/bazel/releases/download/5.4.0"
    bazel.mkdir(parents=True)
    launcher = '#!/bin/sh\necho "$1" >>"$HOME/calls"\nexec /usr/bin/bazel "$@"\n'
    (bazel / "bazel_nojdk-5.4.0-linux-x86_64").write_text(launcher)
    text = 'without = ["opt-rocm"]\n[[layer]]\nremove.env = ["JAVA_HOME"]'
    clone = configure(tmp_path / "tensorflow-rocm", text)
    pkggen(clone, "bump", "2.11.0", "--repin", "--render", "--no-check", mirror=hosts.as_uri())
    pkggen(clone, "fetch", "-o", clone)
    make_writable(clone)

    makepkg(clone, "--nodeps", "--nobuild")
    makepkg(clone, "--nodeps", "--noextract")
    assert "build\nshutdown\n" in (tmp_path / "tensorflow-rocm.home/calls").read_text()
    assert len(list(clone.glob("*.pkg.tar*"))) == 2
    assert "--config=rocm" in (clone / "src/tensorflow-rocm/.tf_configure.bazelrc").read_text()


def test_2_20_as_a_snapshot_fails_verify_and_the_packages_are_named(tmp_path):
    need("bazel-4")
    hosts, tree = tmp_path / "hosts", miniature.tree(tmp_path, "2.20.0")
    fixes = [patch.label for patch in plan_of(tmp_path, at="2.20.0").variants[0].runs[1].patches]
    layer = {"remove": {"patches": fixes, "bazel": {"flags": ["--repo_env=ML_WHEEL_TYPE=release"]}}}
    work = configure(tmp_path / "work", {"set": {"bazel": "system"}, "layer": [layer]})
    args = ("tensorflow-cpu", "--variant", "cpu", "--source", tree, "--no-analyze")
    done = build(work, *args, mirror=hosts.as_uri(), status=1)
    assert 'it printed "TensorFlow 2.20.0-dev0+selfbuilt", not "TensorFlow 2.20.0"' in done.stdout
    folder, *names = re.search(r"they are in (.*), .*\n +(.*)\n +(.*)", done.stderr).groups()
    assert all(Path(folder, name).is_file() for name in names)


def test_the_exported_gpus_win_over_cuda_clangs_own(tmp_path):
    """Bazel 4 cannot take a --repo_env from the environment, so this needs a later one."""
    need("micromamba")
    tree = miniature.tree(tmp_path, "2.20.0")
    pkgbuild = render(plan_of(tmp_path, "tensorflow-official", "2.20.0"))["PKGBUILD"]
    call = bazel_builds(calls(tmp_path, pkgbuild.content.decode()))[-1]
    (tree / ".bazelversion").unlink()
    (tree / ".tf_configure.bazelrc").write_text("build:opt --copt=-O2\n")
    flags = [word for word in call.argv[2:] if word.startswith("--")]
    bazel = [bazel_for("6"), "--batch", f"--output_base={tmp_path / 'base'}", "build", "--nobuild"]
    env = call.env | {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "USER": "builder"}
    subprocess.run([*bazel, *flags, "@settings//:all"], cwd=tree, env=env, capture_output=True)
    settings = (tmp_path / "base/external/settings/settings.bzl").read_text()
    assert f'CAPABILITIES = "{call.env["HERMETIC_CUDA_COMPUTE_CAPABILITIES"]}"' in settings
    assert "sm_52," in settings
