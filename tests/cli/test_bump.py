import hashlib
import subprocess
import tomllib

import pytest

from tests.support import miniature
from tests.support.aur import commit_all, edit, git, hand_kept, mirror_patches, tagged_repository
from tests.support.cli import pkggen, snapshot, start_pkggen
from tests.support.downloads import ARCHIVE, PATCH, tar_gz
from tests.support.server import Server, status
from tests.support.workspace import ARCH_OUTPUTS, configure, plan_of, read_srcinfo, small_recipe

UPSTREAM = "github.com/tensorflow/tensorflow/archive/v{}.tar.gz"
UNPINNED = "2.11.9"
# With the system's Bazel and without CUDA's patch, the archive is the only download.
ONE_DOWNLOAD = {"set": {"bazel": "system"}, "without": ["cuda", "opt-cuda"]}
AMD = "github.com/ROCmSoftwarePlatform/tensorflow-upstream.git"


@pytest.fixture
def serve():
    with Server() as server:
        yield server


@pytest.fixture
def work(tmp_path):
    return configure(tmp_path / "work", ONE_DOWNLOAD)


def lock_of(folder):
    return tomllib.loads((folder / "pkggen.lock").read_text())


def versions(folder):
    return {name: (o["version"], o["release"]) for name, o in lock_of(folder)["output"].items()}


def bump(folder, *args, **options):
    return pkggen(folder, "bump", *args, "--no-check", **options)


@pytest.mark.parametrize("mirror", [None, ""], ids=["offline", "no route"])
def test_with_no_network_published_pins_do(tmp_path, mirror):
    result = pkggen(tmp_path, "bump", "v2.11.0", mirror=mirror)
    assert versions(tmp_path) == dict.fromkeys([*ARCH_OUTPUTS, "tensorflow-lite"], ("2.11.0", 1))
    assert "tensorflow-rocm: 2.20.0-1 -> 2.11.0-1" in result.stdout
    assert "next: pkggen render tensorflow-rocm" in result.stdout
    assert result.stderr.count("note: no download confirmed the pins of ") == 1
    assert "pacman would see 2.20.0 to 2.11.0 as a downgrade" in result.stderr
    assert (
        lock_of(tmp_path)["pin"][f"https://{UPSTREAM.format('2.11.0')}"]["sha512"][:8] == "cda16db7"
    )


def test_repeating_it_changes_nothing_and_a_new_version_resets_the_release(work):
    bump(work, "2.11.0", "tensorflow-cpu")
    bump(work, "--rebuild", "tensorflow-cpu")
    before = snapshot(work)
    assert "already at 2.11.0-2" in bump(work, "2.11.0", "tensorflow-cpu").stdout
    assert snapshot(work) == before
    assert "downgrade" not in bump(work, "2.12.0-rc0", "tensorflow-cpu").stderr
    assert versions(work) == {"tensorflow-cpu": ("2.12.0-rc0", 1)}


def test_a_candidate_is_spelt_for_pacman_and_for_the_tag(work):
    bump(work, "2.12.0-rc0", "tensorflow-cpu", "--render")
    base = read_srcinfo((work / "out/tensorflow-cpu/.SRCINFO").read_text())[None]
    assert base["pkgver"] == ["2.12.0rc0"]
    assert base["source"][0].endswith("/v2.12.0-rc0.tar.gz")
    assert "downgrade" not in bump(work, "2.12.0", "tensorflow-cpu").stderr


def test_a_clone_moves_only_its_own_package(tmp_path):
    (clone := tmp_path / "tensorflow-rocm").mkdir()
    assert bump(clone, "2.11.0").stdout.endswith("next: pkggen render\n")
    assert list(versions(clone)) == ["tensorflow-rocm"]


def test_a_workspace_with_variants_keeps_its_lock_in_checksums(tmp_path):
    (tmp_path / "variants").mkdir()
    bump(tmp_path, "2.11.0")
    assert list(snapshot(tmp_path)) == ["checksums/tensorflow.lock"]


def test_a_new_release_is_pinned_from_its_bytes_once_for_all_outputs(work, serve):
    serve.add(UPSTREAM.format(UNPINNED), ARCHIVE)
    assert "pinned https://github.com/" in bump(work, UNPINNED, mirror=serve.url).stdout
    assert lock_of(work)["pin"] == {
        f"https://{UPSTREAM.format(UNPINNED)}": {
            "sha256": hashlib.sha256(ARCHIVE).hexdigest(),
            "sha512": hashlib.sha512(ARCHIVE).hexdigest(),
            "size": len(ARCHIVE),
        }
    }
    assert len(serve.requests) == 1


def test_a_dry_run_writes_nothing(work, serve):
    serve.add(UPSTREAM.format(UNPINNED), ARCHIVE)
    assert "would write" in bump(work, UNPINNED, "--dry-run", "--render", mirror=serve.url).stdout
    assert list(snapshot(work)) == ["pkggen.toml"]


@pytest.mark.parametrize(
    "content",
    [status(404), b"<!doctype html><html>Sorry</html>", b"", ARCHIVE[:-100]],
    ids=["404", "html", "empty", "cut"],
)
def test_an_unpinned_source_that_cannot_be_had_changes_nothing(work, serve, content):
    bump(work, "2.11.0")
    before = snapshot(work)
    serve.add(UPSTREAM.format(UNPINNED), content)
    assert "nothing was changed" in bump(work, UNPINNED, mirror=serve.url, status=1).stderr
    assert snapshot(work) == before


def test_a_pin_without_the_targets_digest_is_not_enough_offline(work):
    bump(work, "2.11.1", status=1)
    assert list(snapshot(work)) == ["pkggen.toml"]


def test_other_bytes_at_a_pinned_url_need_repin(work, serve):
    serve.add(UPSTREAM.format("2.11.0"), ARCHIVE)
    error = bump(work, "2.11.0", mirror=serve.url, status=1).stderr
    assert all(
        text in error for text in ("cda16db7", hashlib.sha512(ARCHIVE).hexdigest(), "--repin")
    )
    assert "repinned https://" in bump(work, "2.11.0", "--repin", mirror=serve.url).stdout
    pkggen(work, "render", "tensorflow-cpu")
    assert hashlib.sha512(ARCHIVE).hexdigest() in (work / "out/tensorflow-cpu/PKGBUILD").read_text()
    assert not any(b"127.0.0.1" in content for content in snapshot(work).values())


def test_after_one_of_eight_fails_only_that_one_is_fetched_again(work, serve):
    patches = [{"url": f"https://example.org/{number}.patch"} for number in range(7)]
    configure(work, ONE_DOWNLOAD | {"layer": [{"patches": patches}]})
    serve.add(UPSTREAM.format(UNPINNED), ARCHIVE)
    for number in range(6):
        serve.add(f"example.org/{number}.patch", PATCH + b"\n" * number)
    bump(work, UNPINNED, mirror=serve.url, status=1)
    assert list(snapshot(work)) == ["pkggen.toml"]
    serve.requests.clear()
    serve.add("example.org/6.patch", PATCH)
    bump(work, UNPINNED, mirror=serve.url)
    assert (serve.paths, len(lock_of(work)["pin"])) == (["/example.org/6.patch"], 8)


def test_a_git_tag_is_pinned_to_its_commit_and_sum(work, tmp_path):
    hosts = tmp_path / "hosts"
    fork = hosts / AMD
    miniature.git_repository(fork, "2.21.0", "v2.21.0-rocm-enhanced")
    bump(work, "2.21.0", "tensorflow-rocm", "--render", mirror=hosts.as_uri())
    [pin] = lock_of(work)["pin"].values()
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=fork, text=True)
    assert pin["commit"] == head.strip()
    base = read_srcinfo((work / "out/tensorflow-rocm/.SRCINFO").read_text())[None]
    assert base["sha512sums"] == [pin["sha512"]]


def test_bumps_at_the_same_time_all_reach_the_lock(work):
    wanted = dict(zip(ARCH_OUTPUTS, ("2.11.0", "2.15.0", "2.14.1"), strict=True))
    running = [start_pkggen(work, "bump", v, name, "--no-check") for name, v in wanted.items()]
    assert [(process.communicate(), process.returncode)[1] for process in running] == [0, 0, 0]
    assert versions(work) == {name: (version, 1) for name, version in wanted.items()}


def test_fetch_verifies_lists_and_copies(work, serve, tmp_path):
    serve.add(UPSTREAM.format(UNPINNED), ARCHIVE)
    bump(work, UNPINNED, "tensorflow-cpu", mirror=serve.url)
    listing = pkggen(work, "fetch", "tensorflow-cpu", "-o", tmp_path / "copies").stdout
    subprocess.run(
        ["sha512sum", "-c"], input=listing, text=True, cwd=tmp_path / "copies", check=True
    )

    serve.add(UPSTREAM.format(UNPINNED), tar_gz(seed=1))
    cold = {"PKGGEN_CACHE": str(tmp_path / "cold")}
    args = ("fetch", "tensorflow-cpu", "-o", tmp_path / "none")
    assert "--repin" in pkggen(work, *args, mirror=serve.url, env=cold, status=1).stderr
    assert "offline" in pkggen(work, *args, env=cold, status=1).stderr
    assert not (tmp_path / "none").exists()


def test_it_ends_with_the_patches_verdicts_as_advice(work, serve, tmp_path):
    serve.add(UPSTREAM.format(UNPINNED), miniature.archive(tmp_path, UNPINNED))
    (work / "good.patch").write_text("--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+new\n")
    (work / "stale.patch").write_text("--- a/LICENSE\n+++ b/LICENSE\n@@ -1 +1 @@\n-old\n+new\n")
    patches = [{"file": "good.patch"}, {"file": "stale.patch"}]
    configure(work, ONE_DOWNLOAD | {"layer": [{"patches": patches}]})
    said = " ".join(pkggen(work, "bump", UNPINNED, mirror=serve.url).stdout.split())
    assert "patch good.patch applies patch stale.patch fails error[patch]: " in said
    assert versions(work)["tensorflow-cpu"] == (UNPINNED, 1)
    assert "stale.patch" not in bump(work, UNPINNED).stdout


def test_in_a_clone_a_downgrade_is_what_pacman_would_see(tmp_path):
    clone = hand_kept(tmp_path, "2.15.0")
    for name in ("PKGBUILD", ".SRCINFO"):
        edit(clone / name, "2.15.0\n", "2.15.0_rc0\n")
    assert "would see 2.15.0_rc0 to 2.15.0 as a downgrade" in bump(clone, "2.15.0").stderr
    configure(clone, "[[layer]]\nepoch = 1")
    assert "downgrade" not in bump(clone, "2.11.0").stderr


def test_a_layer_ends_only_for_an_output_that_it_was_for(tmp_path):
    configure(tmp_path, '[[layer]]\nwhen = "rocm >=2.16"\nmakedepends = ["mine"]\n')
    said = pkggen(tmp_path, "--offline", "bump", "2.11.0", "--no-check").stderr
    assert "end with tensorflow-rocm 2.20.0:\n  line 3, makedepends: mine" in said
    assert said.count("end with") == 1


def test_apt_would_see_a_downgrade_too(tmp_path):
    output = {"small": {"target": "debian"}}
    small_recipe(tmp_path, {"README": ""}, output=output)
    bump(tmp_path, "2.0", "small")
    assert "apt would see 2.0 to 1.0 as a downgrade" in bump(tmp_path, "1.0", "small").stderr


def test_a_release_that_was_never_tagged_is_refused_with_the_tags_that_there_are(work, tmp_path):
    tags = [f"v2.{n}-rocm-enhanced" for n in ("18.0", "18.1", "19.1", "20.0", "20.0-rc0")]
    tagged_repository(tmp_path / AMD, *tags, "v2.19.0")
    said = bump(work, "2.19.0", "tensorflow-rocm", mirror=tmp_path.as_uri(), status=1).stderr
    assert f"2.19.0 does not exist: https://{AMD} has no tag v2.19.0-rocm-enhanced" in said
    assert f"the nearest tags there: {', '.join(tags[:4])}\n" in said
    assert list(snapshot(work)) == ["pkggen.toml"]


def test_so_is_one_whose_archive_is_missing(work, tmp_path):
    tagged_repository(tmp_path / "github.com/tensorflow/tensorflow.git", "v2.15.1", "v2.16.1")
    said = bump(work, "2.16.0", "tensorflow-cpu", mirror=tmp_path.as_uri(), status=1).stderr
    assert "has no tag v2.16.0\n  the nearest tags there: v2.15.1, v2.16.1\n" in said


def test_offline_the_tags_that_have_a_pin_are_named(work):
    said = bump(work, "2.19.0", status=1).stderr
    assert "tensorflow-rocm 2.19.0 is not known to exist" in said
    assert "the tags that have a pin: v2.20.0-rocm-enhanced\n" in said


def test_one_clone_serves_every_release(work, tmp_path):
    fork, tags = tmp_path / AMD, {v: f"v{v}-rocm-enhanced" for v in ("2.18.0", "2.18.1")}
    tagged_repository(fork, tags["2.18.0"])
    (fork / "README").write_text("The next release.\n")
    commit_all(fork)
    git(fork, "tag", tags["2.18.1"])
    for version in tags:
        mirror_patches(tmp_path, plan_of(work, at=version))
        bump(work, version, "tensorflow-rocm", "--repin", mirror=tmp_path.as_uri())
        pkggen(work, "fetch", "tensorflow-rocm", "-o", tmp_path / "sources")
    [clone] = (path for path in (tmp_path / "sources").iterdir() if path.is_dir())
    assert git(clone, "tag").split() == list(tags.values())
    assert git(clone, "show", f"{tags['2.18.1']}:README") == "The next release."


def test_a_first_rebuild_raises_the_release_of_an_output_that_had_no_lock(tmp_path):
    pkggen(small_recipe(tmp_path, {"a": "a"}), "bump", "--rebuild", "small", "--no-check")
    assert versions(tmp_path) == {"small": ("1.0", 2)}
