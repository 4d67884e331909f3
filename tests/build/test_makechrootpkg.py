"""`build --chroot` for Arch.

No registry has devtools, so these hold pkggen to the command lines with which the real
makechrootpkg 1.5.0 built the miniature. pacman and makepkg are real.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.building import build_environment, manifest
from tests.support.checking import write_files
from tests.support.cli import pkggen
from tests.support.debian import calls, stub
from tests.support.packages import pacman_package
from tests.support.roots import arch_root, stand_ins
from tests.support.workspace import small_recipe
from tests.support.written import written

BAZEL = 'echo "bazel $* with $GPUS and $JOBS"'


@pytest.fixture
def devtools(tmp_path, monkeypatch):
    folder = stand_ins(tmp_path / "bin", monkeypatch)
    write_files(folder, {"bazel": f"#!/bin/sh\n{BAZEL}\n"})
    (folder / "bazel").chmod(0o755)
    return folder


def test_the_command_lines_are_those_that_the_real_tools_took(tmp_path, devtools):
    layer = {"separate_runs": True, "bazel": {"targets": ["//:all"]}, "makedepends": ["in-aur"]}
    layer |= {"env": {"GPUS": "all"}, "tunable": {"GPUS": "Which GPUs"}}
    layer |= {"steps": {"install": ["install.sh"]}}
    work = small_recipe(tmp_path / "work", {"README": ""}, layer, runs=["one", "two"])
    write_files(work, {"install.sh": 'install -Dm644 /dev/null "$DESTDIR$LICENSEDIR/LICENSE"\n'})
    roots = arch_root(tmp_path / "roots", {}, pacman_package(tmp_path, "bazel", version="9.0.0"))
    given = pacman_package(tmp_path, "in-aur-git", provides="in-aur=1")
    args = ("--chroot", roots, "--install", given, "--jobs", "3", "--ram", "999")
    env = build_environment(tmp_path / "cache") | {"GPUS": "mine"}
    done = pkggen(work, "build", "small", "--no-check", *args, env=env, mirror="")
    assert done.stderr.startswith("note: makechrootpkg needs root's rights")

    builds = tmp_path / "cache/builds"
    [home] = builds.glob("small-*/root-home")
    line = f"-c -r {roots} -l pkggen -d {home}:/build -d {builds}/bazel-repositories"
    line += f" -I {given} -- --holdver --nocolor"
    assert calls(devtools / "arch-nspawn") == [f"{roots}/root pacman -Syuu --noconfirm".split()]
    assert calls(devtools / "makechrootpkg") == [
        f"{line} --nocheck --noarchive".split(),
        line.split(),
    ]
    log = (work / "dist/small.log").read_text()
    assert re.findall(r"bazel build (.*) with mine and 3", log) == [
        *["--nobuild //:all"] * 2,
        *["//:all"] * 2,
    ]
    assert done.stderr.count("small: package()\n") == 1
    rc = (home / ".bazelrc").read_text()
    assert "--local_resources=memory=999\n" in rc  # for the root's Bazel, not this machine's
    assert f"--repository_cache={builds}/bazel-repositories\n" in rc
    assert "--disk_cache=/build/.bazel-actions\n" in rc
    made = manifest(work)
    assert (made["chroot"], made["installed"]) == (f"{roots}/root", [given.name])
    assert {result["status"] for result in made["verify"]} == {"passed"}


def test_a_hand_written_pkgbuild_goes_through_the_same_tools(tmp_path, devtools):
    body = 'package() { install -Dm644 tiny-1.2/Makefile "$pkgdir/usr/share/tiny/a"; }\n'
    work, roots = written(tmp_path / "work", body), arch_root(tmp_path / "roots", {})
    pkggen(
        work,
        "build",
        "--pkgbuild",
        work,
        "--chroot",
        roots,
        env=build_environment(tmp_path / "cache"),
    )
    [line] = calls(devtools / "makechrootpkg")
    assert line[:3] + line[-3:] == ["-c", "-r", str(roots), "--", "--nocolor", "--holdver"]
    assert manifest(work)["chroot"] == f"{roots}/root"


def test_what_no_repository_has_is_named_before_anything_is_fetched(tmp_path, devtools):
    layer = {"depends": ["in-aur", "libz.so"], "makedepends": ["gcc", "zlib>=2"]}
    work = small_recipe(tmp_path / "work", {"README": ""}, layer)
    zlib = pacman_package(tmp_path, "zlib", provides="libz.so=1-64")
    roots = arch_root(tmp_path / "roots", {"gcc": "14-1"}, zlib)
    args = ("build", "small", "--no-check", "--chroot", roots / "root")
    said = pkggen(work, *args, status=1).stderr
    assert "no repository of the root has these dependencies: in-aur zlib>=2\n" in said
    assert "--install FILE" in said
    said = pkggen(work, *args, "--install", __file__, status=1).stderr
    assert "test_makechrootpkg.py is not a pacman package" in said
    assert not list(devtools.glob("*.calls"))


def test_bazels_cache_serves_until_a_dependency_or_the_compiler_changes(tmp_path, devtools):
    stub(devtools, "makechrootpkg")
    offered = [pacman_package(tmp_path, name) for name in ("bazel", "icu", "zlib")]

    def analyse(makedepends, installed, *later):
        layer = {"bazel": {"targets": ["//:all"]}, "makedepends": makedepends}
        work = small_recipe(tmp_path / "work", {"README": ""}, layer)
        shutil.rmtree(tmp_path / "roots", ignore_errors=True)
        roots = arch_root(tmp_path / "roots", installed, *offered, *later)
        return pkggen(work, "build", "small", "--no-check", "--analyze", "--chroot", roots).stderr

    analyse(["zlib"], {"gcc": "14-1", "tzdata": "1-1"})
    [mount] = (word for word in calls(devtools / "makechrootpkg")[0] if word.endswith(":/build"))
    compiled = Path(mount.removesuffix(":/build"), "compiled")
    compiled.touch()
    analyse(["zlib", "icu"], {"gcc": "14-1", "tzdata": "2-1"})
    assert compiled.exists()
    assert "no longer has gcc 14-1, zlib 1.0-1\n" in analyse(["icu"], {"gcc": "15-1"})
    assert not compiled.exists()
    later = pacman_package(tmp_path, "icu", version="2.0")
    assert "no longer has icu 1.0-1\n" in analyse(["icu"], {"gcc": "15-1"}, later)


def test_bazels_cache_outlasts_a_change_in_an_indirect_dependency(tmp_path, devtools):
    stub(devtools, "makechrootpkg")
    work = small_recipe(
        tmp_path / "work",
        {"README": ""},
        {"bazel": {"targets": ["//:all"]}, "makedepends": ["bazel"]},
    )
    for version in ("1.0", "2.0"):
        shutil.rmtree(tmp_path / "roots", ignore_errors=True)
        offered = [pacman_package(tmp_path, "tzdata", version=version)]
        offered += [pacman_package(tmp_path, "bazel", depend="tzdata")]
        roots = arch_root(tmp_path / "roots", {}, *offered)
        done = pkggen(work, "build", "small", "--no-check", "--analyze", "--chroot", roots)
        assert "compiled anew" not in done.stderr


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "x86_64.conf {0}/root base-devel\n"),
        ({"root/home": ""}, "{0} is not a root that mkarchroot made"),
        ({".arch-chroot": "v6"}, "only a root whose folder is named root, not {0}\n"),
    ],
)
def test_a_place_with_no_root_is_refused_with_the_remedy(tmp_path, files, expected):
    work = small_recipe(tmp_path / "work", {"README": ""})
    place = write_files(tmp_path / "place", files)
    said = pkggen(work, "build", "--no-check", "--chroot", place, "small", status=1).stderr
    assert expected.format(place) in said
    assert ("makepkg refuses root" in said) == (os.geteuid() == 0)
