"""Public reports of broken packages, each restated as a small input. docs/figures.md lists them."""

import pytest

from tests.support.aur import commit_all
from tests.support.packages import faults, pacman_package, repository, verdicts
from tests.support.written import check_written, written

SITE = "usr/lib/python3.11/site-packages"
MAIN = "'int main() {}'"
LIBRARY = "library usr/lib/liba.so.1; ln -s liba.so.1 usr/lib/liba.so"
PYTHON = {"arch": "any", "depend": "python"}
CMAKE = r"""file usr/lib/cmake/a/aTargets.cmake 'set(_IMPORT_PREFIX "/usr")
file(GLOB files "${CMAKE_CURRENT_LIST_DIR}/aTargets-*.cmake")\n'
file usr/lib/cmake/a/aTargets-release.cmake 'set_target_properties(a PROPERTIES
  IMPORTED_LOCATION_RELEASE "${_IMPORT_PREFIX}/lib/liba.a"\n  )\n'"""

PACKAGES = {
    1: (f"wheel a 1.0; file {SITE}/tests/__init__.py", PYTHON, "stray", "site-packages/tests"),
    2: ("file etc/a/default.env", {}, "backup", "/etc/a/default.env"),
    3: (
        f"program usr/bin/a {MAIN}; "
        "file usr/lib/systemd/system/a.service '[Service]\\nExecStart=/usr/local/bin/a\\n'",
        {},
        "reference",
        "runs /usr/local/bin/a",
    ),
    5: (f"program opt/a/chrome-sandbox {MAIN}", {}, "mode", "4755"),
    7: (f"{LIBRARY}; {CMAKE}", {}, "reference", "staticlibs"),
    8: (
        f"program usr/bin/a {MAIN}; file usr/share/icons/hicolor/scalable/apps/a.svg; "
        "file usr/share/applications/a.desktop '[Desktop Entry]\\nExec=a\\nIcon=org.example.A\\n'",
        {},
        "reference",
        "org.example.A",
    ),
    9: (
        f"program usr/lib/a/a {MAIN}; file .INSTALL 'post_install() {{\\n"
        "  ln -s /usr/lib/a/a /usr/bin/a\\n}\\npost_upgrade() { post_install; }\\n'",
        {},
        "scriptlet",
        "/usr/bin/a",
    ),
    12: ("wheel a 1.0 argcomplete", PYTHON, "requirement", "python-argcomplete"),
    13: (
        "file etc/logrotate.d/a; chmod 664 etc/logrotate.d/a",
        {"backup": "etc/logrotate.d/a"},
        "mode",
        "664",
    ),
    14: ("wheel a 0.0.0", PYTHON, "wheel-version", "0.0.0"),
    16: (
        "file usr/bin/a '#!/home/builder/venv/bin/python\\n'; chmod 755 usr/bin/a",
        PYTHON,
        "reference",
        "/home/builder/venv/bin/python",
    ),
    17: (
        f"library usr/lib/a/libcore.so; program usr/bin/a {MAIN}; needs usr/bin/a libcore.so",
        {},
        "library",
        "no search path",
    ),
    18: (
        f"""{LIBRARY}; file usr/include/a/a.hpp '#pragma once\\n#include "a_defs.h"\\n'""",
        {},
        "reference",
        "a_defs.h",
    ),
    20: ("library lib/security/pam_a.so", {}, "folder", "/lib is a link"),
    22: (f"program usr/bin/a {MAIN}", {"arch": "aarch64"}, "machine", "aarch64"),
}
SETUP = "import setuptools\nsetuptools.setup(name='tiny')\n"
PKGBUILDS = {
    4: (
        'package() { cd tiny-1.2; make prefix="$pkgdir/usr" install; }',
        {"Makefile": "prefix = /usr/local\ninstall:\n\tcp tiny.pc $(DESTDIR)$(prefix)/lib\n"},
        "destdir",
    ),
    10: (
        'package() { install -Dm755 tiny-1.2/tiny.AppImage "$pkgdir/usr/bin/tiny"; }',
        {"tiny.AppImage": "\x7fELF"},
        "strip",
    ),
    11: (
        "build() { make -C tiny-1.2; }\npackage() { :; }",
        {"GNUmakefile": "tuning = -march=native\ntiny:\n\t$(CC) $(tuning) tiny.c\n"},
        "native",
    ),
    15: (
        "makedepends=(cmake)\nbuild() { cmake -S tiny-1.2 -B b -DCMAKE_INSTALL_PREFIX=/opt; }\n"
        "package() { cd b; make install; }",
        {"CMakeLists.txt": "project(tiny NONE)\n"},
        "destdir",
    ),
    19: (
        "depends=(python)\nbuild() { cd tiny-1.2; python setup.py build; }\n"
        'package() { cd tiny-1.2; python setup.py install --root="$pkgdir"; }',
        {"setup.py": SETUP},
        "build-need",
    ),
}


@pytest.mark.parametrize("number", PACKAGES)
def test_a_report_about_a_package(tmp_path, number):
    script, fields, check, detail = PACKAGES[number]
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", script, **fields))
    [(status, checks)] = faults(found).items()
    assert checks == {check}
    assert detail in found[status][check]


@pytest.mark.parametrize("number", PKGBUILDS)
def test_a_report_about_a_pkgbuild(tmp_path, number):
    body, tree, check = PKGBUILDS[number]
    found = check_written(written(tmp_path, f"{body}\n", tree=tree))
    assert [finding["check"] for finding in found.findings] == [check]


def test_report_6_an_epoch_that_is_dropped(tmp_path):
    commit_all(written(tmp_path, "pkgver=1.1\nepoch=1\npackage() { :; }\n"))
    found = check_written(written(tmp_path, "package() { :; }\n"))
    assert found.brief == [("error", "update", "epoch")]


def test_report_21_a_stand_in_that_provides_no_version(tmp_path):
    stand_in = pacman_package(tmp_path, "a-git", provides="a", conflict="a")
    dbpath = repository(tmp_path / "db", pacman_package(tmp_path, "b", depend="a>=0.9"))
    assert faults(verdicts(tmp_path, stand_in)) == {}
    said = verdicts(tmp_path, stand_in, "--dbpath", dbpath)["warning"]["provides"]
    assert said.endswith("cannot be installed beside b\nfix: provide a=1.0")
