"""`bump` and `render` on a hand-written PKGBUILD. makepkg judges the sums and .SRCINFO."""

import shutil
import subprocess

import pytest

from pkggen.editing import journal
from tests.support.aur import edit, hand_kept, tagged_repository
from tests.support.checking import tar_of, write_files
from tests.support.cli import pkggen, snapshot
from tests.support.server import cut, status
from tests.support.signing import signer
from tests.support.tools import run_makepkg
from tests.support.written import checksum

ARCHIVE = "example.org/small/archive/v1.1.tar.gz"
HEAD = "pkgname=small\narch=(x86_64)\n"
TAIL = "package() { :; }\n"
OLD = "1" * 64


def bump(small, *args, **options):
    return small.run("bump", *args, "--no-check", **options)


def refusal(small, *args):
    before = snapshot(small.folder)
    said = bump(small, *args, status=1).stderr
    assert snapshot(small.folder) == before
    return said


def test_only_the_version_the_release_and_that_sum_change(small):
    before, old, new = small.text, small.release("1.0"), small.release("1.1")
    said = small.run("bump", "v1.1").stdout
    assert small.text == before.replace("'1.0'", "'1.1'").replace("rel=3", "rel=1").replace(
        old, new
    )
    assert "small: 1.0-3 -> 1.1-1" in said
    assert "patch second.patch  applies" in said
    assert sorted(snapshot(small.folder)) == [".SRCINFO", "PKGBUILD", "first.patch", "second.patch"]
    assert "pkgver = 1.1" in (small.folder / ".SRCINFO").read_text()


@pytest.mark.parametrize(
    ("old", "given", "new"),
    [
        ("_v=1.0\npkgver=$_v", "1.1", "_v=1.1\npkgver=$_v"),
        ("_a=1 _b=0\npkgver=$_a.$_b", "1.1", "_a=1 _b=1\npkgver=$_a.$_b"),
        ('_v="1-0"\npkgver=${_v/-/.}', "1.1", '_v="1-1"\npkgver=${_v/-/.}'),
        ("_v=1.0\npkgver=${_v/-/}", "1.1-rc1", "_v=1.1-rc1\npkgver=${_v/-/}"),
        ("_v=v1.0\npkgver=${_v#v}", "1.1.2", "_v=v1.1.2\npkgver=${_v#v}"),
        (
            "_a=1 _b=7 _c=2\npkgver=$_a.$_b.u$_c",
            "1.7.1.u3",
            "_a=1 _b=7.1 _c=3\npkgver=$_a.$_b.u$_c",
        ),
        ("#pkgver=1.0\npkgver=0.9\npkgver=1.0", "2", "#pkgver=1.0\npkgver=0.9\npkgver=2"),
    ],
)
def test_the_version_is_changed_where_it_is_set(small, old, given, new):
    small.write(f"{HEAD}{old}\npkgrel=2.1\n{TAIL}")
    bump(small, given)
    assert small.text == f"{HEAD}{new}\npkgrel=1\n{TAIL}"


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("pkgver=$(cat version)", "line 4: only running the PKGBUILD would tell pkgver"),
        ("pkgver=1.0\ndepends=($(touch ran))", "line 5: only running"),
        ("pkgver=1.0\npkgver() { touch ran; }", "line 5: only running"),
        ("pkgver=1.0\nsource ./more.sh", "line 5: only running"),
        ("_a=1 _b=0.0\npkgver=$_a.$_b", "line 5: cannot tell what to edit"),
        (f"pkgver=1.0\nsource=(https://example.org/a)\nsha256sums=({OLD})", "does not follow"),
        (f"pkgver=1.0\nsource=(a$pkgver b)\nsha256sums=({OLD})", "one sum for each entry"),
        (f"pkgver=1.0\nsource=(ftp://example.org/$pkgver)\nsha256sums=({OLD})", "cannot renew"),
        (f"pkgver=1.0\nsource=(a-$pkgver.conf)\nsha256sums=({OLD})", 'no file "a-1.1.conf"'),
        ("pkgver=1.0\nsource=(file:///$pkgver.sig)\nb2sums=(SKIP)", "which source 1.1.sig signs"),
        ("pkgver=1.0\r", "CRLF"),
    ],
)
def test_what_cannot_be_told_changes_nothing(small, lines, said):
    small.write(f"{HEAD}pkgrel=1\n{lines}\n{TAIL}")
    assert said in refusal(small, "1.1")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (status(404), "HTTP 404"),
        (b"<!DOCTYPE html><html>Sign in</html>", "an HTML page"),
        (cut(tar_of({"a": "b" * 9000}), 3000), "cut short"),
    ],
)
def test_no_error_page_or_cut_body_is_summed(small, monkeypatch, answer, said):
    monkeypatch.setenv("PKGGEN_TIMEOUT", "1")
    small.server.add(ARCHIVE, answer)
    assert said in refusal(small, "1.1")


def test_every_kind_of_sum_for_every_machine(small):
    kinds = {"ck": "1", "md5": "2" * 32, "sha1": "3" * 40, "b2": "4" * 128}
    text = "pkgname=small\npkgver=1.0\npkgrel=1\narch=(x86_64 aarch64)\n"
    text += "source=(https://example.org/{same,$pkgver/{all,free}})\n"
    text += "".join(
        f"{k}sums=({v[1:]}9 {v * (1 + 6 * (k == 'ck'))} SKIP)\n" for k, v in kinds.items()
    )
    for machine in ("x86_64", "aarch64"):
        text += f"source_{machine}=(https://example.org/$pkgver/$CARCH)\n"
        text += f"sha512sums_{machine}=({'5' * 128})\n"
    small.write(text + TAIL)
    for name in ("all", "free", "x86_64", "aarch64"):
        small.server.add(f"example.org/1.1/{name}", name.encode())
    bump(small, "1.1")
    crc = subprocess.run(["cksum"], input=b"all", capture_output=True).stdout.split()[0].decode()
    for kind, old in kinds.items():
        new = crc if kind == "ck" else checksum(kind, b"all")
        assert f"{kind}sums=({old[1:]}9 {new} SKIP)" in small.text
    for machine in ("x86_64", "aarch64"):
        assert f"sums_{machine}=({checksum('sha512', machine.encode())})" in small.text


def test_a_version_that_is_stated_twice_moves_in_both(small):
    lines = "_v=1-0\npkgver=1.0\npkgrel=1\nsource=(https://example.org/$_v)\nb2sums=(SKIP)\n"
    small.write(HEAD + lines + TAIL)
    small.server.add("example.org/1-1", b"content")
    bump(small, "1.1")
    assert "_v=1-1\npkgver=1.1\n" in small.text


def test_a_series_moves_only_in_an_address_that_has_the_version(small):
    lines = "_series=1.0 _other=1.0\npkgver=1.0.5\npkgrel=1\nb2sums=(SKIP SKIP)\n"
    small.write(HEAD + lines + "source=(https://example.org/{$_series/$pkgver,$_other})\n" + TAIL)
    small.server.add("example.org/1.1/1.1.2", b"content")
    bump(small, "1.1.2")
    assert "_series=1.1 _other=1.0\n" in small.text


def test_an_address_that_stays_keeps_its_sum_until_repin(small):
    (small.folder / "first.patch").write_text("edited\n")
    small.release("1.1")
    bump(small, "1.1")
    assert checksum("sha256", b"edited\n") not in small.text
    other = small.release("1.1", c="rolled again")
    bump(small, "1.1")
    assert other not in small.text
    bump(small, "1.1", "--repin")
    assert other in small.text
    assert checksum("sha256", b"edited\n") in small.text


def test_after_an_edit_by_hand_the_same_version_renews_its_sums(small):
    edit(small.folder / "PKGBUILD", "'1.0'", "'1.1'")
    new = small.release("1.1")
    bump(small, "1.1")
    assert new in small.text


def test_a_signature_is_verified(small):
    archive = tar_of({"a": "b"})
    small.server.add(ARCHIVE, archive)
    with signer() as key:
        key.export_to(small.folder)
        lines = "pkgver=1.0\npkgrel=1\nsource=(https://example.org/small/archive/v$pkgver.tar.gz"
        lines += f"{{,.sig}})\nsha256sums=({OLD} SKIP)\nvalidpgpkeys=({key.fingerprint})\n"
        small.write(HEAD + lines + TAIL)
        good, bad = key.sign(archive), key.sign(b"something else")
    small.server.add(f"{ARCHIVE}.sig", bad)
    assert "does not match the source" in refusal(small, "1.1")
    small.server.add(f"{ARCHIVE}.sig", good)
    assert f"is signed by {key.fingerprint}" in bump(small, "1.1", "--repin").stdout


def test_a_git_tag_gets_the_sum_that_makepkg_7_wants(small, tmp_path):
    upstream = tagged_repository(tmp_path / "up", "v1.1")
    lines = f"pkgver=1.0\npkgrel=1\nsource=(git+file://{upstream}#tag=v$pkgver)\nb2sums=({OLD})\n"
    small.write(HEAD + lines + TAIL)
    bump(small, "1.1")
    small.run("fetch", "-o", small.folder)
    done = run_makepkg(small.folder, "--verifysource", "--holdver", version=7)
    assert "Passed" in done.stderr, done.stderr


def test_a_package_with_a_pkgver_function_can_be_rebuilt(small):
    small.write(f"{HEAD}pkgver=r1.gabc\npkgrel=1\npkgver() {{ git describe; }}\n{TAIL}")
    assert "r1.gabc-1 -> r1.gabc-2" in bump(small, "--rebuild").stdout


def cut_a_rebuild_short(small, monkeypatch):
    write = journal.write_together

    def killed(files):
        first = next(iter(files))
        write({first: files[first]})
        if len(files) > 1:
            raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(journal, "write_together", killed)
        bump(small, "--rebuild", status=None)
    assert "pkgrel=3" in small.text


def test_what_is_taken_back_after_a_kill_stays_so(small, monkeypatch):
    before = snapshot(small.folder)
    cut_a_rebuild_short(small, monkeypatch)
    write_files(small.folder, before)
    small.run("render")
    assert snapshot(small.folder) == before


def test_a_rebuild_that_is_cut_short_is_finished_once(small, monkeypatch):
    cut_a_rebuild_short(small, monkeypatch)
    assert "finishing the rebuild" in bump(small, "--rebuild").stderr
    assert "pkgrel=4" in small.text
    small.run("render", "--check")
    assert "1.0-4 -> 1.0-5" in bump(small, "--rebuild").stdout


def test_a_dry_run_and_an_option_of_recipes_write_nothing(small):
    small.release("1.1")
    before = snapshot(small.folder)
    assert "+pkgver='1.1'" in bump(small, "1.1", "--dry-run").stdout
    assert "--set is for a recipe" in bump(small, "1.1", "--set", "a=b", status=2).stderr
    assert snapshot(small.folder) == before


def test_a_tensorflow_clone_is_not_adopted_with_pkgbuild(tmp_path):
    clone = hand_kept(tmp_path / "clone", "2.15.0")
    names = set(snapshot(clone))
    pkggen(clone, "bump", "--rebuild", "--pkgbuild", clone, "--no-check")
    assert set(snapshot(clone)) == names
    assert "pkgrel=9" in (clone / "PKGBUILD").read_text()


def test_srcinfo_is_what_makepkg_prints(tmp_path):
    text = b"""# Maintainer: Ren\xe9
pkgbase=base
pkgname=(one two three)
pkgver=1.0
pkgrel=1
epoch=2
pkgdesc="Two  lines,
  and caf\xe9 "
arch=(x86_64 aarch64)
license=(MIT)
depends=(a 'b>=1')
depends_aarch64=(c)
depends_i686=(unused)
options=()
[[ $SOME_SWITCH ]] && makedepends=(off)
source=(https://example.org/a-$CARCH git+https://example.org/b?signed#tag=${pkgbase/[e-s]/-&-})
md5sums=(SKIP SKIP)
b2sums=(SKIP SKIP)
declare -A _pairs=(syn 2 quote 1 libc 3 paste 4) _libs=([png]=libpng [z]="zlib" [icu]=icu)
for _key in "${!_pairs[@]}"; do checkdepends+=("$_key=${_pairs[$_key]}"); done
depends+=(${_libs[@]} ${_libs[none]})
depends[1]='b>=2'
[[ $pkgbase =~ .*as.* ]] && groups=(found)
eval "package_${pkgname[2]}() { groups=(own); }"
package_one() {
  pkgdesc+=" ($pkgname)"
  depends+=(d)
  local _x=1
  if false; then
    provides=("$pkgbase=$pkgver" "x$_x")
  fi
  true && conflicts=(unseen)
  depends_x86_64=(e)
}
package_two() { arch=(any); depends=(); url=; }
"""
    folder = write_files(tmp_path / "ours", {"PKGBUILD": text})
    pkggen(folder, "render", "--pkgbuild", folder)
    theirs = shutil.copytree(folder, tmp_path / "theirs")
    (theirs / "PKGBUILD").write_bytes(text.replace(b"\xe9", b"e"))
    printed = run_makepkg(theirs, "--printsrcinfo")
    assert (folder / ".SRCINFO").read_bytes().replace(b"\xe9", b"e").decode() == printed.stdout
