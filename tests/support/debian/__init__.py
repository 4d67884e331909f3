"""Small stand-ins for what tensorflow-s390x downloads, and dpkg's own readers."""

import difflib
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from pkggen.build.work import remove
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from tests.support import miniature, real
from tests.support.tools import need

HERE = Path(__file__).parent
OUTPUT = "tensorflow-s390x"
MAINTAINER = 'maintainers = ["A Name <name at example dot org>"]\n'
EMPTY_FILE = """\
diff --git a/third_party/tf_runtime/BUILD b/third_party/tf_runtime/BUILD
new file mode 100644
index 0000000..e69de29
"""

# Like IBM's, the patch makes configure ask for this machine's processor, and has the library
# built from ICU's big-endian data and in need of an empty file.
_CHANGES = {
    "configure.py": (
        "    lines = [",
        '    options.append(("build", "--copt=-march=native"))\n    lines = [',
    ),
    "third_party/icu/data/BUILD.bazel": (
        "icu_conversion_data.c",
        "icu_conversion_data_big_endian.c",
    ),
    "third_party/tf_runtime/flags.bzl": ("", 'ICU_COPTS = ["-DU_CAPI=", "-DU_EXPORT2="]\n'),
    "tensorflow/BUILD": (
        '    name = "tensorflow",\n    deps = [":c_api"],\n)\n',
        '    name = "tensorflow",\n    deps = [":c_api", ":icu"],\n)\n'
        'load("//third_party/tf_runtime:flags.bzl", "ICU_COPTS")\n'
        'genrule(name = "icu_c", outs = ["icu.c"], cmd = "cat $(SRCS) | gunzip >$@",\n'
        '        srcs = ["//third_party/icu/data:conversion_files"])\n'
        'cc_library(name = "icu", srcs = ["icu.c"], alwayslink = True, linkstatic = True,\n'
        "           copts = ICU_COPTS)\n",
    ),
}


def run(*argv, cwd=None, env=None, stdin=None):
    if isinstance(argv[0], str) and "/" not in argv[0]:
        need(argv[0])
    done = subprocess.run(
        [*map(str, argv)], cwd=cwd, env=env, input=stdin, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def stanzas(path, *, substitute=False):
    """A control file as dpkg reads it; `substitute` fills variables, as dpkg-gencontrol does."""
    need("dpkg-source")
    return json.loads(run("perl", HERE / "stanzas.pl", path, int(substitute)))


def stand_ins(folder):
    """Fill a folder for `--mirror https://=file://FOLDER/`, and return a lock that pins it."""
    plan = resolve(Workspace(folder), OUTPUT)
    tree = miniature.tree(folder, "2.11.0")
    [patch] = plan.patches
    extras = {extra.variable: extra.source for extra in plan.extras}
    contents = {
        plan.source: miniature.archive(folder, "2.11.0").read_bytes(),
        patch.source: ("".join(_diffs(tree)) + EMPTY_FILE).encode(),
        extras["SOURCE_ICU"]: _zipped(folder, "icu", "icu-release-69-1/icu4c/source/"),
        extras["SOURCE_BAZEL"]: _zipped(folder, "bazel", ""),
        extras["SOURCE_BAZEL_MD5_PATCH"]: b"--- a/md5\n+++ b/md5\n@@ -1 +1 @@\n-little\n+any\n",
    }
    lock = "format = 1\n"
    for source, content in contents.items():
        path = folder / source.url.removeprefix("https://")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        lock += f'[pin."{source.url}"]\nsize = {len(content)}\n'
        for digest in ("sha256", "sha512"):
            lock += f'{digest} = "{hashlib.new(digest, content).hexdigest()}"\n'
    io = plan.components[0].source
    clone = repository(folder / io.url.removeprefix("https://"), HERE / "io", io.tag)
    commit = run("git", "rev-parse", "HEAD", cwd=clone).strip()
    return f'{lock}[pin."{io.key}"]\ncommit = "{commit}"\n'


@contextmanager
def scratch():
    """A folder that the builder's user can reach, unlike pytest's; in memory if there is room."""
    memory = Path("/dev/shm")
    roomy = memory.is_dir() and shutil.disk_usage(memory).free > 4 << 30
    usable = roomy and not os.statvfs(memory).f_flag & os.ST_NOEXEC
    folder = Path(tempfile.mkdtemp(prefix="pkggen-test-", dir=memory if usable else "/var/tmp"))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        remove(folder)


@contextmanager
def cache_for_builds():
    with scratch() as folder:
        yield {"PKGGEN_CACHE": str(folder)}


def repository(dest, files, *tags):
    need("git")
    dest.mkdir(parents=True)
    run("cp", "-R", f"{files}/.", dest)
    git = ["git", "-c", "user.name=tests", "-c", "user.email=tests@example.org"]
    for args in (["init"], ["add", "."], ["commit", "-m", "Release"], *(["tag", t] for t in tags)):
        run(*git, *args, cwd=dest)
    return dest


def s390x_python():
    """Debian's Python for s390x, in a root of its own."""
    need("mmdebstrap", "qemu-s390x-static")

    def fill(folder):
        format_ = ["--format", "$(REPO_URI)", "Label: Debian"]
        mirror = run("apt-get", "indextargets", *format_).split()[0]
        options = ["--variant=extract", "--arch=s390x", "--include=python3,libstdc++6"]
        run("mmdebstrap", "--mode=chrootless", *options, "bookworm", folder / "root", mirror)

    return real.cached("python-s390x", fill) / "root/usr/bin/python3"


def _diffs(tree):
    for name, (old, new) in _CHANGES.items():
        before = (tree / name).read_text() if old else ""
        assert old in before
        lines = (text.splitlines(True) for text in (before, before.replace(old, new)))
        yield f"diff --git a/{name} b/{name}\n"
        if not old:
            yield "new file mode 100644\n"
        yield from difflib.unified_diff(*lines, f"a/{name}" if old else "/dev/null", f"b/{name}")


def _zipped(folder, name, prefix):
    with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
        for path in sorted(path for path in (HERE / name).rglob("*") if path.is_file()):
            archive.write(path, f"{prefix}{path.relative_to(HERE / name)}")
    return (folder / f"{name}.zip").read_bytes()


def stub(folder, name, body=""):
    """A program in `folder` that notes its arguments in FOLDER/NAME.calls, for `calls`."""
    folder.mkdir(exist_ok=True)
    note = """{ printf '%s\\0' "$@"; printf '\\1\\0'; } >>"$0.calls\""""
    (folder / name).write_text(f"#!/bin/bash\n{note}\n{body}\n")
    (folder / name).chmod(0o755)
    return folder / name


def calls(program):
    text = Path(f"{program}.calls").read_bytes().decode()
    return [call.split("\0") for call in text.split("\0\1\0")[:-1]]
