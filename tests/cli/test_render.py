import difflib
import json
import shutil
import subprocess

import pytest

from tests.support.aur import git
from tests.support.cli import pkggen, snapshot, start_pkggen
from tests.support.tools import need
from tests.support.workspace import ARCH_OUTPUTS, configure, read_srcinfo

FILES = {".SRCINFO", ".gitignore", "PKGBUILD"}


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "tensorflow-rocm"
    folder.mkdir()
    pkggen(folder, "bump", "2.11.0", "--render")
    return folder


def test_an_empty_folder_gets_the_three_files_under_out(tmp_path):
    result = pkggen(tmp_path, "render", "tensorflow-rocm")
    assert set(snapshot(tmp_path)) == {f"out/tensorflow-rocm/{name}" for name in FILES}
    assert result.stderr == ""
    assert "up to date" in pkggen(tmp_path, "render", "tensorflow-rocm").stdout


def test_every_output_renders(tmp_path):
    pkggen(tmp_path, "render", "--all", "-o", tmp_path / "all")
    listed = json.loads(pkggen(tmp_path, "list", "--json").stdout)
    assert {path.name for path in (tmp_path / "all").iterdir()} == {row["output"] for row in listed}


def test_the_bytes_depend_on_the_workspace_alone(tmp_path):
    pkggen(tmp_path, "render", *ARCH_OUTPUTS)
    (other := tmp_path / "elsewhere").mkdir()
    odd = {"PATH": "", "TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "7", "HOME": "/none"}
    assert start_pkggen(other, "render", *ARCH_OUTPUTS, env=odd).communicate()[0]
    assert snapshot(other / "out") == snapshot(tmp_path / "out")


def test_a_bump_shows_as_a_few_lines(tmp_path):
    def lines(version):
        pkggen(tmp_path, "render", "tensorflow-rocm", "--at", version, "-o", tmp_path / version)
        return (tmp_path / version / "PKGBUILD").read_text().splitlines()

    added = [line for line in difflib.ndiff(lines("2.15.0"), lines("2.15.1")) if line[0] == "+"]
    assert len(added) == 2  # the version and its sum


def test_check_shows_drift_and_writes_nothing(clone):
    pkggen(clone, "render", "--check")
    configure(clone, '[[layer]]\ndepends = ["extra"]')
    before = snapshot(clone)
    assert "+\tdepends = extra" in pkggen(clone, "render", "--check", status=1).stdout
    assert snapshot(clone) == before


def test_drift_after_an_upgrade_is_explained(clone):
    lock = clone / "pkggen.lock"
    lock.write_text(lock.read_text().replace('pkggen = "', 'pkggen = "0.0.0+'))
    (clone / "PKGBUILD").unlink()
    assert "wrote the lock and this is" in pkggen(clone, "render", "--check", status=1).stderr


def test_pkggens_own_files_are_replaced_without_a_copy_even_in_a_new_clone(clone, tmp_path):
    second = shutil.copytree(clone, tmp_path / "co-maintainer")
    pkggen(second, "bump", "2.15.0", "--render")
    assert set(snapshot(second)) == {*FILES, "pkggen.lock"}


@pytest.mark.parametrize("name", sorted(FILES))
def test_an_edited_file_is_saved_and_never_over_an_earlier_copy(clone, name):
    rendered = (clone / name).read_bytes()
    for edit, copy in ((b"# one\n", f"{name}.orig"), (b"# two\n", f"{name}.orig.2")):
        (clone / name).write_bytes(rendered + edit)
        assert f"it is saved as {copy}" in pkggen(clone, "render").stderr
    copies = {key: data for key, data in snapshot(clone).items() if ".orig" in key}
    assert copies == {
        f"{name}.orig": rendered + b"# one\n",
        f"{name}.orig.2": rendered + b"# two\n",
    }
    assert (clone / name).read_bytes() == rendered


def test_a_stranger_is_saved_too(tmp_path):
    (tmp_path / "PKGBUILD").write_text("pkgname=mine\n")
    pkggen(tmp_path, "render", "tensorflow-cpu", "-o", tmp_path)
    assert (tmp_path / "PKGBUILD.orig").read_text() == "pkgname=mine\n"


def test_a_local_patch_is_copied_beside_the_pkgbuild_and_follows_its_original(tmp_path):
    configure(tmp_path, '[[layer]]\npatches = [{ file = "mine.patch" }]')
    for content in (b"first\r\n", b"second"):
        (tmp_path / "mine.patch").write_bytes(content)
        pkggen(tmp_path, "render", "tensorflow-cpu")
        files = snapshot(tmp_path / "out/tensorflow-cpu")
        assert (set(files), files["mine.patch"]) == ({*FILES, "mine.patch"}, content)


def test_git_sees_only_the_packages_files(clone):
    need("git")
    wanted = {"my [1]*.patch", "LICENSE", "LICENSES/MIT.txt", "mine.sh"}
    unwanted = {"tensorflow-2.11.0.tar.gz", "src/PKGBUILD", "PKGBUILD.orig", "my 1x.patch"}
    for name in wanted | unwanted:
        (clone / name).parent.mkdir(exist_ok=True)
        (clone / name).write_text("true\n")
    layer = {"patches": [{"file": "my [1]*.patch"}], "steps": {"build": ["mine.sh"]}}
    configure(clone, {"keep": ["LICENSE", "LICENSES/MIT.txt"], "layer": [layer]})
    pkggen(clone, "render")
    subprocess.run(["git", "init", "-q"], cwd=clone, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-zo", "--exclude-standard"], cwd=clone)
    assert set(seen.decode().split("\0")[:-1]) == {*FILES, *wanted, "pkggen.toml", "pkggen.lock"}


def test_what_render_warns_of(tmp_path):
    def warnings(version):
        return pkggen(tmp_path, "render", "tensorflow-rocm", "--at", version).stderr

    # Only `bump` can pin the Bazel of the newest releases.
    configure(tmp_path, 'set.bazel = "system"')
    assert "lacks fixes that other packagers needed: hipcc_path.patch\n" in warnings("2.13.0")
    assert "lacks" not in warnings("2.3.0") + warnings("2.11.0")
    assert "v2.19.0-rocm-enhanced of https://github.com/ROCm" in warnings("2.19.0")
    assert "its settings for 2.23.0 are assumed" in warnings("2.23.0")
    assert "assumed" not in warnings("2.22.1")


def test_a_file_that_is_no_longer_rendered_goes_unless_it_was_edited(tmp_path):
    pkggen(tmp_path, "render", "tensorflow-s390x")
    debian = tmp_path / "out/tensorflow-s390x/debian"
    (debian / "mine").touch()
    (debian / "libtensorflow2.install").write_text("edited\n")
    configure(tmp_path, '[[layer]]\nwhen = "debian lib"\npackage = "libother2"')
    assert "removed " in pkggen(tmp_path, "render", "tensorflow-s390x").stdout
    assert [path.name for path in debian.glob("libtensorflow2.*")] == ["libtensorflow2.install"]
    assert (debian / "mine").exists()


def test_leaving_a_variant_out_spares_outputs_that_have_no_other(tmp_path):
    listing = pkggen(configure(tmp_path, 'without = ["cpu"]'), "list").stdout
    assert ("libtensorflow" in listing, " python-tensorflow-cpu" in listing) == (True, False)


def test_git_sees_the_files_in_a_kept_folder(tmp_path):
    clone = configure(tmp_path / "tensorflow-cpu", {"keep": ["keys", "notes/"]})
    kept = ["keys/pgp/A.asc", "notes/a"]
    for name in (*kept, "src/keys/a"):
        (clone / name).parent.mkdir(parents=True)
        (clone / name).touch()
    pkggen(clone, "render")
    git(clone, "init", "--quiet", "--template=")
    seen = git(clone, "ls-files", "--others", "--exclude-standard").split()
    assert [name for name in seen if "/" in name] == kept


def test_a_later_option_wins_and_a_sibling_is_provided_with_the_epoch(tmp_path):
    configure(tmp_path, {"layer": [{"options": ["!debug", "lto"], "epoch": 2}]})
    pkggen(tmp_path, "render", "tensorflow-rocm", "--at", "2.15.0")
    info = read_srcinfo((tmp_path / "out/tensorflow-rocm/.SRCINFO").read_text())
    assert info[None]["options"] == ["lto", "!debug"]
    assert "tensorflow-rocm=2:2.15.0" in info["python-tensorflow-rocm"]["depends"]
    provided = info["tensorflow-opt-rocm"]["provides"]
    assert provided == ["tensorflow=2.15.0", "tensorflow-rocm=2:2.15.0"]


def test_a_clone_is_told_once_which_fixes_it_gains(clone):
    configure(clone, '[[layer]]\nremove.patches = ["protobuf-deps.patch"]')
    said = pkggen(clone, "bump", "2.20.0", "--render", "--no-check").stderr
    assert "  tf-runtime-forward-decls.patch: tf_runtime lacks <cstdint>\n" in said
    configure(clone, "")
    gains = pkggen(clone, "render").stderr.splitlines()
    assert gains[0] == "note: tensorflow-rocm gains these fixes from the recipe:"
    assert [line.split(":")[0] for line in gains[1:-1]] == ["  protobuf-deps.patch"]
    assert pkggen(clone, "render").stderr == ""
