"""From `outdated` to a push, with real makepkg."""

import json

from tests.support.aur import aur_repository, commit_all, edit, git, tagged_repository
from tests.support.byhand import MAKEFILE
from tests.support.checking import write_files
from tests.support.needs import need


def test_a_small_package_goes_from_outdated_to_a_push(small, tmp_path):
    need("makepkg", "cc", "objdump")
    upstream = tagged_repository(tmp_path / "up", "v1.0", "v1.1")
    entry = f'[small]\nsource = "git"\ngit = "file://{upstream}"\nprefix = "v"\n'
    commit_all(write_files(small.folder, {".nvchecker.toml": entry}))
    aur = aur_repository(tmp_path, "small")
    git(small.folder, "remote", "add", "origin", aur)
    small.release("1.1")

    assert "1.1" in small.run("outdated").stdout
    small.run("bump", "latest")
    built = small.run("build")
    assert "small-1.1-1-x86_64.pkg.tar" in built.stdout
    assert "warning" not in built.output
    manifest = json.loads((small.folder / "dist/small.manifest.json").read_text())
    assert "passed" in {result["status"] for result in manifest["verify"]}
    said = small.run("publish", "--push")
    assert "exactly these files were built here, and verified" in said.stderr
    assert git(aur, "log", "-1", "--format=%s") == "Update to 1.1-1"
    assert git(small.folder, "status", "--porcelain") == ""


def test_a_failure_is_summed_up(small):
    need("makepkg", "cc")
    small.release("1.1", **{"small.c": "int main(void) { return missing; }\n"})
    small.run("bump", "1.1")
    said = small.run("build", status=1).stderr
    assert "makepkg failed in build()" in said
    assert "small.c:1:" in said


def test_avx_and_a_static_library_that_is_dropped_are_named(small):
    need("makepkg", "cc", "objdump")
    code = "float a[64]; int main(int n, char **v) { for (int i = 0; i < 64; i++) a[i] *= n; }\n"
    makefile = MAKEFILE.replace("-o small", "-O3 -mavx2 -o small").rstrip()
    makefile += (
        " && install -d $(DESTDIR)/usr/lib && cd $(DESTDIR)/usr/lib && touch libs.a libs.so\n"
    )
    small.release("1.1", Makefile=makefile, **{"small.c": code})
    small.run("bump", "1.1")
    said = small.run("build", status=None).output
    assert "/usr/bin/small has AVX" in said
    assert "makepkg has dropped /usr/lib/libs.a" in said


def test_publish_refuses_a_stale_srcinfo_an_old_release_and_a_changed_download(small):
    commit_all(small.folder)
    edit(small.folder / "PKGBUILD", "('glibc')", "('glibc' 'zlib')")
    assert ".SRCINFO does not say" in small.run("publish", status=1).stderr
    small.run("render")
    assert "has 1.0-3 already" in small.run("publish", status=1).stderr
    small.run("bump", "--rebuild")
    small.release("1.0", c="rolled again")
    assert "does not match" in small.run("publish", "--no-check", status=1).stderr
    assert git(small.folder, "rev-list", "--count", "HEAD") == "1"
