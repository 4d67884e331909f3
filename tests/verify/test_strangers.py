"""A package may come from anyone: nothing of it runs, and nothing lands outside the root."""

import io
import os
import stat
import subprocess
import tarfile

import pytest

from pkggen.verify.unpack import CannotUnpack, unpack
from pkggen.verify.verifier import verifier_of
from tests.support.cli import pkggen
from tests.support.packages import deb, pacman_package, verdicts
from tests.support.tools import need

# In a chroot there is no libc, and no way to the test's folder. So it fails the installation.
LOUD = """program {} 'int main() {{ puts("error: it ran"); return 1; }}' -static"""
HOOK = r"""
file usr/share/libalpm/hooks/a.hook '[Trigger]\nOperation = Install\nType = Package\nTarget = *\n'
printf '[Action]\nWhen = PostTransaction\nExec = /usr/bin/a\n' >>usr/share/libalpm/hooks/a.hook
file .INSTALL 'post_install() { /usr/bin/a; }'
"""


@pytest.fixture(autouse=True)
def _tools():
    need("pacman")


def test_pacman_is_given_nothing_to_run(tmp_path):
    script = "\n".join(
        [HOOK, *map(LOUD.format, ("usr/bin/a", "usr/bin/ldconfig", "sbin/ldconfig"))]
    )
    package = pacman_package(tmp_path, "a", f"{script}\nfile etc/ld.so.conf")
    # pacman shows what they print, and verify does not. So a wrapper keeps it.
    (tmp_path / "pacman").write_text(f'#!/bin/sh\n/usr/bin/pacman "$@" >>{tmp_path}/said 2>&1\n')
    (tmp_path / "pacman").chmod(0o755)
    found = verdicts(tmp_path, package, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    said = (tmp_path / "said").read_text()
    assert "installing a" in said
    assert "it ran" not in said
    assert "hooks" not in said
    left_out = "verify never runs a's .INSTALL, usr/share/libalpm/hooks/a.hook"
    assert found["passed"]["install"] == left_out


def test_a_maintainer_script_is_named_and_not_run(tmp_path):
    tree = tmp_path / "tree"
    subprocess.run(["dpkg-deb", "--raw-extract", deb(tmp_path), tree], check=True)
    (tree / "DEBIAN/postinst").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tree / "DEBIAN/postinst").chmod(0o755)
    subprocess.run(["dpkg-deb", "-b", tree, tmp_path / "a.deb"], check=True, capture_output=True)
    found = verdicts(tmp_path, tmp_path / "a.deb", "--run")
    assert found["passed"]["install"] == "verify never runs aa's postinst"
    assert not (tmp_path / "ran").exists()


def member(name, kind=tarfile.REGTYPE, target="", mode=0o644, text=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname, info.mode, info.size = kind, target, mode, len(text)
    return info, text


def link(name, target):
    return member(name, tarfile.SYMTYPE, target, 0o777)


def write_tar(path, members):
    with tarfile.open(path, "w") as archive:
        for info, text in members:
            archive.addfile(info, io.BytesIO(text.encode()))
    return path


def raw_pacman(folder, members, name="aa", base="aa"):
    fields = f"pkgname = {name}\npkgbase = {base}\npkgver = 1-1\narch = any\n"
    path = folder / f"{name.replace('/', '')}.pkg.tar"
    return write_tar(path, [member(".PKGINFO", text=fields), *members])


def raw_deb(folder, members, name="aa", base="aa"):
    need("dpkg-deb", "ar")
    fields = f"Package: {name}\nSource: {base}\nVersion: 1-1\nArchitecture: all\n"
    (folder / "debian-binary").write_text("2.0\n")
    write_tar(folder / "control.tar", [member("./control", text=fields)])
    write_tar(folder / "data.tar", members)
    parts = ["debian-binary", "control.tar", "data.tar"]
    subprocess.run(["ar", "rc", f"{name}.deb", *parts], cwd=folder, check=True)
    return folder / f"{name}.deb"


def unpacked(folder, *paths):
    return unpack([verifier_of(path).read(path) for path in paths], folder / "root")


BOTH = pytest.mark.parametrize("make", [raw_pacman, raw_deb])
ESCAPES = {
    "dots": lambda outside: [member("usr/../../outside/x")],
    "dots first": lambda outside: [member("../outside/x")],
    "absolute": lambda outside: [member(f"{outside}/x")],
    "below an absolute link": lambda outside: [link("usr/l", str(outside)), member("usr/l/x")],
    "below a relative link": lambda outside: [link("usr/l", "../../outside"), member("usr/l/x")],
    "below two links": lambda outside: [link("a", "."), link("a/b", ".."), member("b/outside/x")],
    "a folder at a link": lambda outside: [link("l", str(outside)), member("l", tarfile.DIRTYPE)],
    "a file at a link": lambda outside: [link("l", f"{outside}/x"), member("l", text="new")],
    "a link at a folder": lambda outside: [member("l/x"), link("l", str(outside))],
    "a loop": lambda outside: [link("l", "l"), member("l/x")],
    "hard link": lambda outside: [member("h", tarfile.LNKTYPE, f"{outside}/kept")],
    "hard link by dots": lambda outside: [member("h", tarfile.LNKTYPE, "../outside/kept")],
    "hard link to nothing": lambda outside: [member("h", tarfile.LNKTYPE, "usr/gone")],
    "too deep": lambda outside: [member("a/" * 1200 + "x")],
}


@BOTH
@pytest.mark.parametrize("escape", ESCAPES)
def test_a_way_out_is_refused_before_anything_is_unpacked(tmp_path, make, escape):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").touch()
    package = make(tmp_path, [member("usr/first"), *ESCAPES[escape](outside)])
    with pytest.raises(CannotUnpack):
        unpacked(tmp_path, package)
    assert not (tmp_path / "root").exists()
    assert list(outside.iterdir()) == [outside / "kept"]
    assert set(verdicts(tmp_path, package)) == {"failed"}


@BOTH
def test_one_package_cannot_write_through_the_link_of_another(tmp_path, make):
    one = make(tmp_path, [link("usr/l", str(tmp_path))])
    other = make(tmp_path, [member("usr/l/x")], name="bb")
    assert verdicts(tmp_path, one, other)["failed"]["install"] == (
        f"{other.name} cannot be unpacked: "
        "its member usr/l/x may land outside the root, through the link /usr/l"
    )


@BOTH
def test_an_earlier_release_is_held_to_the_same(tmp_path, make):
    (tmp_path / "old").mkdir()
    old = make(tmp_path / "old", [member("usr/../../x\x1b[2J")])
    said = pkggen(tmp_path, "verify", make(tmp_path, []), "--against", old, status=1).stderr
    assert r"its member usr/../../x\x1b[2J may land outside the root" in said


@BOTH
def test_links_that_stay_inside_are_followed(tmp_path, make):
    members = [
        member("usr/lib/a", text="1"),
        link("usr/lib64", "lib"),
        member("usr/lib64/b", tarfile.LNKTYPE, "usr/lib64/a"),
        link("usr/absolute", "/usr/lib/a"),
    ]
    root = unpacked(tmp_path, make(tmp_path, members))
    assert root.files == ["/usr/lib/a", "/usr/lib/b"]
    assert root.at("/usr/lib/b").read_text() == "1"
    assert root.resolve("/usr/absolute") == "/usr/lib/a"


@BOTH
def test_no_privilege_reaches_the_disk_and_the_checks_still_see_it(tmp_path, make):
    members = [member("usr/bin/su", mode=0o6777), member("usr/disk", tarfile.BLKTYPE, mode=0o666)]
    package = make(tmp_path, members)
    root = unpacked(tmp_path, package)
    assert stat.S_IMODE(root.at("/usr/bin/su").stat().st_mode) == 0o755
    assert not root.at("/usr/disk").exists()
    assert verdicts(tmp_path, package)["failed"]["mode"].splitlines() == [
        "/usr/bin/su has mode 6777, so anyone can write to it",
        "/usr/disk has mode 666, so anyone can write to it",
    ]


@pytest.mark.parametrize("name", ["../../../x", "aa\npkgname = ../x", "-a"])
def test_a_name_cannot_lead_pacmans_database_elsewhere(tmp_path, name):
    said = pkggen(tmp_path, "verify", raw_pacman(tmp_path, [], name), status=1).stderr
    assert "its .PKGINFO does not have one valid pkgname" in said


def test_a_list_of_this_machines_files_is_no_package(tmp_path):
    (tmp_path / "fields").write_text("pkgname = a\npkgver = 1-1\n")
    (tmp_path / "a.pkg.tar").write_text(f"#mtree\n.PKGINFO type=file contents={tmp_path}/fields\n")
    said = pkggen(tmp_path, "verify", tmp_path / "a.pkg.tar", status=1).stderr
    assert "is not a pacman package" in said
