"""A Homebrew prefix whose `brew` is the Ruby harness beside this file."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.support import miniature
from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.tools import make_reachable, make_writable, need
from tests.support.workspace import configure, plan_of

TAP = "tests/tap"

# Bazel 4.2.3 does the work, whichever release is asked for.
BAZELISK = """
echo "$USE_BAZEL_VERSION $*" >>"$HOMEBREW_PREFIX/bazel.log"
unset USE_BAZEL_VERSION
rm -f .bazelversion
"""
# On the pretend Mac it makes ELF files with a Mac's names, and only for .dylib targets.
MAC_BAZEL = """
[[ $1 == build ]] || exec /usr/bin/bazel "$@"
[[ $(command -v realpath) == */gnubin/realpath ]]
/usr/bin/bazel "${@/%.dylib/.so}"
for target; do
  [[ $target == *.dylib ]] || continue
  name=$(basename "${target#*:}" .dylib)
  file=bazel-bin/tensorflow/$name.2.dylib
  install "bazel-bin/tensorflow/$name.so.2" "$file"
  /usr/bin/patchelf --set-soname "$name.2.dylib" "$file"
  /usr/bin/patchelf --replace-needed libtensorflow_framework{.so.2,.2.dylib} "$file"
done
"""
MAC_COMPILER = """
for word; do
  [[ $word != -ltensorflow* ]] || word=-l:lib${word#-l}.dylib
  words+=("$word")
done
exec "/usr/bin/${0##*/}" "${words[@]}"
"""
SHIM = ': "${HOMEBREW_CC:?the build tool has reset ENV}"\nexec "/usr/bin/${0##*/}" "$@"'


class Brew:
    def __init__(self, prefix, *, mac=False):
        need("ruby", "bsdtar")
        self.prefix = Path(prefix)
        self.tap = self.prefix / "Library/Taps/tests/homebrew-tap"
        # A copy, which the user that builds run as can read.
        shutil.copytree(Path(__file__).parent, self.prefix / "Library/Homebrew")
        harness = shlex.quote(str(self.prefix / "Library/Homebrew/brew.rb"))
        start = f"export HOMEBREW_PREFIX={shlex.quote(str(self.prefix))}\n"
        self.program(
            "bin/brew", f'{start}exec {shutil.which("ruby")} --disable-gems {harness} "$@"'
        )
        self.program("shims/gcc", SHIM if not mac else 'exec /usr/bin/gcc "$@"')
        bazel = MAC_BAZEL if mac else 'exec /usr/bin/bazel "$@"'
        self.program("opt/bazelisk/bin/bazel", BAZELISK + bazel)
        for release in ("3.10", "3.13"):
            self.link(f"opt/python@{release}/bin/python{release}", sys._base_executable)
        self.link("opt/pkgconf/bin/pkg-config", "/usr/bin/pkgconf")
        self.link("opt/patchelf/bin/patchelf", "/usr/bin/patchelf")
        # Without these it would reach past the formula's dependencies.
        for name in ("bazel", "patchelf", "pkg-config"):
            self.program(f"system/{name}", f"echo '{name}: command not found' >&2\nexit 127")
        self.wheels = self.prefix / "wheels"
        self.wheels.mkdir()
        settings = ["no-index = true", "no-deps = true", f"find-links = {self.wheels.as_uri()}"]
        (self.prefix / "pip.conf").write_text("\n".join(["[global]", *settings]))
        if mac:
            self._become_a_mac()

    def _become_a_mac(self):
        (self.prefix / "macos").touch()
        self.program("system/uname", '[[ $1 == -s ]] && echo Darwin || /usr/bin/uname "$@"')
        self.link("opt/coreutils/libexec/gnubin/realpath", "/usr/bin/realpath")
        for name in ("cc", "c++"):
            self.program(f"system/{name}", MAC_COMPILER)

    def program(self, name, body):
        path = self.prefix / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/bash\nset -e\n{body}\n")
        path.chmod(0o755)

    def link(self, name, target):
        (self.prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (self.prefix / name).symlink_to(target)

    def for_pkggen(self):
        """Give the prefix to the user that builds run as, and return an environment that has it."""
        make_writable(self.prefix)
        make_reachable(os.environ["PKGGEN_CACHE"])
        return {"PATH": f"{self.prefix}/bin:{os.environ['PATH']}"}

    def commands(self):
        return [line.split() for line in (self.prefix / "commands").read_text().splitlines()]

    def __call__(self, *args, status=0):
        argv = [self.prefix / "bin/brew", *args]
        done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == status, done.stdout
        return done.stdout

    def info(self, name):
        """What Ruby made of the formula in `self.tap`."""
        return json.loads(self("info", "--json", f"{TAP}/{name}"))

    def install(self, name, status=0):
        return self("install", "--build-from-source", f"{TAP}/{name}", status=status)

    def test(self, name, status=0):
        return self("test", f"{TAP}/{name}", status=status)


HELLO = """
name = "hello"

[upstream]
git = "https://example.org/hello.git"

[output.libhello]
target = "homebrew"
version = "1.2.3"

[[layer]]
description = "Library that greets"
homepage = "https://example.org/hello"
license = "Zlib"
source.url = "@URL@"
steps.build = ["build.sh"]
steps.install = ["install.sh"]
verify.libraries = ["libhello"]
verify.soversion = "{major}"
verify.programs = [{ file = "greet.c", prints = "from {version}" }]
"""
HELLO_FILES = {
    "build.sh": (
        '[[ -z $(printenv PREFIX) ]]\nmkdir -p "$STAGE/lib" "$STAGE/include"\n'
        'gcc -shared -fPIC -DVERSION="\\"$VERSION\\"" -Wl,-soname,libhello.so.1 src/hello.c \\\n'
        '  -o "$STAGE/lib/libhello.so.1"\n'
        'ln -s libhello.so.1 "$STAGE/lib/libhello.so"\ncp hello.h "$STAGE/include"\n'
    ),
    "install.sh": 'cp -R "$STAGE/." "$DESTDIR$PREFIX"\n',
    "greet.c": "#include <stdio.h>\n#include <hello.h>\nint main(void) { puts(hello()); }\n",
}
HELLO_TREE = {
    "hello.h": "const char *hello(void);\n",
    "src/hello.c": 'const char *hello(void) { return "Hello from " VERSION; }\n',
}


def pack(path, files):
    """Write a .tar.gz with one folder at its top."""
    tree = write_files(path.with_name(f"{path.name}.tree"), files)
    with tarfile.open(path, "w:gz") as tar:
        tar.add(tree, "top")
    return path


def pin_miniature(folder, version):
    """Have the workspace's libtensorflow build the miniature."""
    need("bazel-4", "patchelf", "pkgconf")
    archive = miniature.archive(folder, version)
    # The bundled patches are for the real tree.
    plan = plan_of(folder, "libtensorflow", at=version)
    layer = {"source": {"url": archive.as_uri()}}
    layer["remove"] = {"patches": [patch.handle for patch in plan.patches]}
    configure(folder, {"layer": [layer]})
    pkggen(folder, "bump", version, "libtensorflow", "--no-check", mirror="")


def hello_workspace(folder, more="", files=None, tree=HELLO_TREE):
    """A workspace with a plain C library's recipe, which has no `homebrew` key of its own."""
    archive = pack(folder / "hello-1.2.3.tar.gz", tree)
    recipe = HELLO.replace("@URL@", archive.as_uri()) + more
    own = {"recipe.toml": recipe, **HELLO_FILES, **(files or {})}
    write_files(folder / "workspace/variants/hello", own)
    pkggen(folder / "workspace", "bump", "1.2.3", "libhello", "--no-check", mirror="")
    return folder / "workspace"
