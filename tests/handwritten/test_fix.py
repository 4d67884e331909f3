"""`--fix` and `patch`, as edits of a hand-written PKGBUILD."""

from pathlib import Path

import pytest

from tests.support.aur import commit_all, edit
from tests.support.byhand import LINES, PATCHES, TREE
from tests.support.checking import checked, sync_database, write_files
from tests.support.cli import snapshot
from tests.support.tools import run_makepkg
from tests.support.written import checksum, written

MERGED = LINES.replace("line 5\n", "five\n")
DRIFTED = LINES.replace("line 18\n", "eighteen\n").replace("line 22\n", "twenty-two\n")
FIRST = checksum("sha256", PATCHES["first.patch"].encode())


def test_a_merged_patch_goes_and_a_drifted_one_is_rebased(small):
    small.release("1.1", a=MERGED, b=DRIFTED)
    said = small.run("bump", "1.1", "--fix").stdout
    assert "fixed: retire first.patch, which 1.1 has merged" in said
    assert "fixed: rebase second.patch from 1.0" in said
    assert '.tar.gz"\n        second.patch)\n' in small.text
    assert 'cd "$pkgname-$pkgver"\n\n\tpatch -Np1 -i ../second.patch\n}' in small.text
    assert FIRST not in small.text
    small.run("fetch", "-o", small.folder)
    done = run_makepkg(small.folder, "--nobuild", "--nodeps")
    assert done.returncode == 0, done.stderr
    assert "fuzz" not in done.stdout


def test_after_a_bump_the_earlier_release_comes_from_git(small):
    commit_all(small.folder)
    small.release("1.1", b=DRIFTED)
    small.run("bump", "1.1")
    before = snapshot(small.folder)
    assert (
        "would fix: rebase second.patch"
        in small.run("check", "--fix", "--dry-run", status=None).stdout
    )
    assert snapshot(small.folder) == before
    small.run("check", "--fix")
    assert checked(small.folder, mirror=small.server.url).findings == []


@pytest.mark.parametrize(
    ("commands", "left"),
    [
        ("for p in first.patch second.patch; do patch -p1 <../$p; done", "for p in second.patch;"),
        ('for p in "$srcdir"/*.patch; do patch -p1 <"$p"; done', "*.patch"),
        ("patch -p1 <../first.patch; patch -p1 <../second.patch", "\tpatch -p1 <../second"),
    ],
)
def test_a_patch_is_retired_however_it_is_applied(small, commands, left):
    start, end = small.text.index("# Why the first"), small.text.index("\n}\n\nbuild")
    small.write(small.text[:start] + commands + small.text[end:])
    small.release("1.1", a=MERGED)
    small.run("bump", "1.1", "--fix")
    assert left in small.text
    assert "first.patch" not in small.text


def test_a_patch_on_which_another_command_hangs_is_left(small):
    edit(small.folder / "PKGBUILD", "../first.patch", "../first.patch && touch patched")
    small.release("1.1", a=MERGED)
    assert "warning[patch]: first.patch" in small.run("bump", "1.1", "--fix").stdout
    assert FIRST in small.text
    assert "touch patched" in small.text


def test_an_edit_that_would_change_more_is_refused(small):
    edit(small.folder / "PKGBUILD", "\tmake -C", "\texport COUNT=${#source[@]}\n\tmake -C")
    small.release("1.1", a=MERGED)
    assert "not fixed: cannot retire first.patch" in small.run("bump", "1.1", "--fix").stdout
    assert FIRST in small.text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("depends=('glibc')", "depends=('glibc')\nmakedepends=(cmake)"),
        ("makedepends=('a' 'b')", "makedepends=('a' 'b' 'cmake')"),
        ("makedepends=(\n  a\n  b # why\n)", "makedepends=(\n  a\n  b # why\n  cmake\n)"),
    ],
)
def test_a_missing_dependency_is_added_in_the_files_style(small, tmp_path, old, new):
    dbpath = sync_database(tmp_path / "db", "core", ["a 1-1", "b 1-1", "glibc 1-1", "cmake 1-1"])
    text = small.text.replace("\tmake -C", "\tcmake -S", 1)
    small.write(text.replace("depends=('glibc')", old))
    assert (
        "fixed: add cmake to makedepends" in small.run("check", "--fix", "--dbpath", dbpath).stdout
    )
    assert small.text == text.replace("depends=('glibc')", new)
    small.run("render", "--check")


def test_a_conflict_is_settled_with_patch_edit_and_a_new_patch_is_declared(small):
    commit_all(small.folder)
    small.release("1.1", b=LINES.replace("line 20\n", "XX\n"))
    assert "`pkggen patch edit second.patch` opens it" in small.run("bump", "1.1", "--fix").stdout
    tree = Path(small.run("patch", "edit", "second").stdout.strip())
    assert "<<<<<<<" in (tree / "b").read_text()
    (tree / "b").write_text(LINES.replace("line 20\n", "twenty\n"))
    small.run("patch", "save", "second")
    tree = Path(small.run("patch", "edit", "third").stdout.strip())
    (tree / "a").write_text(MERGED + "more\n")
    small.run("patch", "save", "third", "--why", "For more")
    assert '../second.patch\n\tpatch -Np1 -i "$srcdir/third.patch"\n}' in small.text
    assert "        second.patch\n        third.patch)" in small.text
    assert checked(small.folder, mirror=small.server.url).findings == []


def test_a_first_patch_brings_a_prepare(small, tmp_path):
    small.folder = written(tmp_path / "tiny", "package() { :; }\n", tree=TREE)
    tree = Path(small.run("patch", "edit", "new", "--pkgbuild", small.folder).stdout.strip())
    write_files(tree, {"a": "new\n"})
    small.run("patch", "save", "new")
    assert (
        'prepare() {\n  patch -d "$srcdir/tiny-$pkgver" -Np1 -i "$srcdir/new.patch"' in small.text
    )
    assert run_makepkg(small.folder, "--nobuild").returncode == 0


def test_the_repositories_bazel_is_held_to_bazelversion(tmp_path):
    dbpath = sync_database(tmp_path / "db", "extra", ["bazel 8.1.0-1"])
    body = "makedepends=(bazel)\nbuild() { cd tiny-1.2; bazel build @a//:b; }\npackage() { :; }\n"
    folder = written(tmp_path / "tiny", body, tree={".bazelversion": "6.5.0\n"})
    found = checked(tmp_path, "--pkgbuild", folder, "--dbpath", dbpath)
    assert found.brief == [("error", "bazel-version", "6.5.0")]


def test_an_empty_submodule_is_named(tmp_path):
    tree = {".gitmodules": '[submodule "a"]\n\tpath = deps/a\n'}
    folder = written(tmp_path, "build() { cd tiny-1.2; make; }\npackage() { :; }\n", tree=tree)
    assert checked(tmp_path, "--pkgbuild", folder).brief == [("warning", "submodule", "deps/a")]
