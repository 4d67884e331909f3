"""The real `reuse` judges each repository, by the rules of `pkgctl license check`."""

import subprocess
import sys
from pathlib import Path

import pytest

from pkggen.targets.arch.licensing import text_of
from tests.support.aur import GIT_ENV, commit_all, edit, git, hand_kept, stand_in_patch
from tests.support.cli import pkggen

OWN = """\
version = 1

# Ours.
[[annotations]]
path = [
    "PKGBUILD",
    ".SRCINFO",
    "*.install",
]
SPDX-FileCopyrightText = "Arch Linux contributors"
SPDX-License-Identifier = "0BSD"

[[annotations]]
path = "fix-*.patch"
SPDX-FileCopyrightText = "Somebody"
SPDX-License-Identifier = "0BSD"
"""


@pytest.fixture(autouse=True)
def _own_tools(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for name, value in GIT_ENV.items():
        monkeypatch.setenv(name, value)


def assert_compliant(clone):
    """What is committed, as a co-maintainer checks it out."""
    theirs = clone.with_name(f"theirs-{git(clone, 'rev-parse', 'HEAD')}")
    git(clone, "clone", "--quiet", ".", theirs)
    assert (theirs / "LICENSES/0BSD.txt").readlink() == Path("../LICENSE")
    done = subprocess.run(["reuse", "lint"], cwd=theirs, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def new_clone(tmp_path, settings):
    clone = tmp_path / "tensorflow-cpu"
    git(tmp_path, "init", "--quiet", "--initial-branch=master", clone)
    (clone / "pkggen.toml").write_text(settings)
    (clone / "my*.patch").write_bytes(stand_in_patch("my"))
    return clone


def publish(clone):
    said = pkggen(clone, "bump", "--rebuild", "--render", "--no-check").stderr
    return said + pkggen(clone, "publish", "--no-check").stderr


def test_a_patch_has_the_packages_licence_for_as_long_as_it_is_there(tmp_path):
    layer = '[[layer]]\npatches = [{ file = "my*.patch" }]\n'
    clone = new_clone(tmp_path, f'packaging_license = "0BSD"\nkeep = ["README.md"]\n{layer}')
    (clone / "README.md").write_text("Read me.\n")
    assert "licence" not in publish(clone)
    assert_compliant(clone)
    assert git(clone, "ls-files", "LICENSES").split() == [
        "LICENSES/0BSD.txt",
        "LICENSES/Apache-2.0.txt",
    ]
    pkggen(clone, "render", "--check")
    edit(clone / "pkggen.toml", layer, "")
    publish(clone)
    assert_compliant(clone)
    assert not list(clone.rglob("*.orig"))


def test_a_text_that_pkggen_lacks_is_named(tmp_path):
    layer = '[[layer]]\nlicense = "MIT OR Apache-2.0"\npatches = [{ file = "my*.patch" }]\n'
    clone = new_clone(tmp_path, f'packaging_license = "0BSD"\n{layer}')
    assert "run `reuse download MIT`" in publish(clone)
    (clone / "LICENSES/MIT.txt").write_text("The text.\n")
    assert "reuse" not in publish(clone)
    assert_compliant(clone)


def test_no_licence_is_chosen_for_a_clone(tmp_path):
    clone = new_clone(tmp_path, "")
    assert "this repository has no licence" in publish(clone)
    assert not list(clone.glob("[LR]*"))


def test_an_adopted_clone_stays_compliant_and_keeps_its_own_annotations(tmp_path):
    clone = hand_kept(tmp_path / "tensorflow-rocm", "2.11.0")
    (clone / "REUSE.toml").write_text(OWN)
    (clone / "LICENSE").write_bytes(text_of("0BSD"))
    (clone / "LICENSES").mkdir()
    (clone / "LICENSES/0BSD.txt").symlink_to("../LICENSE")
    commit_all(clone)
    assert_compliant(clone)
    publish(clone)
    assert_compliant(clone)
    assert "packaging_license" not in (clone / "pkggen.toml").read_text()
    (clone / "new.patch").write_bytes(stand_in_patch("new"))
    with (clone / "pkggen.toml").open("a") as file:
        file.write('\n[[layer]]\npatches = [{ file = "new.patch" }]\n')
    publish(clone)
    assert_compliant(clone)
    lines = iter((clone / "REUSE.toml").read_text().splitlines())
    assert all(line in lines for line in OWN.splitlines())
    assert 'SPDX-License-Identifier = "Apache-2.0"' in lines
    assert not list(clone.glob("REUSE.toml.orig"))


def test_the_aur_takes_another_licence_than_archs(tmp_path):
    clone = new_clone(tmp_path, 'keep = ["LICENSES"]\n')
    (clone / "LICENSES").mkdir()
    (clone / "LICENSES/MIT.txt").write_text("The text.\n")
    publish(clone)
    assert git(clone, "show", "HEAD:LICENSES/MIT.txt") == "The text."


@pytest.mark.parametrize("start", [["zlib"], ["--new", "zlib"]])
def test_init_sets_it(tmp_path, start):
    pkggen(tmp_path, "init", *start)
    assert 'packaging_license = "0BSD"' in (tmp_path / "variants/zlib/recipe.toml").read_text()
    pkggen(tmp_path, "list")
