"""`check --pkgbuild`, with real makepkg as the judge of what fails."""

import pytest

from tests.support import miniature
from tests.support.aur import commit_all, edit, git, hand_kept
from tests.support.checking import checked, diff, sync_database, write_files
from tests.support.cli import pkggen, snapshot
from tests.support.server import Server
from tests.support.tools import run_makepkg
from tests.support.written import TREE, check_written, checksum, prepare, written

FIX = diff("src/a.c", "one\ntwo\nthree\n", "one\n2\nthree\n")
FILES = {
    "fix.patch": FIX,
    "next.patch": diff("src/a.c", "one\n2\nthree\n", "one\nII\nthree\n"),
    "spaced.patch": FIX.replace("-two", "-two  "),
}
CD = "cd tiny-$pkgver"


def errors(found):
    return [
        (f["check"], f["origin"].rpartition(" ")[2])
        for f in found.findings
        if f["severity"] == "error"
    ]


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ([CD, "patch -Np1 -i ../fix.patch", 'cat "$srcdir/next.patch" | patch -p1'], None),
        ([CD, "patch -Np1 -i ../next.patch"], ("patch", "9")),
        ([CD, "patch -Np1 <../fix.patch", "patch -Np1 <../fix.patch"], ("patch", "10")),
        (
            [CD, "patch -p1 <../fix.patch", "patch -Rp1 <../fix.patch", "patch -Np1 <../fix.patch"],
            None,
        ),
        ([CD, "patch -Np0 -i ../fix.patch"], ("patch", "9")),
        ([CD, "patch -lNp1 -i ../spaced.patch"], None),
        ([CD, "patch -Np1 -i ../spaced.patch"], ("patch", "9")),
        ([CD, "sed -i s/two/2/ src/a.c", "patch -Np1 -i ../next.patch"], None),
        (["sed -i s/two/TWO/ fix.patch", "patch -d tiny-1.2 -Np1 -i ../fix.patch"], ("patch", "9")),
        (
            ["cp -r tiny-1.2 b", "patch -d tiny-1.2 -p1 <fix.patch", "patch -d b -Np1 <next.patch"],
            ("patch", "10"),
        ),
        (["mv tiny-1.2 b", "mkdir c", "cp -a b c", "patch -d c/b -p1 <fix.patch"], None),
        (
            [
                "mkdir b",
                "tar -xf tiny-1.2.tar -C b --strip-components=1",
                "patch -d b -p1 <fix.patch",
            ],
            None,
        ),
        ([CD, "rm src/a.c", "patch -Np1 -t -i ../fix.patch"], ("patch", "10")),
        ([CD, "patch -Np1 -i ../unlisted.patch"], ("folder", "9")),
        (["shopt -s extglob", "cd tiny-1.3"], ("folder", "9")),
        (["cd tiny-1.3"], ("folder", "8")),
        ([CD, "cp ../unlisted.conf ."], ("folder", "9")),
        ([CD, "sed -i s/a/b/ src/b.c"], ("edit", "9")),
        ([CD, "sed -i 's/(/b/' -E src/a.c"], ("edit", "9")),
        (["if true; then"], ("syntax", "9")),
    ],
)
def test_an_error_is_what_stops_makepkg(tmp_path, lines, error):
    before = snapshot(written(tmp_path, prepare(*lines), FILES))
    assert errors(check_written(tmp_path)) == ([error] if error else [])
    assert snapshot(tmp_path) == before
    assert bool(run_makepkg(tmp_path, "--nobuild", "--nodeps").returncode) == bool(error)


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("sed -i 's|/usr/local|/usr|' Makefile", None),
        ("sed -i 's|/opt|/usr|' Makefile", "error"),
        ("sed -Ei.bak '/^(four|five)$/d' src/a.c", "error"),
        ("sed -i s/one/one/ src/a.c", None),
        ("sed -i s/one/1/ Makefile src/a.c", None),
        ("for f in Makefile src/a.c; do sed -i s/one/1/ $f; done", None),
        ("sed -i -e s/one/1/ -e s/four/4/ src/a.c", "warning"),
        ("sed -i -e '/one/a\\' -e more src/a.c", None),
        ("sed -i s/four/4/ src/a.c || true", "warning"),
    ],
)
def test_a_sed_that_matches_nothing_is_named(tmp_path, line, severity):
    found = check_written(written(tmp_path, prepare(CD, line))).findings
    assert [(f["check"], f["severity"]) for f in found] == (
        [("edit", severity)] if severity else []
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["autoreconf -i", "sed -i s/a/b/ configure"],
        ["perl -pi -e s/two/2/ src/a.c", "patch -p1 <../next.patch"],
        ["sed -i s/two/$(echo 2 | cat)/ src/a.c", "patch -p1 <../next.patch"],
        ["sed -i s/two/2/ src/*.c", "patch -p1 <../next.patch"],
        ["find . -name '*.c' | xargs sed -i s/two/2/", "sed -i s/2/3/ src/a.c"],
        ["cat >new <<END\nx\nEND", "sed -i s/x/y/ new"],
        ["patch src/a.c <../fix.patch", "patch -p1 <../next.patch"],
        ["sed -i '1e touch ../ran' src/a.c"],
    ],
)
def test_what_follows_a_line_that_was_not_understood_is_unchecked(tmp_path, lines):
    found = check_written(written(tmp_path, prepare(CD, *lines), FILES))
    assert errors(found) == []
    assert "not tried, since" in found.notes
    assert not list(tmp_path.rglob("ran"))


def test_nothing_in_the_file_is_run(tmp_path):
    touch = f"touch {tmp_path}/ran"
    check_written(written(tmp_path, f"{touch}\n_x=$({touch})\n{prepare(touch)}"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["md5", "sha1", "sha224", "sha256", "sha384", "sha512", "b2"])
def test_every_kind_of_sum_is_held_against_files_and_downloads(tmp_path, kind):
    written(tmp_path, prepare(CD), {"own.conf": "mine\n"}, sums=kind)
    archive = (tmp_path / "tiny-1.2.tar").read_bytes()
    (tmp_path / "tiny-1.2.tar").unlink()
    edit(tmp_path / "PKGBUILD", "(tiny-1.2.tar", "(https://example.org/tiny-1.2.tar")
    with Server() as server:
        server.add("/example.org/tiny-1.2.tar", archive)
        assert check_written(tmp_path, mirror=server.url).findings == []
        edit(tmp_path / "PKGBUILD", checksum(kind, archive), checksum(kind, b"other"))
        (tmp_path / "own.conf").write_text("edited\n")
        found = check_written(tmp_path, mirror=server.url)
    assert found.brief == [("error", "source", "own.conf"), ("error", "source", "tiny-1.2.tar")]
    assert checksum(kind, archive) in found.about("tiny-1.2.tar")


def test_a_source_that_cannot_be_had_is_said_once_and_is_no_error(tmp_path):
    lines = ["cp fix.patch tiny-1.2/", "cp -r tiny-1.2 b", "cd b", "patch -p1 <../fix.patch"]
    written(tmp_path, prepare(*lines, "sed -i s/a/b/ c"), {"fix.patch": FIX})
    (tmp_path / "tiny-1.2.tar").unlink()
    edit(tmp_path / "PKGBUILD", "(tiny-1.2.tar", "(https://example.org/tiny-1.2.tar")
    found = check_written(tmp_path)
    assert found.findings == []
    assert [line.partition(":")[0] for line in found.notes.splitlines()] == ["unchecked[source]"]


def test_a_git_tag_is_a_folder_of_its_name(tmp_path):
    commit_all(write_files(tmp_path / "up", TREE))
    git(tmp_path / "up", "tag", "v1.2")
    source = f"source=(it::git+file://{tmp_path}/up#tag=v$pkgver)\nsha256sums=(SKIP)\n"
    written(tmp_path / "clone", source + prepare("cd it", "sed -i s/four/4/ src/a.c"))
    found = check_written(tmp_path / "clone", mirror="")
    assert found.brief == [("error", "edit", "src/a.c"), ("error", "tool", "git")]


@pytest.mark.parametrize(
    ("body", "brief"),
    [
        ("source+=(gone.conf); sha256sums+=(SKIP)", ("error", "source", "gone.conf")),
        ("sha256sums+=(SKIP)", ("error", "source", "sha256sums")),
        ("install=tiny.install", ("error", "source", "tiny.install")),
        ("source+=(fix.patch); sha256sums+=(SKIP)", ("warning", "patch", "fix.patch")),
        ("prepare() { export A=1; }; build() { make; }", ("warning", "variable", "A")),
        (
            "source+=(https://example.org/pull/1.patch); sha256sums+=(SKIP); x=$(cat 1.patch)",
            ("warning", "patch-url", "1.patch"),
        ),
        ('_on=1; [ -n "$_on" ] && depends+=(a)', ("warning", "variable", "_on")),
        ("build() { cmake -B b; }", ("error", "tool", "cmake")),
        ("depends=(a); build() { cmake -B b; }", ("warning", "tool", "cmake")),
        ("makedepends=(python); build() { python -m build; }", ("warning", "tool", "python-build")),
        ("build() { export CC=gcc-11; make; }", ("error", "toolchain", "gcc11")),
        (
            "makedepends=(bazel); build() { bazel build --repo-env=A //:a; }",
            ("error", "bazel-flag", "--repo-env"),
        ),
        (
            "makedepends=(bazel); build() { cd tiny-1.2; bazel build @a//:b; ls bazel-ouot; }",
            ("error", "folder", "bazel-ouot"),
        ),
        (
            "prepare() { cp -r tiny-1.2 b; sed -i 1d tiny-1.2/Makefile; }; build() { make -C b; }",
            ("warning", "folder", "sed"),
        ),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, body, brief):
    written(write_files(tmp_path, {"fix.patch": FIX}), f"{body}\npackage() {{ :; }}")
    found = check_written(tmp_path)
    assert found.brief == [brief]
    assert found.findings[0]["origin"].endswith("PKGBUILD, line 7")


def test_with_pacmans_databases_dependencies_and_tools_are_certain(tmp_path):
    dbpath = sync_database(tmp_path / "db", "extra", ["cmake 3-1", "zlib 1-1", "kit 1-1 +cmake"])
    clone = written(
        tmp_path / "clone", "makedepends=(zlib)\nbuild() { cmake -B b; }\npackage() { :; }"
    )
    assert check_written(clone, "--dbpath", dbpath).brief == [("error", "tool", "cmake")]
    edit(clone / "PKGBUILD", "(zlib)", "(kit\n  'zlib>=2')")
    with Server() as server:
        server.add("/aur.archlinux.org/rpc", b'{"results": []}')
        [finding] = check_written(clone, "--dbpath", dbpath, mirror=server.url).findings
    assert (finding["subject"], finding["origin"][-6:]) == ("zlib", "line 8")


SPLIT = """
pkgbase=tiny pkgname=(tiny tiny-doc) depends=(a 'b>=1') _more=(c)
source_aarch64=(other.conf); pkgdesc="Two  spaces, $(echo computed | cat)"
_helper() { provides=(hidden); }
package_tiny() { depends+=("${_more[@]}"); _helper; }
package_tiny-doc() { arch=(any); depends=(); if false; then groups=(never); fi; }
"""


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("", "", None),
        ("pkgrel=1", "pkgrel=2", "pkgrel has 2, and .SRCINFO has 1"),
        ("(a ", "(", "depends does not have a, and .SRCINFO does"),
        ("(c)", "(c d)", "depends of tiny has d, and .SRCINFO does not"),
        ("tiny tiny-doc)", "tiny)", "pkgname does not have tiny-doc"),
    ],
)
def test_a_srcinfo_is_stale_if_makepkg_would_write_another(tmp_path, old, new, said):
    written(tmp_path, SPLIT)
    (tmp_path / ".SRCINFO").write_text(run_makepkg(tmp_path, "--printsrcinfo").stdout)
    edit(tmp_path / "PKGBUILD", old, new)
    found = check_written(tmp_path)
    assert said in found.about(".SRCINFO") if said else found.findings == []


def test_it_is_the_default_in_a_clone_that_no_recipe_covers(tmp_path):
    written(tmp_path, prepare("cd nowhere"))
    assert checked(tmp_path).brief == [("error", "folder", "nowhere")]
    assert "tiny 1.2: 1 error" in pkggen(tmp_path, "check", status=1).stdout
    assert (
        "give no OUTPUT" in pkggen(tmp_path, "check", "a", "--pkgbuild", tmp_path, status=2).stderr
    )
    (tmp_path / "PKGBUILD").write_text("Not a package.\n")
    assert "sets no pkgname and no pkgver" in pkggen(tmp_path, "check", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_saved_on_windows_is_an_error_and_is_still_checked(tmp_path, encoding):
    written(tmp_path, "# Zoë\n" + prepare(CD, "sed -i s/four/4/ src/a.c"))
    clean, text = check_written(tmp_path).findings, (tmp_path / "PKGBUILD").read_text()
    (tmp_path / "PKGBUILD").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    first, *others = check_written(tmp_path).findings
    assert others == clean != []
    assert first["severity"] == "error"
    assert ("UTF-16" if encoding == "utf-16" else "CRLF") in first["message"]


def test_a_recipe_with_that_pkgbase_adds_bazels_and_the_wheels_checks(tmp_path):
    clone, archive = hand_kept(tmp_path / "clone", "2.15.0"), miniature.archive(tmp_path, "2.15.0")
    (clone / ".SRCINFO").unlink()
    before = {f["subject"] for f in check_written(clone, "--source", archive).findings}
    edit(
        clone / "PKGBUILD",
        '-opt-rocm"\n  bazel build',
        '-opt-rocm"\n  bazel build --config=gone //tensorflow:none',
    )
    edit(clone / "PKGBUILD", " absl-py ", " ")
    edit(clone / "PKGBUILD", "python-gast ", "python-gast03 ")
    edit(clone / "PKGBUILD", '(tensorflow-opt-rocm "', '(tensorflow-rocm "')
    edit(
        clone / "PKGBUILD",
        "  export TF_",
        "  export CLANG_CUDA_COMPILER_PATH=gcc-7 TF_SYSTEM_LIBS=pcre TF_",
    )
    found = check_written(clone, "--source", archive).findings
    new = {
        f["subject"]: f for f in found if f["subject"] not in before and f["check"] != "variable"
    }
    assert {name: f["check"] for name, f in new.items()} == {
        "gone": "bazel-config",
        "//tensorflow:none": "bazel-target",
        "absl-py": "requirement",
        "pcre": "choice",
        "tensorflow-rocm": "dependency",
    }
    lines = (clone / "PKGBUILD").read_text().split("\n")
    assert "--config=gone" in lines[int(new["gone"]["origin"].rpartition(" ")[2]) - 1]
    assert (new["gone"]["variants"], new["absl-py"]["fix"]) == (
        ["opt-rocm"],
        "add python-absl to depends",
    )


def test_a_wrong_tree_bazel_or_wheel_flag_and_a_wrapped_export_are_named(tmp_path):
    new, old = (hand_kept(tmp_path / release, release) for release in ("2.20.0", "2.15.0"))
    edit(new / "PKGBUILD", '/python-$_tree-rocm"\n  python', '/$_tree-rocm"\n  python')
    edit(
        new / "PKGBUILD", "export TF_NEED_KAFKA", "export TF_NEED_ROCM=1\n  export\n  TF_NEED_KAFKA"
    )
    assert check_written(new).brief == [
        ("error", "folder", "python-tensorflow-rocm"),
        ("warning", "variable", "TF_NEED_KAFKA"),
    ]
    script = "bazel-bin/tensorflow/tools/pip_package/build_pip_package"
    edit(
        old / "PKGBUILD",
        "build_pip_package\n}",
        f'build_pip_package\n{script} --gone "$srcdir/w"\n}}',
    )
    edit(old / "PKGBUILD", "6.1.0", "5.4.0")
    found = check_written(old, "--source", miniature.archive(tmp_path, "2.15.0")).brief
    assert {("error", "wheel-flag", "--gone"), ("error", "bazel-version", "6.1.0")} <= set(found)


def test_a_generated_pkgbuild_gets_the_verdicts_of_its_recipe(tmp_path):
    archive = miniature.archive(tmp_path, "2.15.0")
    pkggen(tmp_path, "render", "tensorflow-cpu", "--at", "2.15.0")
    out = tmp_path / "out/tensorflow-cpu"
    assert errors(check_written(out, "--source", archive)) == []
    edit(out / "PKGBUILD", "pip_package/setup.py", "pip_package/BUILD")
    assert [check for check, _ in errors(check_written(out, "--source", archive))] == ["edit"]
