"""Whenever real bash runs a changed PKGBUILD differently, `diff` says so."""

import random
from pathlib import Path

import pytest

from pkggen.errors import PkggenError
from tests.support import mutations
from tests.support.needs import need

TESTS = Path(__file__).parent.parent
SMALL = """\
pkgname=(tiny tiny-docs)
pkgver=1.2
pkgrel=1
arch=(x86_64)
depends=(zlib)
_flags=(--prefix=/usr "--with=a b")
source=("https://example.org/tiny-$pkgver.tar.gz")
sha256sums=(SKIP)
_say() { msg2 "$1"; shift; make "$@"; }
prepare() {
  cd "tiny-$pkgver"
  echo "Preparing $pkgver"
  sed -i 's/a b/c/' Makefile
  cat >config <<END
version=$pkgver
END
}
build() {
  local name jobs=2
  export CC=gcc
  pushd "tiny-$pkgver"
  [[ $CARCH == x86_64 ]] && _flags+=(--fast)
  for name in one two; do
    ./configure "${_flags[@]}" --name=$name
    _say Building -j$jobs
  done
  popd
}
package_tiny() { make -C "tiny-$pkgver" DESTDIR="$pkgdir" install; }
package_tiny-docs() {
  depends=()
  install -Dm644 "tiny-$pkgver/README" "$pkgdir/usr/share/doc/README"
}
"""
FILES = {
    "small": (SMALL, 300),
    "hand-kept": ((TESTS / "clones/2.15.0/PKGBUILD").read_text(), 40),
    "generated": ((TESTS / "rendered/tensorflow-lite/PKGBUILD").read_text(), 40),
}


def is_called_alike(old, text, folder):
    try:
        return mutations.is_called_alike(old, text, folder)
    except PkggenError:
        return False


@pytest.mark.parametrize("name", FILES)
def test_a_mutant_that_is_called_alike_runs_alike(tmp_path, name):
    need("bwrap")
    (text, count), chance = FILES[name], random.Random(name)
    old, before = mutations.reading(text, tmp_path), mutations.behaviour(text, tmp_path)
    mutants = [mutations.mutant(text, chance) for _ in range(count)]
    alike = [each for each in mutants if is_called_alike(old, each.text, tmp_path)]
    assert 0 < len(alike) < count
    assert [e.what for e in alike if mutations.behaviour(e.text, tmp_path) != before] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("-j$jobs", "-j3"),
        ("CC=gcc", "CC=cc"),
        ("version=$pkgver", "version=2"),
        ('"--with=a b"', "--with=a b"),
        ("depends=()", ":"),
        ('echo "Preparing', 'echo "$(evil)'),
        ("  popd\n", "  popd\n  popd\n"),
        ("  popd\n", "  popd\n  shift\n"),
    ],
)
def test_bash_and_diff_both_see_a_change(tmp_path, old, new):
    need("bwrap")
    changed = SMALL.replace(old, new)
    assert mutations.behaviour(changed, tmp_path) != mutations.behaviour(SMALL, tmp_path)
    assert not mutations.is_called_alike(mutations.reading(SMALL, tmp_path), changed, tmp_path)
