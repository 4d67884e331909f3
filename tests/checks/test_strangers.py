"""Sound PKGBUILDs that are written in unusual ways get no finding, and no traceback."""

import json

import pytest

from tests.support.checking import tar_of, write_files
from tests.support.cli import pkggen
from tests.support.written import check_written, prepare, written

CD = "cd tiny-$pkgver"
MISTAKE = "sed -i s/four/4/ src/a.c"


def build(*lines):
    return prepare(*lines).replace("prepare()", "build()")


@pytest.mark.parametrize(
    "body",
    [
        prepare(CD, "_files=Makefile,src/a.c", "local IFS=,", "sed -i s/one/1/ $_files"),
        prepare(
            CD,
            "for a in 1 2; do",
            "for f in src/a.c gone; do sed -i s/one/1/ $f; break 2; done",
            "done",
        ),
        prepare(CD, "touch f{1..9000}", "cp f8999 last"),
        "makedepends=(cmake)\n" + build(CD, "cmake -DLLVM_ENABLE_PROJECTS=clang ."),
        "makedepends=(java-environment-openjdk=17)\n"
        + build(CD, "export JAVA_HOME=/usr/lib/jvm/java-17-openjdk", "make"),
        "makedepends=(go)\n"
        + build('export GOPATH="$srcdir/go"', CD, "go mod download", 'cd "$srcdir/go"', "make"),
        'package() {\n  echo : >"$startdir/x.install"\n  install=x.install\n}\n',
        "makedepends=(rust)\n" + build(CD, "export CARGO_TARGET_DIR=out", "cargo build"),
    ],
)
def test_no_finding(tmp_path, body):
    assert check_written(written(tmp_path, body)).findings == []


def test_a_program_among_the_sources_needs_no_dependency(tmp_path):
    files = {"cmake-3.1.tar": tar_of({"bin/cmake": "#!/bin/sh\n"}, top="cmake-3.1/")}
    body = build('export PATH="$srcdir/cmake-3.1/bin:$PATH"', CD, "cmake .")
    assert check_written(written(tmp_path, body, files)).findings == []


@pytest.mark.parametrize(
    ("url", "may_change"),
    [
        ("https://sources.debian.org/data/main/t/tiny/1.2-3/debian/patches/a.patch", False),
        ("https://github.com/example/tiny/pull/7.patch", True),
    ],
)
def test_a_patch_at_a_fixed_version_cannot_change(tmp_path, url, may_change):
    body = f"source+=(a.patch::{url})\nsha256sums+=(SKIP)\n" + prepare(CD, "patch -p1 <../a.patch")
    checks = [finding["check"] for finding in check_written(written(tmp_path, body)).findings]
    assert ("patch-url" in checks) == may_change


@pytest.mark.parametrize(
    "head",
    [
        "pkgname=$(cat name)\n",
        "_a=$(\n  # don't\n  date\n)\n",
        'for _p in other; do eval "package_$_p() { :; }"; done\n',
    ],
)
def test_what_follows_something_unusual_is_still_read(tmp_path, head):
    found = check_written(written(tmp_path, head + prepare(CD, MISTAKE)))
    assert [finding["check"] for finding in found.findings] == ["edit"]


def test_a_name_that_is_computed_is_said_to_be_unchecked(tmp_path):
    assert (
        "pkgname" in check_written(written(tmp_path, "pkgname=$(cat name)\n" + prepare(":"))).notes
    )


def test_many_files_are_checked_at_once_and_one_that_is_refused_hides_no_other(tmp_path):
    write_files(tmp_path / "a", {"PKGBUILD": "pkgname=a\rpkgver=1\r"})
    written(tmp_path / "b", prepare(CD, MISTAKE))
    written(tmp_path / "c", prepare("cd nowhere"))
    paths = [tmp_path / name for name in "abc"]
    done = pkggen(tmp_path, "check", "--json", "--pkgbuild", *paths, status=1)
    assert [finding["check"] for finding in json.loads(done.stdout)] == ["edit", "folder"]
    assert "a/PKGBUILD, line 1: has a carriage return" in done.stderr
