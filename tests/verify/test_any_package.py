"""The checks that need no recipe, each on a package that is broken for it alone."""

import shutil
import subprocess

import pytest

from pkggen.build.arch import pacman
from pkggen.build.elf import DamagedElf, read_elf
from pkggen.verify.symbols import exports, imports
from tests.support.cli import pkggen
from tests.support.packages import deb, faults, fill, pacman_package, repository, verdicts
from tests.support.tools import need

A = "usr/lib/liba.so.1"
MODULE = "usr/lib/python3.11/site-packages/a/fast.so"
CALLS = "'int gone(); int f() { return gone(); }'"
DEFINES = "'int gone() { return 1; }'"
VERSIONED = "-Wl,--version-script=<(echo '%s { *; };')"
SOUND = f"""
library {A} 'int host(); __attribute__((weak)) int maybe(); int gone() {{ return maybe(); }}'
program usr/bin/a 'int gone(); int host() {{}} int main() {{ gone(); }}' -rdynamic {A}
library usr/lib/a/plug-in.so 'int host(), gone(); int f() {{ return host() + gone(); }}'
library {MODULE} 'double sin(); double f(double x) {{ PyErr_Clear(); return sin(x); }}'
library usr/lib/a/libb.so.2 'int b() {{}}'
program usr/bin/b 'int main() {{ b(); }}' usr/lib/a/libb.so.2 -Wl,-rpath,'$ORIGIN/../lib/a'
wheel a 1.0 'six' 'gone; extra == "more"' 'gone; python_version < "3.9"'
ln -s lib/a usr/linked; ln -s ../linked/libb.so.2 usr/bin/through
file "usr/share/a/caf$(printf '\\351') x"; install -dm1777 var/spool/a
"""


@pytest.fixture(autouse=True)
def _tools():
    need("pacman")


@pytest.mark.parametrize("make", [pacman_package, deb])
def test_a_sound_package_passes(tmp_path, make):
    depends = {"depend": "python-six"} if make is pacman_package else {"Depends": "python3-six"}
    found = verdicts(tmp_path, make(tmp_path, "aa", SOUND, **depends))
    assert faults(found) == {}
    assert set(found["passed"]) == {
        *("install", "link", "build-path", "folder", "mode", "machine", "stack", "relocation"),
        *("library", "symbol", "requirement", "wheel-version"),
        *("reference", "stray", "ownership", "strip"),
    }


def test_a_sound_package_reads_in_a_few_lines_and_a_fault_comes_last(tmp_path):
    sound = pacman_package(tmp_path, "a", SOUND, depend="python-six")
    said = pkggen(tmp_path, "verify", sound)
    assert len(said.stdout.splitlines()) == 3
    assert 'no output here builds "a", so it is checked without a recipe' in said.stderr
    broken = pacman_package(tmp_path, "a", "file usr/a; chmod 600 usr/a; ln -s b usr/c")
    assert pkggen(tmp_path, "verify", broken, status=1).stdout.splitlines()[1:] == [
        "warning  a: no dangling link [link]",
        "           /usr/c points to b, outside these packages",
        "failed   a: file modes [mode]",
        "           /usr/a has mode 600, so users cannot read it",
        "verify: 6 passed, 1 failed, 0 not run, 1 warning",
    ]


SHARED = [
    (f"library {A} '' -Wl,-z,execstack", "failed", "stack", f"/{A} asks for an executable stack"),
    ("program usr/bin/a 'int main() {}' -Wl,-z,execstack", "warning", "stack", "/usr/bin/a runs"),
    (f"""library {A} 'asm(".text; f: .quad f");' -Wl,-z,notext""", "failed", "relocation", A),
    (f"file {A}; s390x-linux-gnu-gcc -shared -xc /dev/null -o {A}", "failed", "machine", "s390x"),
    (f"library {A}; truncate -s 2000 {A}", "failed", "machine", "damaged ELF file"),
    (f"library {A} {CALLS}", "failed", "symbol", f"/{A} uses gone, which nothing"),
    (f"library {MODULE} {CALLS}", "failed", "symbol", f"/{MODULE} uses gone"),
    (f"library {A} {CALLS}; library usr/lib/libb.so.1 {DEFINES}", "failed", "symbol", "uses gone"),
    (f"library usr/lib/other/a.so {CALLS}", "warning", "symbol", "so its host must"),
    (f"library {MODULE} {CALLS}; library usr/lib/a/b.so {DEFINES}", "warning", "symbol", "another"),
    (
        f"library {A} {DEFINES} {VERSIONED % 'V1'}; library usr/lib/libb.so.1 {CALLS} {A}\n"
        f"library {A} {DEFINES} {VERSIONED % 'V2'}",
        *("failed", "symbol", "/usr/lib/libb.so.1 uses gone@V1"),
    ),
    (
        "library usr/lib/a/libb.so; program usr/bin/a 'int main() {}' usr/lib/a/libb.so",
        *("failed", "library", "no search path leads to /usr/lib/a/libb.so"),
    ),
    ("file usr/include/a.h; chmod 640 usr/include/a.h", "failed", "mode", "a.h has mode 640"),
    ("file usr/bin/a", "failed", "mode", "users cannot run it"),
    ("install -dm744 usr/a", "failed", "mode", "users cannot enter it"),
    ("install -dm777 usr/a", "failed", "mode", "anyone can write"),
    ("file var/secret; chmod 600 var/secret", "warning", "mode", "/var/secret has mode 600"),
    ("file usr/local/share/a", "failed", "folder", "puts /usr/local/share/a there"),
    ("file home/builder/a", "failed", "folder", "/home belongs to"),
    ("file var/run/a.pid", "failed", "folder", "/var/run is a link"),
    ("file usr/man/man1/a.1", "warning", "folder", "fix: install into /usr/share/man"),
    ("file build/a", "warning", "folder", "/build is no usual folder"),
    ("ln -s loop usr/loop", "failed", "link", "points to loop"),
    ("wheel a 1.0 wrapt 'Typing_Extensions>=4'", "failed", "requirement", '-typing_extensions", "'),
    ("wheel a 1.0 'b c'", "warning", "requirement", "pip cannot read"),
    ("wheel a 1.0.dev0", "warning", "wheel-version", "a is 1.0.dev0, and aa is 1.0"),
]
OF_ARCH = [
    ("file usr/lib64/liba.a", "failed", "folder", "/usr/lib64 is a link of the base system"),
    ("mkdir sbin", "failed", "folder", "fix: install into /usr/bin"),
    ("file usr/lib/python3/dist-packages/a.py", "warning", "folder", "into site-packages"),
    (f"library {A}; needs {A} libiomp5.so", "warning", "library", "needs libiomp5.so, which no"),
]
# These ask this machine's own dpkg.
OF_DEBIAN = [
    (f"library {A}; needs {A} libiomp5.so", "failed", "library", "none of its dependencies has"),
    (f"library {A}; needs {A} libsqlite3.so.0", "failed", "library", 'depends = ["libsqlite3-0"]'),
]


@pytest.mark.parametrize(
    ("make", "script", "status", "check", "detail"),
    [(pacman_package, *case) for case in SHARED + OF_ARCH]
    + [(deb, *case) for case in SHARED[::4] + OF_DEBIAN],
)
def test_a_broken_package(tmp_path, make, script, status, check, detail):
    need("s390x-linux-gnu-gcc")
    found = verdicts(tmp_path, make(tmp_path, "aa", script))
    assert faults(found) == {status: {check}}
    assert detail in found[status][check]


def test_code_in_a_package_for_any_machine(tmp_path):
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", f"library {A}", arch="any"))
    assert found["failed"] == {"machine": f"/{A} is for x86_64, and a for any"}


def test_a_requirement_may_be_a_dependency_under_another_name(tmp_path):
    package = pacman_package(tmp_path, "a", "wheel a 1.0 scikit-image", depend="python-skimage")
    assert faults(verdicts(tmp_path, package)) == {"warning": {"requirement"}}


def test_dpkg_knows_what_a_dependency_brings(tmp_path):
    script = f"library {A}; needs {A} libz.so.1; ln -s /usr/bin/dpkg usr/link"
    assert faults(verdicts(tmp_path, deb(tmp_path, "aa", script, Depends="dpkg"))) == {}


def test_a_declared_library_that_this_machine_lacks_is_not_run(tmp_path):
    script = f"library {A} {CALLS}; needs {A} libgpu.so.6"
    for package in (
        pacman_package(tmp_path, "a", script, depend="libgpu.so=6-64"),
        deb(tmp_path, "aa", script, Depends="libgpu6 (>= 6.1)"),
    ):
        found = verdicts(tmp_path, package)
        assert faults(found) == {"not run": {"symbol"}}
        assert "this machine has no libgpu.so.6" in found["not run"]["symbol"]


def test_a_package_for_a_newer_glibc_is_not_taken_for_a_broken_one(tmp_path):
    script = (
        f"library ../libm.so.6 {DEFINES} {VERSIONED % 'GLIBC_9'}; library {A} {CALLS} ../libm.so.6"
    )
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", script))
    assert "no libm.so.6 that defines gone" in found["not run"]["symbol"]


def test_variants_get_roots_of_their_own_and_a_sibling_must_be_a_dependency(tmp_path):
    def package(name, script, **fields):
        return pacman_package(tmp_path, name, script, pkgbase="a", **fields)

    libraries = [package(n, f"library {A}", provides="a", conflict="a") for n in ("a-x", "a-y")]
    script = "program usr/bin/a 'int main() {}'; needs usr/bin/a liba.so.1"
    assert faults(verdicts(tmp_path, *libraries, package("tool", script, depend="a-y"))) == {}
    found = verdicts(tmp_path, libraries[0], package("tool", script))
    assert "tool does not depend on a-x" in found["failed"]["library"]


@pytest.mark.parametrize(
    ("provides", "expected"),
    [
        ("liba.so=1-64", {}),
        ("liba.so=1.0", {"failed": {"provides"}}),
        ("libb.so=1-64", {"warning": {"provides"}}),
    ],
)
def test_a_provided_library(tmp_path, provides, expected):
    package = pacman_package(tmp_path, "a", f"library {A}", provides=provides)
    assert faults(verdicts(tmp_path, package)) == expected


def test_a_provided_library_with_no_version_is_the_fault_of_makepkg(tmp_path):
    package = pacman_package(tmp_path, "a", f"library {A}", provides="liba.so")
    assert "build it with Arch's makepkg" in pkggen(tmp_path, "verify", package, status=1).stdout


@pytest.fixture(scope="module")
def dbpath(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    return repository(
        folder / "db",
        pacman_package(folder, "sqlite", "file usr/lib/libsqlite3.so.0; file usr/bin/sqlite3"),
        pacman_package(folder, "app", "file opt/app/libsqlite3.so.0"),
        pacman_package(folder, "sdk", depend="sqlite", provides="toolkit"),
        pacman_package(folder, "official", "file usr/lib/libown.so.1", depend="sqlite"),
        pacman_package(folder, "add-on", depend="official"),
        pacman_package(folder, "python-numpy", version="2.1.0"),
        pacman_package(folder, "a", f"file {A}; file usr/lib/libold.so.1"),
    )


SQLITE = f"library {A}; needs {A} libsqlite3.so.0"


@pytest.mark.parametrize(
    ("script", "fields", "status", "detail"),
    [
        (SQLITE, {"depend": "app"}, "failed", 'fix: give a depends = ["sqlite"]'),
        (SQLITE, {"depend": "sqlite"}, None, ""),
        (SQLITE, {"depend": "toolkit"}, None, ""),
        (SQLITE, {"provides": "official", "depend": "add-on"}, "failed", "is in sqlite"),
        (f"library {A}; needs {A} libown.so.1", {"provides": "official"}, "failed", "libown"),
        (SQLITE, {"optdepend": "sqlite"}, "warning", "only an optional dependency"),
        (
            f"library {A}; needs {A} libiomp5.so",
            {"depend": "sdk"},
            "failed",
            "libiomp5.so, which none",
        ),
        (f"library {A}; needs {A} libiomp5.so", {"depend": "from-the-aur"}, "warning", "libiomp5"),
        (f"library {A}; needs {A} libold.so.1", {}, "failed", "libold.so.1, which none"),
        ("install -D /dev/null usr/bin/sqlite3", {}, "failed", "sqlite also has /usr/bin/sqlite3"),
        ("install -D /dev/null usr/bin/sqlite3", {"conflict": "sqlite"}, None, ""),
        ("ln -s bin/sqlite3 usr/link", {"depend": "sdk"}, None, ""),
        (
            "wheel a 1.0 'numpy<2'",
            {"depend": "python-numpy"},
            "warning",
            "python-numpy is at 2.1.0",
        ),
    ],
)
def test_with_pacmans_databases(tmp_path, dbpath, script, fields, status, detail):
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", script, **fields), "--dbpath", dbpath)
    assert list(faults(found)) == ([status] if status else [])
    assert detail in "".join(found[status or "passed"].values())


def test_on_arch_the_installed_packages_are_asked(tmp_path, monkeypatch):
    entry = tmp_path / "db/local/sqlite-3-1"
    entry.mkdir(parents=True)
    (entry / "desc").write_text("%NAME%\nsqlite\n\n%VERSION%\n3-1\n\n")
    (entry / "files").write_text("%FILES%\nusr/lib/libsqlite3.so.0\n\n")
    (entry.parent / "ALPM_DB_VERSION").write_text("9\n")
    monkeypatch.setattr(pacman, "DATABASE", tmp_path / "db")
    found = verdicts(tmp_path, pacman_package(tmp_path, "a", SQLITE))
    assert "which is in sqlite, and depends lacks that" in found["failed"]["library"]


def test_a_folder_with_no_database_is_refused(tmp_path):
    args = ("verify", pacman_package(tmp_path), "--dbpath", tmp_path)
    assert "has no database of pacman's" in pkggen(tmp_path, *args, status=1).stderr


def test_without_pacman_the_files_are_still_checked(tmp_path):
    package = pacman_package(tmp_path, "a", "file usr/a; chmod 666 usr/a")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bsdtar").symlink_to(shutil.which("bsdtar"))
    found = verdicts(tmp_path, package, env={"PATH": str(tmp_path / "bin")})
    assert faults(found) == {"not run": {"install"}, "failed": {"mode"}}


def test_any_damage_to_an_elf_file_is_told_as_such(tmp_path):
    fill(tmp_path, f"library a.so {CALLS} -s -Wl,--default-symver,-z,noseparate-code")
    whole, path, damaged = (tmp_path / "a.so").read_bytes(), tmp_path / "b.so", 0
    for offset in range(4, len(whole), 13):
        path.write_bytes(whole[:offset] + b"\xff\xff" + whole[offset + 2 :])
        try:
            if elf := read_elf(path):
                list(imports(elf))
        except DamagedElf:
            damaged += 1
    assert damaged


@pytest.mark.parametrize("compiler", ["cc", "s390x-linux-gnu-gcc", "cc -m32"])
def test_symbols_are_those_that_nm_reads(tmp_path, compiler):
    need("nm", compiler.split()[0])
    source = f"int gone(); int {'long' * 300}() {{ return gone(); }}"
    fill(
        tmp_path,
        f"{compiler} -shared -fPIC -nostdlib -xc - -o a.so {VERSIONED % 'V1'} <<<'{source}'",
    )
    library = read_elf(tmp_path / "a.so")
    for read, flag in ((imports, "--undefined-only"), (exports, "--defined-only")):
        said = subprocess.check_output(["nm", "-Dj", flag, library.path], text=True)
        assert {str(s) for s in read(library)} - {"V1@V1"} == set(
            said.replace("@@", "@").split()
        ) - {"V1"}
