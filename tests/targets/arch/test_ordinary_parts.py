"""install, backup, groups, changelog, prefix, options and commits, judged by makepkg and pacman."""

import shutil
import subprocess

import pytest

from pkggen.targets.arch.lint import is_entry
from tests.support.arch import assert_accepted, makepkg
from tests.support.aur import commit_all, edit, git, hand_kept, tagged_repository
from tests.support.cli import pkggen
from tests.support.tools import need, run_makepkg
from tests.support.workspace import configure, read_srcinfo, small_recipe

INSTALL = """\
mkdir -p "$DESTDIR/etc" "$DESTDIR$LIBDIR" "$DESTDIR$LICENSEDIR"
echo "default $VERSION" >"$DESTDIR/etc/small.conf"
touch "$DESTDIR$LIBDIR/data" "$DESTDIR$LICENSEDIR/LICENSE"
"""
PARTS = {
    "install": "small.install",
    "changelog": "CHANGES",
    "backup": ["etc/small.conf"],
    "groups": ["tiny"],
    "prefix": "/opt/small",
    "steps": {"install": ["install.sh"]},
    "verify": {"files": ["lib/data"]},
}


def pacman(root, *args):
    """In a user namespace, where anyone may enter the root as pacman does for a script."""
    options = ["--config", "/dev/null", "--root", root, "--dbpath", root / "db", "--noconfirm"]
    argv = ["unshare", "--map-root-user", "pacman", *options, "--logfile", root / "log", *args]
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def root_with_a_shell(root):
    (root / "db").mkdir(parents=True)
    libraries = subprocess.check_output(["ldd", "/bin/sh"], text=True).split()
    for path in ("/bin/sh", *(word for word in libraries if word.startswith("/"))):
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])
    return root


def test_pacman_runs_the_script_and_keeps_the_users_file(tmp_path):
    need("pacman", "unshare")
    folder = small_recipe(tmp_path / "work", {"README": ""}, PARTS)
    (folder / "install.sh").write_text(INSTALL)
    (folder / "CHANGES").write_bytes("d\xe9j\xe0 vu\n".encode("latin-1"))
    script = 'post_install() {\n  echo "$1" >/installed\n}\n'
    (folder / "small.install").write_text(script, encoding="utf-8-sig", newline="\r\n")
    root, packages = root_with_a_shell(tmp_path / "root"), []
    for version in ("1.0", "1.1"):
        pkggen(folder, "render", "small", "--at", version)
        makepkg(folder / "out/small", "--nodeps")
        packages += folder.glob(f"out/small/small-{version}-1-*")

    pacman(root, "-U", packages[0])
    assert (root / "installed").read_text() == "1.0-1\n"
    assert (root / "opt/small/lib/data").exists()
    assert pacman(root, "-Qg") == "tiny small\n"
    assert (root / "db/local/small-1.0-1/changelog").read_bytes() == b"d\xe9j\xe0 vu\n"
    (root / "etc/small.conf").write_text("mine\n")
    pacman(root, "-U", packages[1])
    kept = [(root / f"etc/small.conf{ending}").read_text() for ending in ("", ".pacnew")]
    assert kept == ["mine\n", "default 1.1\n"]

    pkggen(folder, "verify", packages[0])
    edit(folder / "pkggen.toml", '"etc/small.conf"', '"etc/small.conf", "etc/absent"')
    assert "/etc/absent is in `backup`" in pkggen(folder, "verify", packages[0], status=1).stdout


@pytest.mark.parametrize(
    ("layer", "said"),
    [
        ({"backup": ["/etc/a"]}, "a relative path"),
        ({"install": "absent"}, ', install: there is no file "absent"'),
        ({"prefix": "opt/a"}, "an absolute path"),
        ({"groups": ["a b"]}, 'groups has "a b"'),
        ({"source": {"git": "https://example.org/a", "commit": "abc1234"}}, "a whole commit id"),
        ({"source": {"git": "https://example.org/a"}}, "either a tag or a commit"),
        ({"options": ["!autodeps"]}, "only in makepkg.conf"),
    ],
)
def test_a_slip_is_named(tmp_path, layer, said):
    folder = small_recipe(tmp_path, {}, layer)
    assert said in pkggen(folder, "render", "small", status=1).stderr


def test_the_options_are_those_that_makepkg_7_takes(tmp_path):
    named = "strip docs libtool staticlibs emptydirs zipman purge debug lto autodeps ccache distcc"
    named += " buildflags makeflags upx optipng color check sign"
    text = f"pkgname=a pkgver=1 pkgrel=1 arch=(any) options=({named})\npackage() {{ :; }}\n"
    (tmp_path / "PKGBUILD").write_text(text)
    said = run_makepkg(tmp_path, "--printsrcinfo", version=7).stderr
    for name in named.split():
        assert is_entry("options", name) == (f"'{name}'" not in said), name


def test_a_source_by_commit(tmp_path):
    upstream = tagged_repository(tmp_path / "upstream")
    commit = git(upstream, "rev-parse", "HEAD")
    (upstream / "README").write_text("Later.\n")
    commit_all(upstream)
    source = {"git": upstream.as_uri(), "commit": commit}
    edits = [{"file": "README", "find": "Only the tags", "replace": "Commits"}]
    layer = {"description": "A", "license": "MIT", "source": source, "edits": edits}
    keys = {"name": "a", "output": {"a": {"version": "1.0"}}, "layer": [layer]}
    folder = configure(tmp_path / "work", keys)

    assert pkggen(folder, "render", "a").stderr == ""
    assert_accepted(folder / "out/a")
    assert "no errors" in pkggen(folder, "check", "a", mirror="").stdout
    pkggen(folder, "check", "--pkgbuild", folder / "out/a", mirror="")
    pkggen(folder, "bump", "1.0", "a", "--no-check", mirror="")
    said = pkggen(folder, "bump", "1.1", "a", "--no-check", mirror="", status=1).stderr
    assert "a 1.1 would be built from the same commit as 1.0" in said
    pkggen(folder, "bump", "1.1", "a", "--no-check", "--repin", "--dry-run", mirror="")
    shutil.rmtree(upstream)
    pkggen(folder, "fetch", "a", "-o", folder / "out/a", mirror="")
    makepkg(folder / "out/a", "--nodeps", "--nobuild", "--holdver")
    assert (folder / "out/a/src/a-build/README").read_text() == "Commits matter.\n"


def test_adoption_carries_them_over(tmp_path):
    clone, key = hand_kept(tmp_path / "tensorflow-rocm", "2.15.0"), "AB" * 20
    signature = "https://example.org/v$pkgver.tar.gz.sig"
    top = f"groups=(ml)\nchangelog=CHANGES\nvalidpgpkeys=({key})\nsha512sums+=(SKIP)\n"
    top += f'source+=("${{source[0]%%::*}}.sig::{signature}")\n'
    edit(clone / "PKGBUILD", "\nprepare() {", f"\n{top}prepare() {{")
    own = "\n  install=note.install\n  backup=(etc/tf.conf)"
    edit(clone / "PKGBUILD", "package_tensorflow-rocm() {", f"package_tensorflow-rocm() {{{own}")
    for name in ("CHANGES", "note.install"):
        (clone / name).write_text("# Nothing.\n")
    (clone / ".SRCINFO").write_text(makepkg(clone, "--printsrcinfo").stdout)
    commit_all(clone)
    before = read_srcinfo((clone / ".SRCINFO").read_text())

    assert "with its signature, for later releases too" in pkggen(clone, "render").stdout
    assert_accepted(clone, severity="error")
    after = read_srcinfo((clone / ".SRCINFO").read_text())
    for name in filter(None, before):
        for field in ("install", "changelog", "backup", "groups", "validpgpkeys"):
            assert after[name][field] == before[name][field]
    assert any(entry.endswith("/v2.15.0.tar.gz.sig") for entry in after[None]["source"])
