"""Files and machines that are a little unlike the usual ones."""

import os
import subprocess
import sys

import pytest

from tests.support.arch import makepkg
from tests.support.aur import stand_in_patch
from tests.support.cli import ROOT, pkggen, start_pkggen
from tests.support.downloads import compressed
from tests.support.fixing import Project, numbered
from tests.support.tools import make_writable
from tests.support.workspace import configure, small_recipe

PROGRAMS = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd"}


def test_compressed_patches_are_applied(tmp_path):
    patches = [{"file": "own.patch.gz"}]
    for ending, program in PROGRAMS.items():
        path = tmp_path / f"{ending}.patch.{ending}"
        path.write_bytes(compressed(program, stand_in_patch(ending)))
        patches.append({"url": path.as_uri()})
    folder = small_recipe(tmp_path / "work", {"README": ""}, {"patches": patches})
    (folder / "own.patch.gz").write_bytes(compressed("gzip", stand_in_patch("own")))
    assert pkggen(folder, "bump", "1.0", "--render", mirror="").stdout.count("  applies\n") == 5
    assert (
        "no errors" in pkggen(folder, "check", "--pkgbuild", folder / "out/small", mirror="").stdout
    )
    makepkg(folder / "out/small", "--nodeps", "--nobuild")
    applied = {path.stem for path in folder.glob("out/small/src/small-build/*.applied")}
    assert applied == {"own", *PROGRAMS}
    path.write_bytes(path.read_bytes()[:-5])
    assert (
        "zstd cannot decompress it"
        in pkggen(folder, "bump", "1.0", "--repin", mirror="", status=1).stderr
    )


def test_a_compressed_patch_is_rebased(tmp_path):
    old = numbered("line")
    releases = {"1.0": {"a": old}, "2.0": {"a": old.replace("line 12\n", "moved\n")}}
    patch = "--- a/a\n+++ b/a\n@@ -12,5 +12,5 @@\n"
    patch += " line 12\n line 13\n-line 14\n+mine\n line 15\n line 16\n"
    own = {"my.patch.gz": compressed("gzip", patch.encode())}
    project = Project.at(tmp_path, releases, 'patches = [{ file = "my.patch.gz" }]', own)
    project.fix("2.0")
    assert "moved\nline 13\nmine\n" in project.patched("2.0", "my-2.0.patch")["a"]


@pytest.mark.parametrize(
    ("body", "said"), [(b"404: Not Found", "404: Not Found"), (b"{}", "not a program")]
)
def test_bazel_must_be_a_program(tmp_path, body, said):
    (tmp_path / "bazel").write_bytes(body)
    bazel = {"version": "6.0.0", "url": (tmp_path / "bazel").as_uri(), "targets": ["//:a"]}
    folder = small_recipe(tmp_path / "work", {}, {"bazel": bazel})
    assert said in pkggen(folder, "bump", "1.0", mirror="", status=1).stderr
    assert not (folder / "pkggen.lock").exists()


def test_links_are_written_through(tmp_path):
    clone = tmp_path / "tensorflow-cpu"
    clone.mkdir()
    pkggen(clone, "render", "--at", "2.11.0")
    for name in ("pkggen.lock", "PKGBUILD"):
        (clone / name).rename(tmp_path / name)
        (clone / name).symlink_to(f"../{name}")
    pkggen(clone, "bump", "2.15.0", "--render", "--no-check")
    for name in ("pkggen.lock", "PKGBUILD"):
        assert (clone / name).is_symlink()
        assert "2.15.0" in (tmp_path / name).read_text()


@pytest.mark.parametrize("form", ["{}b = 1", "[{}b]", "x = {{ y = 1, {}b = 1 }}"])
@pytest.mark.parametrize("part", ["a.", '"a" . '])
def test_a_key_that_nests_too_deep_is_refused(tmp_path, form, part):
    configure(tmp_path, form.format(part * 30_000))
    assert (
        "line 1: a key has more than the limit of 32 parts"
        in pkggen(tmp_path, "list", status=1).stderr
    )


@pytest.mark.parametrize(
    "opening", ["${x%", "${x//a/", "${x:-", '"${x##', "$(echo ", "${x[", "${x:"]
)
def test_a_pkgbuild_that_nests_deeply_is_read_or_refused(tmp_path, opening):
    closing = {"$(echo ": ")", '"${x##': '}"', "${x[": "]}"}.get(opening, "}")
    for depth in (25, 300):
        word = f"{opening * depth}a{closing * depth}"
        (tmp_path / "PKGBUILD").write_text(f"pkgname=a\npkgver=1\npkgrel=1\nx=abc\nurl={word}\n")
        process = start_pkggen(tmp_path, "check")
        # Without a limit it would never end, so this is no measure of speed.
        assert "Traceback" not in process.communicate(timeout=120)[1]


def test_text_that_the_terminal_cannot_show(tmp_path):
    small_recipe(tmp_path, {}, {"description": "\u65e5\u672c"})
    process = start_pkggen(tmp_path, "explain", "small", env={"PYTHONIOENCODING": "latin-1"})
    assert r"\u65e5\u672c" in process.communicate()[0]
    assert process.returncode == 0


def test_no_home_and_no_passwd_entry(tmp_path):
    make_writable(tmp_path)
    tmp_path.chmod(0o777)
    nobody_known = ["unshare", "--map-user=54321", "--map-group=54321"]
    argv = [*nobody_known, sys.executable, "-m", "pkggen", "--offline", "bump", "2.11.0"]
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}
    done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (
        done.stderr
        == "error: there is no home folder to keep the cache in\n  set HOME, or PKGGEN_CACHE\n"
    )
