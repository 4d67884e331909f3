"""Skipping the tests whose tools this machine lacks, and saying what to install for them."""

import os
import re
import shutil
from collections import Counter

import pytest

# Arch's package for a program, where it has another name. Debian's are in scripts/apt-packages.txt.
ON_ARCH = {
    **dict.fromkeys(("makepkg", "pacman", "repo-add", "vercmp", "Arch's makepkg"), "pacman"),
    **dict.fromkeys(("cc", "c++", "g++", "make", "fakeroot", "pkg-config"), "base-devel"),
    **dict.fromkeys(("gpg", "gpgconf"), "gnupg"),
    **dict.fromkeys(("dpkg", "dpkg-deb", "dpkg-source", "dpkg-parsechangelog"), "dpkg"),
    **dict.fromkeys(("qemu-s390x-static", "qemu-x86_64-static"), "qemu-user-static"),
    **dict.fromkeys(("unshare", "setpriv"), "util-linux"),
    "bsdtar": "libarchive",
    "bwrap": "bubblewrap",
    "pyalpm": "base-devel",  # scripts/setup compiles it, once .venv is deleted
    "pip3": "python-pip",
    "man": "man-db",
    "pyproject-build": "python-build",
}
# What the tests do with these works only on Debian 12. A later Bazel would download its rules.
OF_DEBIAN = ("apt-get", "bazel-4", "dh", "dh_python3", "dpkg-buildpackage", "lintian", "mmdebstrap")
OF_DEBIAN += ("s390x-linux-gnu-g++", "s390x-linux-gnu-gcc", "sbuild", "uscan", "Python 3.11")
_REASON = re.compile(r"not found: (.*)")


def need(*programs):
    """Skip the test if a program is missing; in CI, fail it."""
    lack(*(program for program in programs if shutil.which(program) is None))


def need_pyalpm():
    try:
        import pyalpm
    except ImportError:
        lack("pyalpm")
    return pyalpm


def lack(*missing):
    if missing:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"not found: {', '.join(missing)}")


def summary(reasons):
    """Lines for the end of a run, from the reason of each test that was skipped."""
    matches = filter(None, map(_REASON.search, reasons))
    counts = Counter(program for match in matches for program in match[1].split(", "))
    for program, count in sorted(counts.items()):
        yield f"{program} is missing, which {count} of the tests need"
    if packages := {ON_ARCH.get(program, program) for program in counts.keys() - {*OF_DEBIAN}}:
        yield f"on Arch, install: {' '.join(sorted(packages))}"
    if counts:
        yield "on Debian 12, scripts/setup installs everything, and only there do all tests run"
