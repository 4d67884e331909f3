"""PKGBUILDs that makepkg may refuse, and the two judges of them."""

import re

from tests.support.checking import write_files
from tests.support.tools import run_makepkg
from tests.support.written import check_written

_HEAD = "pkgver=1.2\npkgrel=1\narch=(x86_64 aarch64)\nlicense=(MIT)\ndepends=(glibc)\n"
SOUND = [
    f"pkgname=a\n{_HEAD}build() {{ :; }}\npackage() {{\n  :\n}}\n",
    f"pkgbase=c\npkgname=(a b)\n{_HEAD}package_a() {{\n  :\n}}\npackage_b() {{\n  :\n}}\n",
]
# At least one for each rule. Each follows the first of the sound files.
FAULTY = [
    *("pkgver=1-2", "pkgver=", "pkgver=1:2", "pkgver=é", "pkgrel=1a", "pkgrel=", "epoch=a"),
    *("pkgname=-a", "pkgname=.a", "pkgname='a b'", "pkgname=", "pkgbase=a/b"),
    *("arch=(x86_64 x86_64)", "arch=(any x86_64)", "arch=(x86-64)", "arch=()"),
    *("arch=(any); depends_any=(a)", "url_x86_64=a", "backup_aarch64=(a)", "backup=(/etc/x)"),
    *("provides=('a>=1')", "provides=(a=1=2)", "provides=(a=)", "depends=('a b')"),
    *("depends=('a>=1-x')", "depends_aarch64=('a=b:1')", "makedepends=(a=)", "checkdepends=(-a)"),
    *("conflicts=(a/b)", "optdepends=(a:b)", "options=(!nothing)", "xdata=(pkgtype=a)"),
    *("makedepends=a", "url=(a)", "options_x86_64=strip", "license=('')", 'groups=("$_none")'),
    *("source=(); source[2]=a", "install=none", "changelog=none", "pkgname=(a b)"),
    *("package_a() { :; }", "[[ a == b ]] && _c=1"),
    "package() {\n  makedepends=(a)\n}",
    "package() {\n  if false; then pkgver=2; fi\n}",
    "package() {\n  arch=x86 make\n}",
    "package() {\n  arch=(i686)\n}",
    "package() {\n  source_x86_64+=(a)\n}",
    'package() {\n  local b=a\n  depends=("$b")\n}',
    "package() {\n  cat <<END\n  source=here\nEND\n}",
    "check() { rm !(a); }",
]
_KEYS = (
    *("pkgver", "pkgrel", "epoch", "pkgbase", "url", "arch", "depends", "makedepends", "provides"),
    *("optdepends", "conflicts", "replaces", "options", "backup", "groups", "depends_x86_64"),
    *("provides_aarch64", "options_x86_64", "license_x86_64", "conflicts_i686", "checkdepends"),
)
_VALUES = ("a", "1", "1.1", "a=1", "'a>=1-1'", "a=1:2", "a-b", "'a: b'", "x86_64", "any", "!lto")
_VALUES += ("''", "/a", "a=", "'a<b-c'", "é", ".a", "$pkgver", "$_none", "'a b'")


def mutant(text, chance):
    """With one more assignment, at the top or in a package's function."""
    key, value = chance.choice(_KEYS), chance.choice(_VALUES)
    is_array = (key in _KEYS[5:]) == (chance.random() < 0.9)
    line = key + chance.choice(("=", "=", "+=")) + (f"({value})" if is_array else value)
    starts = [found.end() for found in re.finditer(r"(?m)^package\S*\s*\(\)\s*\{ *\n", text)]
    if starts and chance.random() < 0.4:
        at = chance.choice(starts)
        return f"{text[:at]}  {line}\n{text[at:]}"
    return f"{text}\n{line}\n"


def is_refused_by_makepkg(text, folder):
    """For an empty `arch` it prints an error and goes on, only to build nothing."""
    done = run_makepkg(write_files(folder, {"PKGBUILD": text}), "--printsrcinfo", version=7)
    return bool(done.returncode) or "ERROR" in done.stderr


def is_refused_by_check(text, folder):
    for finding in check_written(write_files(folder, {"PKGBUILD": text})).findings:
        is_an_attachment = finding["check"] == "source" and "there is no file" in finding["message"]
        is_of_the_lint = finding["check"] in ("makepkg", "syntax") or is_an_attachment
        if finding["severity"] == "error" and is_of_the_lint:
            return True
    return False
