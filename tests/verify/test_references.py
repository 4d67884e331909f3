"""Each file that an installed file names is there, and packaging has damaged nothing."""

import json
import subprocess

import pytest

from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.needs import need
from tests.support.packages import deb, faults, pacman_package, repository, verdicts
from tests.support.written import written

SITE = "usr/lib/python3.11/site-packages"
LIBRARY = "library usr/lib/liba.so.1; ln -s liba.so.1 usr/lib/liba.so; file usr/include/a/a.h"
CMAKE_PROJECT = """\
cmake_minimum_required(VERSION 3.16)
project(a C)
add_library(a SHARED a.c)
target_include_directories(a INTERFACE $<INSTALL_INTERFACE:include/a>)
install(TARGETS a EXPORT aTargets DESTINATION lib64)
install(FILES a.c DESTINATION include/a)
install(EXPORT aTargets FILE aConfig.cmake DESTINATION lib/cmake/a)
"""
APPIMAGE = "program opt/a.AppImage 'int main() {}'; seq 2000 >>opt/a.AppImage"
# The number of AMD's GPUs, in the header's field for the machine.
AS_GPU_CODE = r"printf '\340' | dd of=usr/lib/a/k.hsaco bs=1 seek=18 conv=notrunc status=none"
MOVED = "mv usr/lib64/* usr/lib; rmdir usr/lib64"


def script(path, line):
    return f"file {path} '#!{line}\\n'; chmod 755 {path}"


def module(fields):
    return f"{LIBRARY}; file usr/lib/pkgconfig/a.pc 'prefix=/usr\n{fields}\n'"


def header(text):
    return f"{LIBRARY}; file usr/include/a/b.h '{text}\n'"


def unit(line):
    return (
        f"file usr/lib/systemd/system/a.service '[Service]\n{line}\n'; {script('usr/bin/a', 'sh')}"
    )


def command(target):
    entry = f"file {SITE}/a-1.0.dist-info/entry_points.txt '[console_scripts]\na = {target}\n'"
    return f"{entry}; file {SITE}/a/cli.py; {script('usr/bin/a', '/bin/sh')}"


@pytest.mark.parametrize(
    ("filling", "status", "detail"),
    [
        (module("Libs: -L${prefix}/lib -la -lm\nCflags: -I${prefix}/include/a"), None, ""),
        (module("Cflags: -I${prefix}/include/gone"), "warning", "names /usr/include/gone"),
        (module("Libs: -la") + "; rm usr/lib/liba.so", "failed", "links with -la"),
        (module("Requires: zlib >= 1.2, odd"), "warning", "requires odd, which no dependency"),
        (header('#include <a/a.h>\n#include "a.h"\n#include <zlib.h>'), None, ""),
        (header("#ifndef B\n#define B\n#include <a/c.h>\n#endif"), "warning", "includes a/c.h"),
        (header('#ifdef _WIN32\n#include "c.h"\n#endif\n// #include "d.h"'), None, ""),
        (script("usr/bin/a", "/usr/bin/env bash"), None, ""),
        (script("usr/bin/a", "/usr/bin/env -S python3 -u"), None, ""),
        (script("usr/bin/a", "/usr/bin/ruby"), "warning", "is run by /usr/bin/ruby"),
        (script("usr/bin/a", "/bin/sh\\r"), "failed", "carriage return"),
        (script("usr/bin/a", '/bin/sh\\nexec /opt/a/a "$@"'), "warning", "starts /opt/a/a"),
        (script("usr/share/doc/a/example", "/usr/local/bin/ruby"), None, ""),
        (unit("ExecStart=/bin/a\nExecReload=kill $A"), None, ""),
        (unit("ExecStart=/build/a"), "failed", "runs /build/a"),
        (unit("ExecStartPre=-/build/a"), None, ""),
        ("file usr/share/applications/a.desktop 'Exec=env A=1 odd %%U'", "warning", "runs odd"),
        (command("a.cli:main"), None, ""),
        (command("a.gone:main"), "failed", "/usr/bin/a imports a.gone, which is not there"),
        ("library usr/lib/liba.so.1; mv usr/lib/liba.so.1{,.2}", "warning", "as liba.so.1"),
    ],
)
def test_each_kind_of_file(tmp_path, filling, status, detail):
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", filling, depend="zlib python"))
    assert faults(found) == ({status: {"reference"}} if status else {})
    assert detail in found[status or "passed"]["reference"]


@pytest.fixture(scope="module")
def installed_by_cmake(tmp_path_factory):
    """A line of shell that fills a package as real CMake does, with the library in lib64."""
    need("cmake", "cc")
    folder = tmp_path_factory.mktemp("cmake")
    write_files(folder, {"CMakeLists.txt": CMAKE_PROJECT, "a.c": "int a;\n"})
    steps = "cmake -B b && cmake --build b && cmake --install b --prefix usr"
    subprocess.run(steps, shell=True, cwd=folder, check=True, capture_output=True, umask=0o022)
    return f"cp -r {folder}/usr ."


@pytest.mark.parametrize(
    ("make", "change", "status", "detail"),
    [
        (deb, ":", "passed", ""),
        (deb, MOVED, "failed", "/usr/lib64/liba.so, which is not there"),
        (pacman_package, MOVED, "warning", "and the package has /usr/lib/liba.so"),
        (pacman_package, "rm -r usr/include", "failed", "names /usr/include/a, which is not there"),
    ],
)
def test_what_cmake_exports(tmp_path, installed_by_cmake, make, change, status, detail):
    found = verdicts(tmp_path, make(tmp_path, "aa", f"{installed_by_cmake}; {change}"))
    assert detail in found[status]["reference"]


def test_a_sibling_that_was_not_given_may_have_the_file(tmp_path, installed_by_cmake):
    filling = f"{installed_by_cmake}; rm -r usr/lib64"
    found = verdicts(tmp_path, pacman_package(tmp_path, "a-dev", filling, depend="b=1.0"))
    assert faults(found) == {"warning": {"reference"}}


def test_the_databases_say_who_has_a_program(tmp_path):
    ruby = pacman_package(tmp_path, "ruby", "file usr/bin/ruby")
    dbpath = repository(tmp_path / "db", ruby, pacman_package(tmp_path, "rails", depend="ruby"))

    def found(line, **fields):
        package = pacman_package(tmp_path, "a", script("usr/bin/a", line), **fields)
        return verdicts(tmp_path, package, "--dbpath", dbpath)

    assert 'give a depends = ["ruby"]' in found("/usr/bin/ruby")["failed"]["reference"]
    assert faults(found("/usr/bin/env ruby", depend="rails")) == {}
    assert "is not there" in found("/usr/bin/ruby2", depend="ruby")["failed"]["reference"]


def static_library(flags, afterwards=""):
    return (
        f"mkdir usr/lib; cc -c {flags} -xc - -o ../a.o <<<'int a() {{ return 1; }}'; "
        f"ar rc usr/lib/liba.a ../a.o 2>/dev/null; {afterwards}"
    )


@pytest.mark.parametrize(
    ("filling", "status", "check", "detail"),
    [
        (static_library("-flto"), "failed", "static-library", "-ffat-lto-objects"),
        (
            static_library("-flto", "strip -S -R '.gnu.lto_*' usr/lib/liba.a"),
            *("failed", "static-library", "!lto"),
        ),
        (static_library("-flto -ffat-lto-objects"), "passed", "static-library", ""),
        (APPIMAGE, "passed", "strip", ""),
        (f"{APPIMAGE}; strip opt/*", "failed", "strip", "!strip"),
        (f"library usr/lib/a/k.hsaco; {AS_GPU_CODE}", "passed", "strip", ""),
        (f"library usr/lib/a/k.hsaco '' -s; {AS_GPU_CODE}", "warning", "strip", "!strip"),
        ("file usr/share/info/dir", "failed", "stray", "made for the whole system"),
        ("file usr/share/a/b.c.orig", "warning", "stray", "left over"),
        ("file usr/$'a\\nb'", "failed", "stray", "line break"),
        ("file .hidden", "failed", "stray", "pacman does not install /.hidden"),
        ("file .INSTALL 'post_install() {'", "failed", "scriptlet", "bash cannot read line"),
        (
            f"file {SITE}/a.py; python3 -m compileall -q usr; echo 1 >>{SITE}/a.py",
            *("warning", "bytecode", "a.py has changed"),
        ),
        (
            "file .BUILDINFO 'builddir = /b\n'; file usr/share/a 'data=/b/a/pkg/a/usr'",
            *("warning", "build-path", "names /b/a/pkg/a/usr"),
        ),
    ],
)
def test_the_files_themselves(tmp_path, monkeypatch, filling, status, check, detail):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", filling))
    assert faults(found) == ({} if status == "passed" else {status: {check}})
    assert detail in found[status][check]


def test_what_a_package_declares_of_its_files(tmp_path):
    package = pacman_package(tmp_path, "a", "file etc/a; file etc/b", backup="etc/a etc/c")
    assert verdicts(tmp_path, package)["warning"]["backup"].splitlines()[:2] == [
        "backup lacks /etc/b, so an update overwrites a user's edits of it",
        "/etc/c is in backup, and not in the package",
    ]
    path = "etc/systemd/user/a"
    package = pacman_package(tmp_path, "a", f"file {path}", backup=path, license="MIT")
    assert faults(verdicts(tmp_path, package)) == {"warning": {"folder", "licence"}}


def test_a_file_of_whoever_built_it(tmp_path):
    package = pacman_package(tmp_path, "a", "file usr/a")
    argv = ["bsdtar", "--uid=1000", "-cf", package, "-C", "root", ".PKGINFO", "usr"]
    subprocess.run(argv, cwd=package.parent, check=True)
    assert "/usr/a belongs to the user 1000" in verdicts(tmp_path, package)["failed"]["ownership"]


@pytest.mark.slow
def test_build_sees_what_real_makepkg_strips_from_any_file(tmp_path):
    need("makepkg", "cc")
    body = """package() {
      mkdir -p "$pkgdir/usr/bin"
      cc -xc - -o "$pkgdir/usr/bin/a" <<<'int main() {}'
      seq 2000 >>"$pkgdir/usr/bin/a"
    }\n"""
    said = pkggen(written(tmp_path, body), "build", status=1).stdout
    assert "strip has cut off the 8,893 bytes that followed the code in /usr/bin/a" in said
    pkggen(written(tmp_path, f"{body}options=(!strip)\n"), "build")


def test_the_json_has_the_findings_that_the_text_leaves_out(tmp_path):
    package = pacman_package(tmp_path, script="for n in {1..12}; do ln -s gone usr/$n; done")
    assert "and 2 more, which" in pkggen(tmp_path, "verify", package, status=None).stdout
    results = json.loads(pkggen(tmp_path, "verify", "--json", package, status=None).stdout)
    assert [len(each["messages"]) for each in results if each["name"] == "link"] == [12]


def config(text):
    return f"{LIBRARY}; file usr/lib/cmake/a/aConfig.cmake '{text}\n'"


GONE = 'include("${CMAKE_CURRENT_LIST_DIR}/gone.cmake")'
UP = 'get_filename_component(HERE "${CMAKE_CURRENT_LIST_FILE}" PATH)\n'


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ('set(a_INCLUDE_DIRS "/usr/include/a")\nset(a_LIBRARIES /usr/lib/liba.so m)', None),
        ('set(a_INCLUDE_DIRS "/usr/include/gone")', "warning"),
        (UP + 'include("${HERE}/gone.cmake")', "failed"),
        (UP + 'string(REPLACE "${HERE}" /dev HERE "${HERE}")\ninclude("${HERE}/null")', None),
        (f"if(NOT TARGET a::a)\n  {GONE}\nendif()", "failed"),
        (f"if(WIN32)\nelse()\n{GONE}\nendif()", "failed"),
        (f"if(WIN32)\n{GONE}\nendif()", None),
        (f"if(a_WANTED)\n{GONE}\nendif()", None),
        (f"macro(b)\n{GONE}\nendmacro()", None),
        (f"#[[\n{GONE}\n]]", None),
        (GONE.replace(")", " OPTIONAL)"), None),
    ],
)
def test_a_cmake_file_that_someone_wrote(tmp_path, text, status):
    """Real CMake stops at just those that fail."""
    need("cmake")
    package = pacman_package(tmp_path, "a", config(text))
    assert faults(verdicts(tmp_path, package)) == ({status: {"reference"}} if status else {})
    file = package.parent / "root/usr/lib/cmake/a/aConfig.cmake"
    stops = subprocess.run(["cmake", "-P", file], capture_output=True).returncode != 0
    assert stops == (status == "failed")


@pytest.mark.parametrize(("depend", "found"), [("a-static", {}), ("", {"warning": {"reference"}})])
def test_a_sibling_counts_only_as_a_dependency(tmp_path, depend, found):
    text = "set_target_properties(a PROPERTIES IMPORTED_LOCATION /usr/lib/a.x)"
    packages = [
        pacman_package(tmp_path, "a", config(text), depend=depend, pkgbase="a"),
        pacman_package(tmp_path, "a-static", "file usr/lib/a.x", pkgbase="a"),
    ]
    assert faults(verdicts(tmp_path, *packages)) == found


def test_a_link_into_the_builds_folder(tmp_path):
    filling = "file .BUILDINFO 'builddir = /var/b\n'; ln -s /var/b/a/pkg/a/usr/b usr/a"
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", filling))
    assert "leave $pkgdir out" in found["failed"]["link"]


def test_a_private_target_may_lack_its_headers(tmp_path):
    text = "set_target_properties(a::aPrivate PROPERTIES INTERFACE_INCLUDE_DIRECTORIES /gone)"
    assert faults(verdicts(tmp_path, pacman_package(tmp_path, "a", config(text)))) == {}
