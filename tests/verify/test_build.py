"""What `build` makes as Arch would, compares by itself, and records for `outdated`."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.building import build, manifest, package
from tests.support.cli import pkggen
from tests.support.needs import lack, need
from tests.support.packages import pacman_package, repository
from tests.support.workspace import configure, small_recipe

COMPILE = """
cc -shared -xc /dev/null -Wl,-soname,libicuuc.so.74 -o libicuuc.so
cc $CFLAGS $LDFLAGS -shared -fPIC -xc - -xnone -Wl,-soname,libsmall.so.1 \\
  -o "$STAGE/libsmall.so.1" -Wl,--no-as-needed libicuuc.so <<<"$CODE"
ar rc "$STAGE/libsmall.a"
echo "$CFLAGS" >"$STAGE/flags"
"""
INSTALL = """
install -D -t "$DESTDIR$LIBDIR" "$STAGE"/libsmall.*
ln -s libsmall.so.1 "$DESTDIR$LIBDIR/libsmall.so"
install -Dm644 "$STAGE/flags" "$DESTDIR$LICENSEDIR/flags"
install -Dm644 /dev/null "$DESTDIR$LIBDIR/python3.11/site-packages/small.py"
"""
LAYER = {
    "depends": ["icu"],
    "provides": ["libsmall.so", {"name": "opencl-driver", "versioned": False}, "tiny"],
    "env": {"CODE": "int f() { return 1; } int g() { return 2; }"},
    "steps": {"build": ["compile.sh"], "install": ["install.sh"]},
    "verify": {"owners": {"icu": ["libicu*"]}},
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    need("cc", "debugedit", "makepkg")
    if "libprovides" not in Path(shutil.which("makepkg")).read_text():
        lack("Arch's makepkg")
    work = small_recipe(tmp_path_factory.mktemp("build") / "work", {"README": ""}, LAYER)
    (work / "compile.sh").write_text(COMPILE)
    (work / "install.sh").write_text(INSTALL)
    assert (
        "makepkg sets CFLAGS itself"
        in build(work, "small", "--no-check", env={"CFLAGS": "-O0"}).stderr
    )
    return work


def read(work, *members):
    return subprocess.check_output(
        ["bsdtar", *members[:1], package(work, "small"), *members[1:]], text=True
    )


def test_it_has_archs_options_and_flags(built):
    assert "libsmall.a" not in read(built, "-tf")
    flags = read(built, "-xOf", "usr/share/licenses/small/flags").split()
    assert {"-march=x86-64", "-O2", "-Wp,-D_FORTIFY_SOURCE=3", "-g"} < set(flags)
    assert any(flag.startswith("-flto") for flag in flags)
    assert list(built.glob("dist/default/small-debug-*"))


def test_pacman_takes_a_dependent_of_the_provided_library(built, tmp_path):
    provides = [line for line in read(built, "-xOf", ".PKGINFO").splitlines() if "provides" in line]
    assert [line.split()[-1] for line in provides] == [
        "libsmall.so=1-64",
        "opencl-driver",
        "tiny=1.0",
    ]
    for wanted, status in (("libsmall.so=1-64", 0), ("libsmall.so=2-64", 1)):
        dependent = pacman_package(tmp_path, pkgbase="small", depend=wanted)
        pkggen(tmp_path, "verify", package(built, "small"), dependent, status=status)


def test_the_next_build_is_compared_with_this_one(built, tmp_path):
    work = shutil.copytree(built, tmp_path / "work")
    configure(work, (work / "pkggen.toml").read_text().replace("int g()", "int h()"))
    done = build(work, "small", "--no-check", "--at", "1.1", status=1)
    assert "comparing with" in done.stderr
    assert "libsmall.so.1 has lost g" in done.stdout
    assert "comparing with" not in build(work, "small", "--no-check", "--at", "0.9").stderr


def outdated(work, tmp_path, icu, python, *more):
    libraries = f"for end in '' .{icu} .{icu}.2; do file usr/lib/libicuuc.so$end; done"
    dbpath = repository(
        tmp_path / "db",
        pacman_package(tmp_path, "icu", libraries, icu, provides=f"libicuuc.so={icu}-64"),
        pacman_package(tmp_path, "python", version=python),
        pacman_package(tmp_path, "glibc", "file usr/lib/libc.so.6"),
        *more,
    )
    return ("outdated", "small", "--dbpath", dbpath)


def test_no_rebuild_is_due_while_the_repositories_have_what_was_linked(built, tmp_path):
    linked = {"sonames": ["libc.so.6", "libicuuc.so.74"], "python": "3.11"}
    assert manifest(built)["linked"] == {"small": linked}
    args = outdated(built, tmp_path, "74", "3.11.9")
    assert json.loads(pkggen(built, *args, "--json").stdout)[0]["rebuild"] == []
    assert "rebuild" not in pkggen(built, *args).stdout


def test_a_rebuild_is_due_when_they_move_on_and_until_the_bump(built, tmp_path):
    work = shutil.copytree(built, tmp_path / "work")
    args = outdated(
        work,
        tmp_path,
        "75",
        "3.12.1",
        pacman_package(tmp_path, "icu74", "file usr/lib/libicuuc.so.74"),
    )
    expected = [
        "a rebuild is due: pkggen bump --rebuild small",
        "  small links libicuuc.so.74, and icu now has libicuuc.so.75",
        "  small was built for Python 3.11, and the repositories have 3.12",
    ]
    assert pkggen(work, *args).stdout.splitlines()[2:] == expected

    (tmp_path / "db/sync/core.files").unlink()
    said = pkggen(work, *args)
    assert said.stdout.splitlines()[2:] == expected
    assert "no repository is known to have libc.so.6" in said.stderr

    pkggen(work, "bump", "1.0", "small", "--no-check")
    pkggen(work, "bump", "--rebuild", "small", "--no-check")
    assert "rebuild" not in pkggen(work, *args, status=None).stdout


def test_with_no_databases_it_says_that_it_cannot_tell(built, tmp_path, monkeypatch):
    monkeypatch.setattr("pkggen.sources.pacman.DBPATH", tmp_path)
    said = pkggen(built, "outdated", "small", status=None)
    assert "cannot tell whether a rebuild is due" in said.stderr
