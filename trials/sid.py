"""What `scripts/try-sid` runs in its root, as an ordinary user. Any failure ends it.

Usage: python3 -m trials.sid WHEELS BAZEL FOLDER
"""

import difflib
import os
import subprocess
import sys
from pathlib import Path

from tests.support import miniature

RELEASE = "2.22.0"  # the first that takes Python 3.14
PKGBUILD = """\
pkgname=small
pkgver=1.0
pkgrel=1
pkgdesc='A small library'
arch=(x86_64)
license=(Apache-2.0)
depends=(glibc)
source=("small-$pkgver.tar::https://example.org/small-$pkgver.tar" answer.patch)
sha256sums=(SKIP SKIP)
prepare() { cd small; patch -p1 <../answer.patch; }
build() { cd small; cc $CFLAGS $LDFLAGS -shared -fPIC -Wl,-soname,libsmall.so.1 -o lib small.c; }
package() { install -D small/lib "$pkgdir/usr/lib/libsmall.so.1"; }
"""
CODE = "int answer(void) { return 41; }\n"


def run(folder, *argv):
    print(f"\n$ {' '.join(map(str, argv))}", flush=True)
    subprocess.run(argv, cwd=folder, check=True)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def printed_srcinfo_is_ours(folder):
    printed = subprocess.check_output(["makepkg", "--printsrcinfo"], cwd=folder)
    assert printed == (folder / ".SRCINFO").read_bytes()


def tensorflow(folder, bazel):
    folder.mkdir()
    run(folder, "pkggen", "--offline", "bump", "2.11.0", "tensorflow-rocm")
    run(folder, "pkggen", "render", "tensorflow-rocm")
    printed_srcinfo_is_ours(folder / "out/tensorflow-rocm")
    options = ["tensorflow-cpu", "--at", RELEASE, "--source", miniature.tree(folder, RELEASE)]
    run(folder, "pkggen", "--offline", "check", *options, "--set", "bazel=system")
    run(folder, "pkggen", "--offline", "build", *options, "--variant", "cpu", "--bazel", bazel)


def by_hand(folder, hosts):
    lines = difflib.unified_diff([CODE], [CODE.replace("41", "42")], "a/small.c", "b/small.c")
    write(folder, {"PKGBUILD": PKGBUILD, "answer.patch": "".join(lines)})
    write(hosts, {"small/small.c": CODE})
    run(hosts, "tar", "cf", "small-1.1.tar", "small")
    run(folder, "git", "init", "--quiet", "--initial-branch=master")
    for words in (["bump", "1.1", "--fix"], ["check"], ["build"], ["publish"]):
        run(folder, "pkggen", *words)
    printed_srcinfo_is_ours(folder)


def stack(folder, hosts):
    folder.mkdir()
    for name, needs in (("one", []), ("two", ["one"])):
        project = f'[project]\nname = "{name}"\nversion = "1.0"\ndependencies = {needs}\n'
        write(hosts / name, {"pyproject.toml": project, f"{name}.py": "", "LICENSE": ""})
        run(hosts, "tar", "czf", f"{name}-1.0.tar.gz", name)
        url = f"https://example.org/{name}-1.0.tar.gz"
        run(folder, "pkggen", "init", "--new", name, "--from", url)
    run(folder, "gpg", "--batch", "--passphrase=", "--quick-generate-key", "builder@example.org")
    run(folder, "pkggen", "check", "--all")
    for _ in range(2):
        run(folder, "pkggen", "build", "--all", "--sign", "--repo", "repo/lab.db.tar.zst")
    run(folder, "gpg", "--verify", "repo/lab.db.sig", "repo/lab.db")


def main(wheels, bazel, folder):
    hosts = folder / "hosts"
    hosts.mkdir(parents=True)
    (folder / "gnupg").mkdir(mode=0o700)
    for program in ("python3", "makepkg", "gcc"):
        print(subprocess.check_output([program, "--version"], text=True).splitlines()[0])
    run(folder, "python3", "-m", "venv", "venv")
    run(
        folder, "venv/bin/pip", "install", "--quiet", "--no-index", "--find-links", wheels, "pkggen"
    )
    os.environ["PATH"] += f":{folder}/venv/bin"
    os.environ["PKGGEN_CACHE"] = str(folder / "cache")
    os.environ["PKGGEN_MIRROR"] = f"https://example.org={hosts.as_uri()}"
    os.environ["GNUPGHOME"] = str(folder / "gnupg")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "A Name", f"GIT_{role}_EMAIL": "name@example.org"}
    by_hand(folder / "small", hosts)
    stack(folder / "stack", hosts)
    tensorflow(folder / "tensorflow", bazel)
    print("\nall passed")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
