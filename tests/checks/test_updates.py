"""An update reaches users and keeps their settings, and no path has a variable that is not set."""

import pytest

from tests.support.aur import commit_all, edit
from tests.support.checking import check_tiny, checked, write_files, write_recipe
from tests.support.written import check_written, written

ADDRESS = "source=(https://example.org/tiny-{}.tar.gz)\nsha256sums=(SKIP)\n"
FIXED = ADDRESS.format("0a9b8c7")
BY_MACHINE = """\
arch=(x86_64 aarch64) source=() sha256sums=() sha256sums_x86_64=(SKIP) sha256sums_aarch64=(SKIP)
source_x86_64=(https://example.org/$pkgver/a)
"""


def brief(folder, body):
    return check_written(written(folder, f"{body}\n")).brief


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("epoch=1", "", [("error", "update", "epoch")]),
        ("pkgrel=2", "", [("error", "update", "pkgrel")]),
        ("pkgver=1.2", "pkgver=1.2rc1", [("error", "update", "pkgver")]),
        ("pkgver=2", "epoch=1", []),
        ("pkgver=2", "pkgver=$(cat version)", []),
        ("pkgname=other pkgver=2", "", []),
        ("backup=(etc/a)", "pkgrel=2", [("warning", "update", "etc/a")]),
        (f"{FIXED}pkgver=1.1", FIXED, [("warning", "update", "source")]),
    ],
)
def test_against_the_last_commit(tmp_path, old, new, expected):
    commit_all(written(tmp_path, f"{old}\n"))
    assert brief(tmp_path, new) == expected


def test_a_recipe_against_the_last_commit(tmp_path):
    write_files(write_recipe(tmp_path, "epoch = 1"), {"tree/a": ""})
    write_files(tmp_path / "out/tiny", {".SRCINFO": "pkgbase = tiny\npkgver = 1\nepoch = 1\n"})
    commit_all(tmp_path / "out/tiny")
    assert checked(tmp_path, "tiny", "--source", tmp_path / "tree").findings == []
    edit(tmp_path / "pkggen.toml", "epoch = 1", "")
    found = checked(tmp_path, "tiny", "--source", tmp_path / "tree")
    assert found.brief == [("error", "update", "epoch")]


@pytest.mark.parametrize(
    ("version", "is_stale"),
    [("1.1", True), ("1.2", False), ("1_2", False), ("v012", False), ("5.6.7", False)],
)
def test_an_address_with_an_older_version(tmp_path, version, is_stale):
    expected = [("warning", "update", "source")] if is_stale else []
    assert brief(tmp_path / "clone", ADDRESS.format(version)) == expected
    source = f'{{ url = "https://example.org/tiny-{version}.tar.gz" }}'
    write_files(write_recipe(tmp_path, "", source=source), {"tree/a": ""})
    assert checked(tmp_path, "tiny", "--source", tmp_path / "tree").brief == expected


@pytest.mark.parametrize(
    ("command", "severity"),
    [
        ("git rev-parse --short HEAD", "warning"),
        ("git log -1 --format=%h", "warning"),
        ('printf "g%s" "$(git rev-parse HEAD)"', "warning"),
        ("git rev-parse HEAD | cut -c1-7", "warning"),
        ("git describe --long --tags", "error"),
        ("git describe --long | sed s/-/./g", None),
        ('printf "r%s.%s" "$(git rev-list --count HEAD)" "$(git rev-parse --short HEAD)"', None),
    ],
)
def test_what_pkgver_prints(tmp_path, command, severity):
    found = brief(tmp_path, f"pkgver() {{\n  cd tiny\n  {command}\n}}")
    assert found == ([(severity, "update", "pkgver")] if severity else [])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('install -Dm644 a "$pkgdir/etc/a"', ("warning", "update", "etc/a")),
        ('install -Dt "$pkgdir/etc" x/a.conf', ("warning", "update", "etc/a.conf")),
        ('echo a >"$pkgdir/etc/a"', ("warning", "update", "etc/a")),
        ('backup=(etc/a); install -Dm644 a "$pkgdir/etc/a"', None),
        ('install -Dm644 a.sh "$pkgdir/etc/profile.d"', None),
        ('install -D a "$pkgdir/.a"', ("error", "makepkg", "/.a")),
        ('install -D a.AppImage "$pkgdir/opt/a"', ("error", "strip", "a.AppImage")),
        ('install -D a.hsaco "$pkgdir/opt/a"', ("warning", "strip", "a.hsaco")),
        ('options=(!strip); install -D a.AppImage "$pkgdir/opt/a"', None),
        ('options_x86_64=(!strip); install -D a.AppImage "$pkgdir/opt/a"', None),
        ("make install", ("error", "destdir", "make")),
        ('make DESTDIR="$pkgdir" install', None),
        ('./configure --prefix="$pkgdir/usr"', ("warning", "destdir", "./configure")),
    ],
)
def test_what_a_packages_function_puts_in_place(tmp_path, line, expected):
    found = brief(tmp_path, f"build() {{ make; }}\npackage() {{\n  {line}\n}}")
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('url="https://example.org/$pkgname_$pkgver_amd64"', ["error", "error"]),
        ('url="https://example.org/${_name}"', ["warning"]),
        ('package() { mkdir -p "$pkgdri/usr"; }', ["warning"]),
        ('package() { mkdir -p "$PKGDIR/usr"; }', ["warning"]),
        ('package() { make DESTDIR="$pkgdr" install; }', ["warning"]),
        ('package() { DESTDIR="$STAGING" make install; }', ["warning"]),
        ('build() { local _a=b; mkdir $_a; }\npackage() { mkdir "$pkgdir/$_a"; }', ["warning"]),
        ('f() { mkdir "$pkgdir/$_a"; }\npackage() { local _a=b; f; }', []),
        ('#_suffix=-rc1\nurl="https://example.org/a$_suffix"', []),
        ('url="https://example.org/${_name:-a}"', []),
        ('package() { [[ -z $_more ]] || mkdir "$pkgdir/$_more"; mkdir "$CARGO_HOME/a"; }', []),
        ('package() { while read -r each; do mkdir "$pkgdir/$each"; done <list; }', []),
    ],
)
def test_a_variable_that_is_never_set(tmp_path, lines, expected):
    assert [severity for severity, _, _ in brief(tmp_path, lines)] == expected


@pytest.mark.parametrize(
    ("lines", "is_stale"),
    [
        (f"pkgver=1.2.1\n{ADDRESS.format('1.2')}", True),
        (f"pkgver=1.2.0\n{ADDRESS.format('1.2')}", False),
        (f"{BY_MACHINE}source_aarch64=(https://example.org/1.1/b)", True),
        (f"{BY_MACHINE}source_aarch64=(https://example.org/1.2/b)", False),
    ],
)
def test_an_address_of_the_series_or_of_another_machine(tmp_path, lines, is_stale):
    assert (("warning", "update", "source") in brief(tmp_path, lines)) == is_stale


def test_a_name_that_runs_on_is_given_its_braces(tmp_path):
    found = check_written(written(tmp_path, 'url="https://example.org/$pkgver_amd64"\n'))
    assert found.about("pkgver_amd64").endswith("write ${pkgver}_amd64")


def test_a_recipes_step_gets_the_same_checks(tmp_path):
    step = 'mkdir -p "$DESTDRI/usr" "$VERSION_/a"\ninstall -D a.AppImage "$DESTDIR/etc/a"\n'
    found = check_tiny(tmp_path, {"a": ""}, 'steps.install = ["a.sh"]', own={"a.sh": step})
    assert found.brief == [
        ("error", "strip", "a.AppImage"),
        ("error", "variable", "VERSION_"),
        ("warning", "update", "etc/a"),
        ("warning", "variable", "DESTDRI"),
    ]
    assert 'add options = ["!strip"]' in found.about("a.AppImage")
