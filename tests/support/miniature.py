"""Releases of the miniature TensorFlow, which tests/miniature/README.md describes."""

import gzip
import io
import os
import re
import subprocess
import tarfile
from pathlib import Path

SOURCES = Path(__file__).parent.parent / "miniature"
SETUP = "tensorflow/tools/pip_package/setup.py"
EPOCH = 1_700_000_000

# What the real releases ask for in .bazelversion, each from that release on.
BAZEL = {
    (1, 14): "0.24.1",
    (2, 3): "3.1.0",
    (2, 5): "3.7.2",
    (2, 8): "4.2.1",
    (2, 9): "5.0.0",
    (2, 10): "5.1.1",
    (2, 11): "5.3.0",
    (2, 14): "6.1.0",
    (2, 16): "6.5.0",
    (2, 20): "7.4.1",
    (2, 21): "7.7.0",
}


def tree(dest, version):
    """Write the source tree DEST/tensorflow-VERSION, and return it."""
    top = Path(dest, f"tensorflow-{version}")
    _write(top, version)
    return top


def archive(dest, version):
    """Write DEST/tensorflow-VERSION.tar.gz, the same bytes each time, and return it."""
    top = Path(f"tensorflow-{version}")
    files = {top / name: data for name, data in _files(version).items()}
    folders = {folder for path in files for folder in path.parents[:-1]}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path in sorted({*files, *folders}):
            data = files.get(path, b"")
            entry = tarfile.TarInfo(str(path))
            entry.mtime, entry.size, entry.mode = EPOCH, len(data), _mode(data)
            if path in folders:
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            tar.addfile(entry, io.BytesIO(data))
    path = Path(dest, f"{top}.tar.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(packed.getvalue(), mtime=0))
    return path


def git_repository(dest, version, tag):
    """Make DEST a repository with one tagged commit, the same each time, and return it."""
    dest = Path(dest)
    _write(dest, version)
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env[f"GIT_{role}_NAME"] = "pkggen tests"
        env[f"GIT_{role}_EMAIL"] = "tests@example.org"
        env[f"GIT_{role}_DATE"] = f"{EPOCH} +0000"
    for args in (
        ["init", "--quiet", "--initial-branch=master"],
        ["add", "--all"],
        ["commit", "--quiet", "--message", f"Release {version}"],
        ["tag", tag],
    ):
        subprocess.run(["git", *args], cwd=dest, env=env, check=True)
    return dest


def _write(top, version):
    for name, data in _files(version).items():
        path = top / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(_mode(data))


def _mode(data):
    return 0o755 if data.startswith(b"#!") else 0o644


def _files(version):
    """Each file of a release, by its path in the tree."""
    major, minor, patch, suffix = re.fullmatch(r"(\d+)\.(\d+)\.(\d+)(.*)", version).groups()
    release = (int(major), int(minor))
    if release < min(BAZEL) or (2, 17) <= release < (2, 20):
        raise ValueError(f"the miniature has no layout for {version}")
    layout = "2.11" if release < (2, 17) else "2.20"
    # From 2.20 the tree does not say that it is a candidate: the command line does.
    suffix = suffix if layout == "2.11" else ""
    macro = "tf_cc_shared_object" if layout == "2.11" else "pywrap_aware_tf_cc_shared_object"
    words = {
        "C_LIBRARY_MACRO": macro,
        "VERSION": f"{major}.{minor}.{patch}{suffix}",
        "MAJOR": major,
        "MINOR": minor,
        "PATCH": patch,
        "SUFFIX": suffix,
        "SETUP_VERSION": version if layout == "2.11" else "0.0.0",
        "BAZEL": BAZEL[max(since for since in BAZEL if since <= release)],
    }
    files = {}
    for folder in (SOURCES / layout, SOURCES / "common"):
        for path in folder.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                text = re.sub(r"@([A-Z_]+)@", lambda word: words[word[1]], path.read_text())
                name = str(path.relative_to(folder))
                files[name] = files.get(name, b"") + text.encode()
    if layout == "2.20":
        files[f"{SETUP}.tpl"] = files.pop(SETUP)
    icu_data = gzip.compress(b'const char icu_byte_order[] = "little";\n', mtime=0)
    files["third_party/icu/data/icu_conversion_data.c.gz.aaa"] = icu_data
    return files
