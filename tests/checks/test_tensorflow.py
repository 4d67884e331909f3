"""Against Debian's real TensorFlow 2.14.1."""

import json
import re
import shutil
import time
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support import real
from tests.support.checking import checked, diff, sync_database, write_files
from tests.support.cli import pkggen, start_pkggen
from tests.support.server import Server

pytestmark = pytest.mark.slow
ARCH = ["tensorflow-rocm", "tensorflow-cpu", "tensorflow-official"]
NOTE = "# NOTE: Update Bazel version in tensorflow/tools/ci_build/release/common.sh.oss\n"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def tree(cache, monkeypatch):
    """The arguments that name it. The tests share its index."""
    monkeypatch.setenv("PKGGEN_CACHE", str(cache))
    return ["--at", "2.14.1", "--source", real.tensorflow_tar_gz()]


def test_the_bundled_outputs_are_clean(tmp_path, tree):
    assert checked(tmp_path, *ARCH, "libtensorflow", *tree).brief == []
    (tmp_path / "pkggen.toml").write_text('[[layer]]\nneeds_patch = ""')
    found = checked(tmp_path, "tensorflow-s390x", *tree)
    assert {finding[:2] for finding in found.brief} == {("warning", "requirement")}


def test_libraries_that_upstreams_guides_build_are_known(tmp_path, tree):
    labels = [
        "//tensorflow/lite:libtensorflowlite.so",
        "//tensorflow/lite/c:libtensorflowlite_c.so",
        "//tensorflow/java:libtensorflow_jni.so",
        "//tensorflow/core:protos_all_cc",
        "//tensorflow/python:_pywrap_tensorflow_internal.so",
        "//tensorflow:libtensorflow.so.2",
        "//tensorflow/tools/lib_package:libtensorflow.tar.gz",
    ]
    (tmp_path / "pkggen.toml").write_text(f"[[layer]]\nbazel.targets = {json.dumps(labels)}")
    assert checked(tmp_path, ARCH[1], *tree).brief == []


def test_mistakes_that_only_this_tree_shows(tmp_path, tree):
    layer = """[[layer]]
    bazel.targets = ["//tensorflow:libtensorflow.so.1"]
    wheel.flags = ["--project_name=foo"]
    env.TF_SYSTEM_LIBS = "org_sqlite"
    homebrew.python = "3.13"
    """
    write_files(tmp_path, {"pkggen.toml": layer})
    packages = ["python 3.13.7-1", "python-wrapt 1.17.3-1"]
    dbpath = sync_database(tmp_path / "db", "extra", packages)
    found = checked(tmp_path, ARCH[1], *tree, "--dbpath", dbpath)
    assert found.brief == [
        ("error", "bazel-target", "//tensorflow:libtensorflow.so.1"),
        ("error", "choice", "sqlite"),
        ("error", "python", "3.13"),
        ("error", "wheel-flag", "--project_name"),
        ("warning", "bound", "tensorflow/tools/pip_package/setup.py"),
    ]
    assert "takes only 3.9, 3.10, 3.11" in checked(tmp_path, "libtensorflow", *tree).about("3.13")


def test_each_planted_fault_is_named_with_its_fix(tmp_path, datadir, tree):
    files = {
        "pkggen.toml": (datadir / "planted.toml").read_text(),
        "merged.patch": diff(".bazelversion", f"5.3.0\n{NOTE}", f"6.1.0\n{NOTE}"),
        "stale.patch": diff("configure.py", "no such line\n", "nor this\n"),
    }
    dbpath = sync_database(tmp_path / "db", "extra", ["python-numpy 2-1"])
    with Server() as server:
        server.add("aur.archlinux.org/rpc", aur_has_all_but_typos)
        added = "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+new\n"
        server.add("github.com/tensorflow/tensorflow/pull/1.patch", added.encode())
        write_files(tmp_path, files)
        found = checked(tmp_path, ARCH[0], *tree, "--dbpath", dbpath, mirror=server.url)
    expected = {
        ("error", "patch", "merged.patch"): 'when = "<2.14.1"',
        ("error", "patch", "stale.patch"): "configure.py: hunk 1 fails",
        ("warning", "patch-url", "pull.patch"): "pin a commit",
        ("error", "requirement", "wrapt"): 'add depends = ["python-wrapt"]',
        ("error", "dependency", "python-nunpy"): 'did you mean "python-numpy"',
        ("error", "toolchain", "gcc12"): 'add makedepends = ["gcc12"]',
        ("error", "bazel-config", "avx2_linux"): 'did you mean "avx_linux"',
        ("error", "wheel-flag", "--gpu"): "--rocm",
        ("error", "choice", "pcre"): 'env.TF_SYSTEM_LIBS = "curl"',
        ("error", "bazel-target", "//tensorflow:libtensorflow_gone.so"): "no such target",
        ("error", "bazel-version", "6.1.0"): 'set bazel.version = "6.1.0"',
        ("warning", "bound", "tensorflow/tools/pip_package/setup.py"): "python-numpy is 2",
        ("warning", "variable", "TF_NEED_KAFKA"): "remove it",
        ("error", "edit", ".bazelrc"): 'does not contain "c++98"',
        ("error", "source", "absent.patch"): "put it beside",
    }
    assert found.brief == sorted(expected)
    for (_, _, subject), said in expected.items():
        assert said in found.about(subject)


def aur_has_all_but_typos(exchange):
    names = [name for name in exchange.path.split("&arg%5B%5D=")[1:] if "nunpy" not in name]
    results = [{"Name": unquote(name), "Version": "1-1"} for name in names]
    exchange.reply(200, json.dumps({"results": results}).encode())


def test_a_commit_patch_whose_index_hashes_grew(tmp_path, tree, cache):
    url = f"github.com/tensorflow/tensorflow/commit/{'a' * 40}.patch"
    write_files(tmp_path, {"pkggen.toml": f'[[layer]]\npatches = [{{ url = "https://{url}" }}]'})
    lock = f'format = 1\n[pin."https://{url}"]\nsha512 = "{"0" * 128}"\n'
    write_files(tmp_path, {"pkggen.lock": lock})
    with Server() as server:
        server.add(url, diff("a", "b\n", "c\n").encode())
        (finding,) = checked(tmp_path, ARCH[1], *tree, mirror=server.url).findings
    assert finding["severity"] == "error"
    assert "longer `index` hashes" in finding["fix"]


def test_following_the_fix_for_a_bundled_entry_mends_it(tmp_path, tree):
    old = [ARCH[0], *tree, "--at", "2.11.0"]
    fix = checked(tmp_path, *old).about("avx2_linux").partition("a layer of your own: ")[2]
    write_files(tmp_path, {"pkggen.toml": "[[layer]]\n" + fix.replace(", remove", "\nremove")})
    assert "avx2_linux" not in pkggen(tmp_path, "check", *old, status=1).stdout


def test_the_aurs_2_11_release_in_one_run_and_little_memory(tmp_path, datadir, tree):
    shutil.copy(datadir / "aur-2.11.0.toml", tmp_path / "pkggen.toml")
    cold = {"PKGGEN_CACHE": str(tmp_path / "cache")}
    with start_pkggen(tmp_path, "check", ARCH[0], *tree, "--json", env=cold) as process:
        peak = 0  # not rusage, which counts the memory of pytest, from which it forks
        while process.poll() is None:
            peak = max(peak, peak_kib(process.pid))
        findings = json.load(process.stdout)
    shutil.rmtree(tmp_path / "cache")
    assert 0 < peak * 1024 < 200e6
    subjects = {}
    for finding in findings:
        subjects.setdefault(finding["check"], set()).add(finding["subject"])
    dead = "AWS GCP GDR HDFS IGNITE JEMALLOC KAFKA NGRAPH OPENCL_SYCL S3 VERBS"
    assert subjects.pop("variable") == {
        "TF_IGNORE_MAX_BAZEL_VERSION",
        *(f"TF_NEED_{name}" for name in dead.split()),
    }
    assert subjects == {
        "bazel-config": {"avx2_linux"},
        "bazel-version": {"6.1.0"},
        "wheel-flag": {"--gpu"},
        "choice": {"lmdb"},
        "requirement": {"grpcio", "ml-dtypes", "packaging", "setuptools", "wrapt"},
        "toolchain": {"clang", "cuda"},
    }


def peak_kib(pid):
    time.sleep(0.02)
    match = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(match[1]) if match else 0
