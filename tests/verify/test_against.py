"""`verify --against`: what has changed since an earlier release."""

import pytest

from tests.support.cli import pkggen
from tests.support.packages import deb, faults, pacman_package, verdicts
from tests.support.tools import need


def release(version, code="int f() {} int g() {}", soname="liba.so.1", flags=""):
    return f"""
    library usr/lib/{soname} '{code}' {flags}
    mv usr/lib/{soname} usr/lib/liba.so.{version}; ln -s liba.so.{version} usr/lib/{soname}
    wheel a {version}; file usr/include/a.h
    """


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    need("pacman")
    script = release("1.0", "int f() {} int g() {} __attribute__((weak)) int inlined() {}")
    return pacman_package(tmp_path_factory.mktemp("old"), "a", script, provides="b=1.0", depend="c")


def against(folder, old, script, **fields):
    fields = {"provides": "b=1.1", "depend": "c", **fields}
    return verdicts(folder, pacman_package(folder, "a", script, "1.1", **fields), "--against", old)


def test_a_release_that_only_adds_passes(tmp_path, old):
    found = against(tmp_path, old, release("1.1", "int f() {} int g() {} int h() {}"), depend="d")
    assert faults(found) == {}
    assert {"old-files", "old-sonames", "old-symbols"} < found["passed"].keys()
    assert found["passed"]["old-relations"] == "a depends: -c, +d"
    assert "KiB in 1.0, and" in found["passed"]["old-size"]


@pytest.mark.parametrize(
    ("script", "fields", "status", "check", "detail"),
    [
        (
            release("1.1") + "rm usr/include/a.h",
            {},
            "warning",
            "old-files",
            "/usr/include/a.h is gone",
        ),
        (
            release("1.1", "", "liba.so.2"),
            {},
            "warning",
            "old-sonames",
            "liba.so.1 is now liba.so.2",
        ),
        (release("1.1", "int f() {}"), {}, "failed", "old-symbols", "liba.so.1 has lost g\n"),
        (release("1.1"), {"provides": ""}, "warning", "old-relations", "provides b any more"),
        (release("1.1") + "truncate -s 2M usr/big", {}, "warning", "old-size", "2.0 MiB now"),
    ],
)
def test_a_change(tmp_path, old, script, fields, status, check, detail):
    found = against(tmp_path, old, script, **fields)
    assert faults(found) == {status: {check}}
    assert detail in found[status][check]


def test_a_symbol_may_gain_a_version_but_not_change_it(tmp_path, old):
    def versioned(name):
        return release("1.1", flags=f"-Wl,--version-script=<(echo '{name} {{ *; }};')")

    assert faults(against(tmp_path, old, versioned("V1"))) == {}
    first = pacman_package(tmp_path, "a", versioned("V1"), "1.1")
    assert "f@V1" in against(tmp_path, first, versioned("V2"))["failed"]["old-symbols"]


def test_debian_renames_a_package_with_its_soname_and_moves_files(tmp_path):
    before = deb(tmp_path, "liba1", release("1.0"), Source="aa")
    after = [
        deb(
            tmp_path,
            "liba2",
            release("2.0", "", "liba.so.2") + "rm -r usr/include",
            "2.0",
            Source="aa",
        ),
        deb(tmp_path, "liba-dev", "file usr/include/a.h", "2.0", Source="aa"),
    ]
    found = verdicts(tmp_path, *after, "--against", before)
    assert faults(found) == {"warning": {"old-sonames", "old-relations"}}


def test_an_unrelated_or_damaged_package_is_refused(tmp_path, old):
    args = ("verify", pacman_package(tmp_path, "other"), "--against", old)
    assert "is not an earlier release of these packages" in pkggen(tmp_path, *args, status=1).stderr
    (cut := tmp_path / old.name).write_bytes(old.read_bytes()[:8000])
    assert (
        "cannot be unpacked" in pkggen(tmp_path, "verify", old, "--against", cut, status=1).stderr
    )
