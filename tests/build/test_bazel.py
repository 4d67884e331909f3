"""The options of `build` reach Bazel, whatever they hold."""

import subprocess

import pytest

from pkggen.build.bazel import releases_in, with_bazel
from pkggen.build.request import Request
from pkggen.sources.network import Network
from tests.support.tools import need


def rc_for(tmp_path, **options):
    work = tmp_path / "builds/work"
    work.mkdir(parents=True)
    paths = {"folder": tmp_path, "work": work, "log": tmp_path / "log", "rendered": tmp_path}
    request = Request(**paths, network=Network(tmp_path), jobs=3, ram=999, **options)
    with_bazel({"HOME": str(work), "PATH": "/my tools:/usr/bin:/bin"}, request)
    return work / ".bazelrc"


def test_builds_share_the_disk_and_repository_caches(tmp_path):
    text = rc_for(tmp_path).read_text()
    assert f"--disk_cache={tmp_path}/builds/bazel-actions\n" in text
    assert f"--repository_cache={tmp_path}/builds/bazel-repositories\n" in text


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        (["bazel 6.5.0- (@non-git)"], ["--local_ram_resources=999"]),
        (["bazel 9.0.0"], ["--local_resources=memory=999"]),
        (["7.4.1", "9.0.0-1"], ["--local_resources=memory=999"]),
        (["5.3.0", "9.0.0"], []),
        (["a wrapper that does not say"], []),
    ],
)
def test_memory_is_limited_with_a_flag_that_this_bazel_takes(tmp_path, versions, expected):
    words = rc_for(tmp_path, bazel_releases=releases_in(versions)).read_text().split()
    assert [word for word in words if word.startswith("--local_")] == expected


def test_bazel_reads_a_remote_executor_from_a_private_file(tmp_path):
    need("bazel-4")
    rc = rc_for(tmp_path, remote_executor="grpc://127.0.0.1:1")
    assert rc.stat().st_mode & 0o077 == 0
    (tmp_path / "WORKSPACE").touch()
    start = ["bazel", "--batch", f"--output_user_root={tmp_path}/root", f"--bazelrc={rc}"]
    argv = [*start, "build", "--remote_retries=0"]
    said = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "Failed to query remote execution capabilities: Connection refused: /127.0.0.1:1" in said
