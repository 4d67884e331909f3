"""Hand-written PKGBUILDs of a tiny project."""

import hashlib

from tests.support.checking import checked, tar_of, write_files

TREE = {"Makefile": "PREFIX = /usr/local\nall:\n", "src/a.c": "one\ntwo\nthree\n"}


def written(folder, body, files=None, tree=TREE, sums="sha256"):
    """The archive and `files` are its sources. `body` may set its variables anew."""
    sources = {"tiny-1.2.tar": tar_of(tree), **(files or {})}
    write_files(folder, sources)
    digests = [checksum(sums, (folder / name).read_bytes()) for name in sources]
    head = "pkgname=tiny\npkgver=1.2\npkgrel=1\narch=(x86_64)\n"
    head += f"source=({' '.join(sources)})\n{sums}sums=({' '.join(digests)})\n"
    return write_files(folder, {"PKGBUILD": head + body})


def checksum(kind, content):
    return hashlib.new("blake2b" if kind == "b2" else kind, content).hexdigest()


def prepare(*lines):
    """Its first line is the PKGBUILD's eighth."""
    return "prepare() {\n" + "".join(f"  {line}\n" for line in lines) + "}\npackage() { :; }\n"


def check_written(folder, *args, mirror=None):
    return checked(folder, "--pkgbuild", folder / "PKGBUILD", *args, mirror=mirror)
