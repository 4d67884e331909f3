import json

import pytest

from tests.support.aur import hand_kept, tagged_repository
from tests.support.cli import pkggen, snapshot

UPSTREAM = "github.com/tensorflow/tensorflow.git"
AMD = "github.com/ROCmSoftwarePlatform/tensorflow-upstream.git"


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    tags = "v2.9.0 v2.15.0 v2.17.1 v2.20.0 v2.21.0-rc0 v2.21.0 v2.100.0-rc1 vnext tflite-v9.0.0"
    tagged_repository(folder / UPSTREAM, *tags.split())
    tagged_repository(folder / AMD, "v2.16.0-rocm-enhanced", "v2.20.0-rocm-enhanced", "v2.22.0")
    return folder.as_uri()


def newer(folder, *args, mirror):
    [found] = json.loads(pkggen(folder, "outdated", "--json", *args, mirror=mirror).stdout)
    return found["newer"]


def test_it_lists_releases_in_order_and_pre_releases_on_request(tmp_path, hosts):
    said = pkggen(tmp_path, "outdated", "tensorflow-cpu", "--json", mirror=hosts).stdout
    assert json.loads(said) == [
        {"output": "tensorflow-cpu", "version": "2.20.0", "latest": "2.21.0", "newer": ["2.21.0"]}
    ]
    expected = ["2.21.0-rc0", "2.21.0", "2.100.0-rc1"]
    assert newer(tmp_path, "tensorflow-cpu", "--pre", mirror=hosts) == expected


def test_rocm_follows_amd_for_the_releases_that_it_builds_from_there(tmp_path, hosts):
    said = pkggen(tmp_path, "outdated", "tensorflow-rocm", "tensorflow-cpu", mirror=hosts).stdout
    assert said.splitlines()[1:] == [
        "tensorflow-rocm  2.20.0   up to date",
        "tensorflow-cpu   2.20.0   2.21.0",
    ]
    before = snapshot(hand_kept(tmp_path, "2.15.0"))
    assert newer(tmp_path, mirror=hosts) == ["2.17.1", "2.20.0"]
    assert snapshot(tmp_path) == before


def test_a_repository_that_cannot_be_reached_fails_only_its_outputs(tmp_path):
    tagged_repository(tmp_path / UPSTREAM, "v2.17.1", "v2.21.0")
    mirror = tmp_path.as_uri()
    said = pkggen(tmp_path, "outdated", mirror=mirror, status=1)
    assert "tensorflow-cpu" in said.stdout
    assert "tensorflow-rocm" not in said.stdout
    assert "tensorflow-upstream" in said.stderr
    said = pkggen(hand_kept(tmp_path / "clone", "2.15.0"), "outdated", mirror=mirror)
    assert said.stdout.endswith("2.17.1\n")
    assert "may have later releases" in said.stderr


def test_offline_is_an_error_and_not_up_to_date(tmp_path):
    for command in (["outdated", "tensorflow-cpu"], ["bump", "latest"]):
        said = pkggen(tmp_path, *command, status=1)
        assert "cannot be listed offline" in said.stderr
        assert not said.stdout
    assert not snapshot(tmp_path)


def test_bump_latest_takes_each_output_to_its_own_newest_release(tmp_path):
    tagged_repository(tmp_path / UPSTREAM, "v2.17.0", "v2.19.0", "v2.20.0-rc0")
    tagged_repository(tmp_path / AMD)
    outputs = ("tensorflow-cpu", "tensorflow-rocm", "--no-check")
    pkggen(tmp_path, "bump", "2.15.0", *outputs)
    said = pkggen(tmp_path, "bump", "latest", *outputs, mirror=tmp_path.as_uri()).stdout
    assert "tensorflow-cpu: 2.15.0-1 -> 2.19.0-1\ntensorflow-rocm: 2.15.0-1 -> 2.17.0-1" in said
    said = pkggen(tmp_path, "bump", "latest", *outputs, mirror=tmp_path.as_uri()).stdout
    assert "tensorflow-cpu: already at 2.19.0-1" in said
