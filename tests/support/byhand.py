"""A small package with a hand-written PKGBUILD, and a mirror that has its releases."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.checking import diff, tar_of, write_files
from tests.support.cli import pkggen
from tests.support.server import Server
from tests.support.written import checksum

LINES = "".join(f"line {number}\n" for number in range(30))
MAKEFILE = """\
all: ; cc $(CFLAGS) $(LDFLAGS) -o small small.c
install: ; install -Dm755 small $(DESTDIR)/usr/bin/small
"""
TREE = {"Makefile": MAKEFILE, "small.c": "int main(void) { return 0; }\n", "a": LINES, "b": LINES}
PATCHES = {
    "first.patch": diff("a", LINES, LINES.replace("line 5\n", "five\n")),
    "second.patch": diff("b", LINES, LINES.replace("line 20\n", "twenty\n")),
}
PKGBUILD = """\
# Maintainer: A Name <name at example dot org>

pkgname=small
pkgver='1.0'  # upstream's
pkgrel=3
pkgdesc="A small  program"
arch=('x86_64')
url=https://example.org/small
license=('Apache-2.0')
depends=('glibc')
source=("$pkgname-$pkgver.tar::$url/archive/v$pkgver.tar.gz"
        first.patch  # the first
        second.patch)
sha256sums=('{}'
            '{}'
            '{}')

prepare() {{
\tcd "$pkgname-$pkgver"

\t# Why the first
\tpatch -Np1 -i ../first.patch

\tpatch -Np1 -i ../second.patch
}}

build() {{
\tmake -C "$pkgname-$pkgver"
}}

package() {{
\tmake -C "$pkgname-$pkgver" DESTDIR="$pkgdir" install
}}
"""


@dataclass
class Small:
    folder: Path
    server: Server

    @property
    def text(self):
        return (self.folder / "PKGBUILD").read_text()

    def release(self, version, **changes):
        archive = tar_of(TREE | changes, top=f"small-{version}/")
        self.server.add(f"example.org/small/archive/v{version}.tar.gz", archive)
        return checksum("sha256", archive)

    def write(self, text):
        write_files(self.folder, {"PKGBUILD": text})

    def run(self, *args, status=0, **options):
        return pkggen(self.folder, *args, status=status, mirror=self.server.url, **options)


def small(folder, server):
    package = Small(write_files(folder, PATCHES), server)
    sums = [checksum("sha256", text.encode()) for text in PATCHES.values()]
    package.write(PKGBUILD.format(package.release("1.0"), *sums))
    package.run("render", "--pkgbuild", folder)
    return package
