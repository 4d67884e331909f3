"""A machine on which build.sh runs without the network: see README.md."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from tests.support import miniature, real
from tests.support.cli import pkggen
from tests.support.needs import need

HERE = Path(__file__).parent
GIT = ["git", "-c", "user.name=pkggen tests", "-c", "user.email=tests@example.org"]

# What the recipes and the miniature TensorFlow ask pip for, and never import.
EMPTY_WHEELS = {
    **dict.fromkeys(["absl_py", "google_pasta", "six", "wrapt", "termcolor", "mock"], "9"),
    **dict.fromkeys(["keras_preprocessing", "keras_applications", "opt_einsum"], "9"),
    **dict.fromkeys(["numpy", "protobuf", "typeguard", "plaidml", "requests"], "1"),
}

# The real releases want an older Python than the tests have.
ANY_PYTHON = """
[[layer]]
recipe = "tensorflow"
script.tools.python = ">=3.5"
"""

# A venv in a tenth of a second: it borrows pip, and may be told that it is on a Mac.
_QUICK_PYTHON = """#!/usr/bin/env bash
[[ "$1 $2" == "-m venv" ]] || exec {python} "$@"
{python} -m venv --without-pip "$3"
site=$(echo "$3"/lib/python*/site-packages)
echo {borrowed} >"$site/borrowed.pth"
[[ $(uname -s) != Darwin ]] || echo '{mac}' >"$site/mac.pth"
"""
_AS_A_MAC = (
    'import platform; platform.system = lambda: "Darwin"; '
    'platform.mac_ver = lambda: ("12.6.1", ("", "", ""), "arm64")'
)
_MAC_PYTHON = """#!/usr/bin/env bash
[[ $2 != *platform.machine* ]] || exec echo "${MAC_PYTHON_MACHINE:-$(uname -m)}"
exec quick-python "$@"
"""


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def git(folder, *args):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run([*GIT, *args], cwd=folder, env=env, check=True, capture_output=True)
    return done.stdout.decode().strip()


def commit(folder, tag):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", tag)
    git(folder, "tag", "--force", tag)
    return git(folder, "rev-parse", "HEAD")


def _lay_over(dest, part, version):
    """Add each file of projects/PART to the end of its namesake in `dest`."""
    folder = HERE / "projects" / part
    for path in folder.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            copy = dest / path.relative_to(folder)
            text = (copy.read_text() if copy.exists() else "") + path.read_text()
            write(copy, text.replace("@VERSION@", version), 0o755 if "#!" in text else 0o644)


def project(name, dest, version="0"):
    """Write a miniature project as a git repository, tagged vVERSION."""
    add_on = name in ("io", "addons", "text")
    if add_on:
        _lay_over(dest, "common", version)
    _lay_over(dest, name, version)
    if name == "text" and Version(version) >= Version("2.9"):
        _lay_over(dest, "text-2.9", version)
    if add_on:
        shutil.copytree(miniature.SOURCES / "common/third_party/stubs", dest / "third_party/stubs")
    commit(dest, f"v{version}")
    return dest


def empty_wheel(folder, name, version, requires=None):
    info = f"{name}-{version}.dist-info"
    path = folder / f"{name}-{version}-py3-none-any.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        if requires:
            metadata += f"Requires-Dist: {requires}\n"
        wheel.writestr(f"{info}/METADATA", metadata)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


def _build_tools():
    def fill(folder):
        pip, names = [sys.executable, "-m", "pip", "--quiet"], ["setuptools", "wheel", "packaging"]
        subprocess.run([*pip, "download", "--dest", folder / "wheels", *names], check=True)
        # One that the system's Python runs, and that does not ask macOS for certificates.
        site = ["--target", folder / "site", "pip==24.0", *names]
        subprocess.run([*pip, "install", *site], check=True)

    return real.cached("script-build-tools", fill)


@dataclass
class Machine:
    """A workspace whose path has a space, upstream's hosts as a folder, and tools on PATH."""

    top: Path
    mac: bool = False

    def __post_init__(self):
        need("curl", "unzip")
        self.workspace, self.upstream = self.top / "my work", self.top / "upstream"
        self.home, self.bin, self.calls = self.top / "home", self.top / "bin", self.top / "calls"
        for folder in (self.workspace, self.upstream, self.home):
            folder.mkdir(parents=True)
        write(self.calls, "", 0o666)
        shutil.copytree(HERE / "bin", self.top / "stand-ins")
        tools = _build_tools()
        shutil.copytree(tools / "wheels", self.top / "registry")
        for name, version in EMPTY_WHEELS.items():
            empty_wheel(self.top / "registry", name, version)
        quick = {"python": real.SYSTEM_PYTHON, "borrowed": tools / "site", "mac": _AS_A_MAC}
        self.tool("quick-python", _QUICK_PYTHON.format(**quick))
        self.tool("python3", _MAC_PYTHON if self.mac else _QUICK_PYTHON.format(**quick))
        self.tool("labelled-bazel", (HERE / "bin/labelled-bazel").read_text())
        self.tool("rsync", "#!/bin/sh\nexit 1\n")
        if self.mac:
            shutil.copytree(HERE / "mac", self.bin, dirs_exist_ok=True)
            (self.bin / "tar").symlink_to(shutil.which("bsdtar"))
        else:
            self.tool("bazelisk", (HERE / "bin/bazelisk").read_text())

    def tool(self, name, text):
        write(self.bin / name, text, 0o755)

    def reports(self, name, version):
        self.tool(name, f"#!/bin/sh\necho '{name} version {version}'\n")

    def bazel_is(self, version):
        self.tool("bazel", f'#!/bin/sh\nBAZEL_LABEL={version} exec labelled-bazel "$@"\n')

    @property
    def env(self):
        return {
            "PATH": f"{self.bin}:{self.home}/brew/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "USER": "builder",
            "LC_ALL": "C.UTF-8",
            # As near to a Mac's bash as a newer one comes.
            "BASH_COMPAT": "3.2",
            "CALLS": str(self.calls),
            "STAND_INS": str(self.top / "stand-ins"),
            "PKGGEN_MIRROR": f"https://={self.upstream.as_uri()}/",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.top / "registry"),
        }

    def called(self, pattern):
        return re.findall(pattern, self.calls.read_text(), re.MULTILINE)

    def publish(self, name, version):
        owner = "NervanaSystems" if name == "ngraph" else "tensorflow"
        return project(name, self.upstream / "github.com" / owner / f"{name}.git", version)

    def publish_tensorflow(self, version):
        folder = self.upstream / "github.com/tensorflow/tensorflow/archive"
        tree = miniature.tree(folder, version)
        if version.startswith("1.14."):
            _lay_over(tree, "tensorflow-1.14", version)
            build = tree / "tensorflow/BUILD"
            build.write_text(build.read_text().replace('":cc_api",', '":cc_api", ":grpc",'))
        with tarfile.open(folder / f"v{version}.tar.gz", "w:gz") as tar:
            tar.add(tree, tree.name)

    def publish_ngraph_stack(self, ngraph="0.23.0-rc.5"):
        self.publish_tensorflow("1.14.0")
        self.publish("ngraph", ngraph)
        project("bridge", self.upstream / "github.com/tensorflow/ngraph-bridge.git", "0.16.0-rc2")

    def publish_bazel(self, version):
        folder = self.upstream / "github.com/bazelbuild/bazel/releases/download" / version
        folder.mkdir(parents=True)
        with zipfile.ZipFile(folder / f"bazel-{version}-dist.zip", "w") as archive:
            archive.write(HERE / "projects/bazel/compile.sh", "compile.sh")

    def pkggen(self, *args, status=0, env=None):
        env = {"PKGGEN_CACHE": str(self.top / "cache"), **(env or {}), "PKGGEN_MIRROR": None}
        return pkggen(self.workspace, *args, status=status, mirror=self.upstream.as_uri(), env=env)

    def pin(self, version, output, *args):
        return self.pkggen("bump", version, output, "--repin", "--render", *args)

    def run(self, output, *args, status=0, cwd=None, env=None):
        done = subprocess.run(
            [self.workspace / "out" / output / "build.sh", *args],
            cwd=cwd or self.workspace,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert status in (None, done.returncode), done.stderr
        return done


def in_venv(work, code):
    """What the code prints in the venv of this work folder."""
    done = subprocess.run([work / "venv/bin/python", "-I", "-c", code], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()
