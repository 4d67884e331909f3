import shutil
import tomllib

import pytest

from pkggen import bundled
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.version import Version
from tests.support import miniature
from tests.support.aur import commit_all, edit, git, hand_kept, stand_in_patch
from tests.support.cli import pkggen, snapshot
from tests.support.server import Server
from tests.support.tools import run_makepkg

ABSL = "fix-c++17-compat.patch"
ARCHIVE = "https://github.com/tensorflow/tensorflow/archive/v2.15.0.tar.gz"


@pytest.fixture
def clone(tmp_path):
    return hand_kept(tmp_path / "clone", "2.15.0")


def plan_of(folder, at=None):
    workspace = Workspace(folder)
    return resolve(workspace, workspace.clone, at=at and Version.parse(at))


def names(patches):
    return [patch.handle for patch in patches]


def depends(plan):
    return {package.name: tuple(map(str, package.depends)) for package in plan.packages}


def layers_with(clone, key):
    layers = tomllib.loads((clone / "pkggen.toml").read_text())["layer"]
    return [layer for layer in layers if key in layer or key in layer.get("remove", ())]


def edit_both(clone, old, new):
    for name in ("PKGBUILD", ".SRCINFO"):
        edit(clone / name, old, new)


def add_patch(clone, name, command):
    (clone / name).write_bytes(stand_in_patch(name))
    edit(clone / ".SRCINFO", f"\tsource = {ABSL}\n", f"\tsource = {ABSL}\n\tsource = {name}\n")
    edit(clone / "PKGBUILD", "prepare() {\n", f"prepare() {{\n{command}\n")


def stated(folder, key):
    lines = (
        line.strip().partition(" = ") for line in (folder / ".SRCINFO").read_text().split("\n")
    )
    return {value for name, _, value in lines if name == key}


FIXES_2_3 = ["hip_hcc_path", "hipcc_path", "gpu_atomic_redef", "ldexp_float", "occupancy_block"]
FIXES_2_18 = ["cuda-12.8", "clang19-compat", "python-3.13-API"]
RELEASES = {
    "2.3.0-7": [
        "build-against-actual-mkl.patch",
        "numpy1.20.patch",
        *(f"fix_{name}.patch" for name in FIXES_2_3),
    ],
    "2.11.0-3": ["fix-cusolver-version.patch"],
    "2.15.0-8": [],
    "2.17.0-1": ["tensorflow-2.16.1-python-distutils-removal.patch"],
    "2.19.0-2": [
        *(f"tensorflow-2.18.0-{name}.patch" for name in FIXES_2_18),
        "tensorflow-2.18.0-add-python-3.13-requirements-lock-file.patch",
        "tensorflow-2.19.0-cudnn-9.8.patch",
    ],
    "2.20.0-2": [
        "tensorflow-2.20.0-python-3.14.patch",
        "tensorflow-2.20.0-StructuredTensor.patch",
        "tensorflow-2.19.0-tf-runtime-workspace.patch",
        "tf-runtime-forward-decls.patch",
        "tensorflow-2.19.0-matmul-it-unused-result.patch",
    ],
}


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_keeps_its_version_people_dependencies_and_patches(tmp_path, release):
    clone = hand_kept(tmp_path, release.partition("-")[0])
    before = {key: stated(clone, key) for key in ("pkgname", "depends", "makedepends")}
    old = (clone / "PKGBUILD").read_bytes()
    assert f" {release}\nneeds your decision:" in pkggen(clone, "render").stdout
    plan = plan_of(clone)
    assert f"{plan.version}-{plan.release}" == release
    assert plan.maintainers == ("A Name <name at example dot org>",)
    assert plan.contributors == ("Another Name <other at example dot org>",)
    assert stated(clone, "pkgname") == before["pkgname"]
    now = stated(clone, "depends") | stated(clone, "makedepends") | before["pkgname"]
    assert {name for name in before["depends"] | before["makedepends"] if "=" not in name} <= now
    assert all(names(variant.runs[0].patches) == RELEASES[release] for variant in plan.variants)
    assert "SKIP" not in stated(clone, "sha512sums")
    assert (clone / "PKGBUILD.orig").read_bytes() == old
    assert "adopted" not in pkggen(clone, "render", "--check").output


def test_patches_that_the_recipe_has_are_not_doubled(tmp_path):
    said = pkggen(hand_kept(tmp_path, "2.3.0"), "render").stdout
    assert layers_with(tmp_path, "patches") == []
    assert "fix_hipcc_path.patch comes from https://github.com/" in said


def test_the_clones_order_beats_the_recipes_and_an_unapplied_patch_stays_off(tmp_path):
    clone = hand_kept(tmp_path, "2.3.0")
    edit(
        clone / "PKGBUILD",
        "in hip_hcc_path hipcc_path gpu_atomic_redef",
        "in hipcc_path hip_hcc_path",
    )
    pkggen(clone, "render")
    order = ["hipcc_path", "hip_hcc_path", "ldexp_float", "occupancy_block"]
    assert names(plan_of(clone).variants[0].runs[0].patches)[2:] == [
        f"fix_{n}.patch" for n in order
    ]
    assert not plan_of(clone, at="2.11.0").variants[0].runs[0].patches


def test_a_commented_out_patch_is_reported_and_stays_tracked(tmp_path):
    clone = hand_kept(tmp_path, "2.17.0")
    (clone / "LICENSE").write_text("0BSD\n")
    commit_all(clone)
    assert "tensorflow-numpy2.patch is in `source`, but" in pkggen(clone, "render").stdout
    assert "numpy2" not in (clone / "PKGBUILD").read_text()
    assert plan_of(clone).keep == ("LICENSE", "tensorflow-numpy2.patch")
    assert git(clone, "ls-files", "--cached", "--ignored", "--exclude-standard") == ""


def test_placements_come_from_the_pkgbuild_and_not_just_from_known_fixes(tmp_path):
    for release, known in (("2.20.0", ["protobuf-deps", "forward-decls"]), ("2.15.0", ["compat"])):
        clone = hand_kept(tmp_path / release, release)
        for word in known:
            [path] = clone.glob(f"*{word}.patch")
            path.rename(clone / f"{word}-2.patch")
            for name in ("PKGBUILD", ".SRCINFO"):
                edit(clone / name, path.name, f"{word}-2.patch")
        pkggen(clone, "render")
    wheel, libs = plan_of(tmp_path / "2.20.0").variants[1].runs
    assert names(libs.patches) == [*names(wheel.patches), "protobuf-deps-2.patch"]
    assert wheel.patches[3].placement.copy_to == "third_party/tf_runtime/forward_decls.patch"
    library, python = plan_of(tmp_path / "2.15.0").variants[0].packages
    [keys] = [patch.placement for patch in library.patches]
    assert (keys.strip, keys.dir, python.patches) == (0, "include/tensorflow/absl/base", ())


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (
            '# Why\npatch -Np2 -d "$_tree/third_party" -i ../../my.patch',
            {"strip": 2, "dir": "third_party", "why": "Why"},
        ),
        ("patch -p0 <my.patch", {}),
        ("git -C $_tree apply -p3 ../my.patch", {"strip": 3}),
        ("install -Dm644 my.patch $_tree/third_party/", {"copy_to": "third_party/my.patch"}),
        ("# Old\n#sed -i s/a/b/ x\npatch -p1 -d $_tree <my.patch || exit 1", {}),
    ],
)
def test_a_patch_keeps_its_strip_level_folder_and_comment(clone, command, keys):
    add_patch(clone, "my.patch", command)
    pkggen(clone, "render")
    layer = layers_with(clone, "patches")[0]
    assert layer == {"when": "arch", "patches": [{"file": "my.patch", **keys}]}


def test_a_patch_for_one_variant_stays_there(clone):
    add_patch(clone, "opt.patch", ":")
    edit(
        clone / "PKGBUILD",
        '-opt-rocm"\n}',
        '-opt-rocm"\npatch -p1 -d $_tree-opt-rocm <opt.patch\n}',
    )
    pkggen(clone, "render")
    assert [names(v.runs[0].patches) for v in plan_of(clone).variants] == [[], ["opt.patch"]]


def test_real_makepkg_prepares_the_same_tree_before_and_after(clone):
    (clone / "a.patch").write_text("--- /dev/null\n+++ x/y/new\n@@ -0,0 +1 @@\n+one\n")
    (clone / "b.patch").write_text("--- new\n+++ new\n@@ -1 +1 @@\n-one\n+two\n")
    shutil.copy(miniature.archive(clone.parent, "2.15.0"), clone / "tf.tar.gz")
    (clone / ".SRCINFO").write_text("pkgbase = tensorflow-cpu\npkgver = 2.15.0\npkgrel = 1\n")
    (clone / "PKGBUILD").write_text(
        "pkgname=tensorflow-cpu pkgver=2.15.0 pkgrel=1 source=(b.patch a.patch)\n"
        'prepare() { cd tensorflow-$pkgver/tensorflow; patch -p2 <"$srcdir/a.patch"\n'
        'patch -p0 -i "$srcdir/b.patch"; }'
    )
    pkggen(clone, "render")
    with (clone / "pkggen.toml").open("a") as settings:
        settings.write('[[layer]]\nsource.file = "tf.tar.gz"\n[set]\nbazel = "system"\n')
    pkggen(clone, "render")
    done = run_makepkg(clone, "--nobuild", "--nodeps")
    assert done.returncode == 0, done.stderr
    assert (clone / "src/tensorflow-cpu/tensorflow/new").read_text() == "two\n"


def test_a_patch_with_no_sum_needs_a_bump_which_keeps_the_release(tmp_path):
    clone = hand_kept(tmp_path, "2.13.0")
    before = snapshot(clone)
    assert "pkggen bump 2.13.0" in pkggen(clone, "render", status=1).stderr
    with Server() as serve:
        path = "/patch-diff.githubusercontent.com/raw/tensorflow/tensorflow/pull/61824.patch"
        serve.add(path, stand_in_patch("hipcc"))
        bump = ("bump", "2.13.0", "--render", "--no-check")
        assert "would adopt" in pkggen(clone, *bump, "--dry-run", mirror=serve.url).stdout
        assert snapshot(clone) == before
        assert "already at 2.13.0-4" in pkggen(clone, *bump, mirror=serve.url).stdout
    order = [
        "tensorflow-2.10-sparse-transpose-op2.patch",
        "llvm_includes.patch",
        "hipcc_path.patch",
    ]
    assert names(plan_of(clone).variants[0].runs[0].patches) == order
    assert "SKIP" not in stated(clone, "sha512sums")


def test_the_maintainers_own_follows_a_bump_and_what_was_for_one_release_does_not(clone):
    add_patch(clone, "my.patch", "patch -p1 -d $_tree <my.patch")
    opt = "package_tensorflow-opt-rocm() {\n"
    edit(clone / "PKGBUILD", opt, f"{opt}  depends+=('mine>=2')\n")
    said = pkggen(clone, "bump", "2.17.0", "--no-check")
    assert "2.15.0-8 -> 2.17.0-1" in said.stdout
    assert f"no longer applies {ABSL}" in said.stderr
    old, new = plan_of(clone, at="2.15.0"), plan_of(clone)
    assert names(new.variants[0].patches) == [*RELEASES["2.17.0-1"], "my.patch"]
    assert [name for name, held in depends(new).items() if "mine>=2" in held] == [
        "tensorflow-opt-rocm"
    ]
    assert "python-astor" in depends(old)["python-tensorflow-rocm"]
    assert "python-astor" not in depends(new)["python-tensorflow-rocm"]


def test_epoch_dotted_release_variants_bazel_and_a_fork_are_kept(clone):
    edit(clone / "PKGBUILD", "pkgrel=8", "pkgrel=8.1\nepoch=2\ninstall=x.install")
    edit(clone / ".SRCINFO", "pkgrel = 8", "pkgrel = 8.1\n\tepoch = 2")
    edit(clone / "PKGBUILD", "_tuned=1", "_tuned=0")
    fork = "git+https://example.org/me/tf.git#tag=v2.15.0-mine"
    edit_both(clone, plan_of(clone, at="2.15.0").source.pin.sha512, "SKIP")
    edit(clone / "PKGBUILD", ARCHIVE.replace("2.15.0", "$pkgver"), fork)
    edit_both(clone, "6.1.0", "6.2.0")
    assert 'install has "x.install", and there is no such file' in pkggen(clone, "render").stdout
    assert [stated(clone, key) for key in ("epoch", "pkgrel")] == [{"2"}, {"8.1"}]
    assert stated(clone, "pkgname") == {"tensorflow-rocm", "python-tensorflow-rocm"}
    assert "6.2.0" in plan_of(clone).bazel.url
    later = plan_of(clone, at="2.17.0")
    assert (later.source.key, "6.5.0" in later.bazel.url) == (fork.replace("15", "17"), True)


def test_a_provided_name_has_a_version_only_if_it_had_one(clone):
    edit(clone / "PKGBUILD", "provides=(tensorflow)", 'provides=(tensorflow bare "dated=$pkgver")')
    pkggen(clone, "bump", "2.17.0", "--render", "--no-check")
    assert {"bare", "dated=2.17.0"} <= stated(clone, "provides")


def test_a_bazel_from_another_address_is_kept_for_the_series(clone):
    edit_both(clone, "https://github.com/bazelbuild", "https://example.org")
    pkggen(clone, "render")
    assert plan_of(clone).bazel.url.startswith("https://example.org/")
    assert plan_of(clone, at="2.17.0").bazel.url.startswith("https://github.com/")
    assert names(plan_of(clone).variants[0].patches) == [ABSL]


def test_a_wrong_sum_loses_to_the_published_one_and_to_the_file_itself(clone):
    right = plan_of(clone, at="2.15.0").source.pin.sha512
    edit_both(clone, right, "0" * 128)
    (clone / ABSL).write_text("edited\n")
    said = pkggen(clone, "render").stdout
    assert "the clone's sha512 0000000000000000... is not the pinned" in said
    assert f"{ABSL} does not match the clone's sum" in said
    assert right in stated(clone, "sha512sums")


def test_commands_that_only_read_see_the_clone_and_write_nothing(clone):
    edit(clone / "PKGBUILD", "pkgrel=8", f"pkgrel=8\n_x=$(touch {clone}/ran)\ntouch {clone}/ran")
    before = snapshot(clone)
    assert "2.15.0-8" in pkggen(clone, "list").stdout
    assert ABSL in pkggen(clone, "explain", "patches").stdout
    pkggen(clone, "render", "--check", status=1)
    pkggen(clone, "render", "-o", clone.parent / "preview")
    pkggen(clone, "bump", "2.99.0", status=1)
    assert snapshot(clone) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("PKGBUILD", "pkgver=2.15.0", "pkgver=2.15.1", "pkgver=2.15.1, and .SRCINFO has 2.15.0"),
        ("PKGBUILD", "pkgrel=8", "pkgrel=8\nepoch=1", "epoch=1, and .SRCINFO does not"),
        (".SRCINFO", "\tpkgrel", "<<<<<<< HEAD\n\tpkgrel", "has git's merge conflict markers"),
        ("PKGBUILD", "pkgrel=8", ">>>>>>> b\npkgrel=8", "PKGBUILD, line 11: has git's merge"),
        ("*", "2.15.0", "r12.gabc", ".SRCINFO, pkgver: 'r12.gabc' is not a version"),
    ],
)
def test_a_version_that_is_in_doubt_is_refused(clone, file, old, new, message):
    for name in ("PKGBUILD", ".SRCINFO") if file == "*" else (file,):
        edit(clone / name, old, new)
    before = snapshot(clone)
    assert message in pkggen(clone, "render", status=1).stderr
    assert snapshot(clone) == before


def test_a_release_too_old_for_the_recipe_can_still_be_bumped(clone):
    for name in ("PKGBUILD", ".SRCINFO"):
        edit(clone / name, "2.15.0", "2.2.0")
    assert "2.2.0 (rocm) is not supported" in pkggen(clone, "render", status=1).stderr
    assert "2.2.0-8 -> 2.11.0-1" in pkggen(clone, "bump", "2.11.0", "--no-check").stdout
    assert plan_of(clone).maintainers


def test_an_existing_pkggen_toml_is_left_alone(clone):
    (clone / "pkggen.toml").write_text(mine := 'maintainers = ["Me"]\n')
    assert "merge pkggen.toml.new" in pkggen(clone, "render").stdout
    assert (clone / "pkggen.toml").read_text() == mine
    assert ABSL in (clone / "pkggen.toml.new").read_text()
    assert stated(clone, "pkgrel") == {"8"}
    assert "lacks what pkggen.toml.new holds" in pkggen(clone, "render").stderr
    (clone / "pkggen.toml.new").replace(clone / "pkggen.toml")
    assert "pkggen.toml.new" not in pkggen(clone, "render").stderr


@pytest.mark.parametrize("release", ["2.3.0", "2.20.0"])
def test_a_run_killed_after_pkggen_toml_ends_the_same_the_next_time(tmp_path, release):
    whole, killed = (hand_kept(tmp_path / name, release) for name in ("whole", "killed"))
    pkggen(whole, "render")
    for path in (whole / "pkggen.toml", *whole.glob("*.sh")):
        shutil.copy(path, killed)
    assert "\nkept:" in pkggen(killed, "render").stdout
    assert snapshot(killed) == snapshot(whole)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_files_saved_on_windows_or_in_latin_1_are_read(clone, encoding):
    edit(clone / ".SRCINFO", "Machine learning", "Données")
    for name in ("PKGBUILD", ".SRCINFO"):
        text = (clone / name).read_text().replace("A Name", "Zoë").replace("\n", "\r\n")
        (clone / name).write_bytes(text.encode(encoding))
    pkggen(clone, "render")
    assert (
        (clone / "PKGBUILD").read_text().startswith("# Maintainer: Zoë <name at example dot org>\n")
    )
    assert names(plan_of(clone).variants[0].patches) == [ABSL]


def test_a_rendered_folder_keeps_its_version_through_an_upgrade(tmp_path, monkeypatch):
    fresh, copy = tmp_path / "tensorflow-cpu", tmp_path / "out/tensorflow-cpu"
    fresh.mkdir()
    pkggen(fresh, "render", "--at", "2.12.0-rc0")
    pkggen(tmp_path, "render", "tensorflow-cpu", "--at", "2.12.0-rc0")
    # A pkggen that has neither these versions nor these sums.
    monkeypatch.setattr(bundled, "CHECKSUMS", tmp_path / "none")
    for folder in (fresh, copy):
        pkggen(folder, "render", "--check")
        assert "adopted" not in pkggen(folder, "render").stdout
        assert set(snapshot(folder)) == {"PKGBUILD", ".SRCINFO", ".gitignore", "pkggen.lock"}


def test_a_rendered_copy_without_its_pkggen_toml_keeps_its_people_and_patches(tmp_path):
    (tmp_path / "my.patch").write_bytes(stand_in_patch("my"))
    layer = '[[layer]]\nepoch = 1\npatches = [{ file = "my.patch", why = "Mine", run = "libs" }]\n'
    (tmp_path / "pkggen.toml").write_text(f'maintainers = ["Me"]\nwithout = ["opt-rocm"]\n{layer}')
    pkggen(tmp_path, "render", "tensorflow-rocm")
    pkggen(tmp_path / "out/tensorflow-rocm", "render", "--check")


def test_the_clones_sha512_joins_a_pin_that_has_only_a_sha256(clone):
    bundled_pin = plan_of(clone, at="2.14.0").source.pin
    assert (bool(bundled_pin.sha256), bundled_pin.sha512) == (True, None)
    old = plan_of(clone, at="2.15.0").source.pin.sha512
    for name in ("PKGBUILD", ".SRCINFO"):
        edit(clone / name, "2.15.0", "2.14.0")
        edit(clone / name, old, "5" * 128)
    pkggen(clone, "render")
    pin = plan_of(clone).source.pin
    assert (pin.sha512, pin.sha256) == ("5" * 128, bundled_pin.sha256)


def test_what_a_stale_srcinfo_lacks_is_taken_from_the_pkgbuild(clone):
    url, sha512 = f"https://example.org/commit/{'a' * 40}.patch", "7" * 128
    edit(clone / "PKGBUILD", "\ndepends=(", '\ndepends=(mine "$(uname)" ')
    edit(clone / "PKGBUILD", "source=(", f"source=(late.patch::{url} ")
    edit(clone / "PKGBUILD", "sha512sums=(", f"sha512sums=({sha512} ")
    edit(clone / "PKGBUILD", "prepare() {\n", "prepare() {\npatch -p1 -d $_tree <late.patch\n")
    said = pkggen(clone, "render").stdout
    assert "depends beyond the recipe's: mine, c-ares" in said
    assert ".SRCINFO was stale in source, sha512sums" in said
    plan = plan_of(clone)
    assert all("mine" in held for held in depends(plan).values())
    [late] = plan.variants[0].runs[0].patches
    assert (late.source.url, late.source.pin.sha512) == (url, sha512)


def test_with_no_pkgbuild_the_recipes_patches_stay(tmp_path):
    (hand_kept(tmp_path, "2.3.0") / "PKGBUILD").unlink()
    assert "left out" not in pkggen(tmp_path, "render").stdout
    assert names(plan_of(tmp_path).variants[0].patches) == RELEASES["2.3.0-7"]


@pytest.mark.parametrize(
    "args",
    [("bump", "--rebuild", "--render"), ("bump", "2.11.0"), ("list",), ("outdated",), ("render",)],
)
def test_the_clone_of_another_package_is_not_taken_for_the_bundled_one(clone, args):
    edit(clone / ".SRCINFO", "pkgbase = tensorflow-rocm", "pkgbase = other")
    edit(clone / "PKGBUILD", "pkgbase=tensorflow-rocm", "pkgbase=other")
    before = snapshot(clone)
    said = pkggen(clone, *args, status=None).stderr
    assert ("holds the package other, which no recipe covers" in said) == (args == ("list",))
    assert snapshot(clone).keys() == before.keys()
    assert "Generated by" not in (clone / "PKGBUILD").read_text()


@pytest.mark.parametrize(
    "command",
    [
        'for p in ../0[0-9]-my.patch; do git apply -v "$p"; done',
        "patch -p1 -i ../??-my.patch",
        'patch -p1 -i "../${source[-1]}"',
        'for p in "${source[@]:3:1}"; do patch -p1 <"../$p"; done',
    ],
)
def test_patches_picked_by_pattern_or_position(clone, command):
    add_patch(clone, "01-my.patch", f"(cd $_tree; {command})")
    edit(clone / "PKGBUILD", f"        {ABSL})", f"        {ABSL} 01-my.patch)")
    pkggen(clone, "render")
    assert names(plan_of(clone).variants[0].runs[0].patches) == ["01-my.patch"]
