"""The recipe's fixes are downloaded, unless the maintainer has a copy; never both."""

import hashlib

import pytest

from tests.support.aur import stand_in_patch
from tests.support.workspace import configure, plan_of

FIX = "protobuf-deps.patch"
ABSL = "fix-c++17-compat.patch"


def patches(folder, at="2.20.0"):
    """Those of the run that builds the libraries."""
    return plan_of(folder, at=at).variants[0].runs[-1].patches


def test_a_fix_is_downloaded_from_a_commit_and_pinned(tmp_path):
    wheel, libs = plan_of(tmp_path, at="2.20.0").variants[0].runs
    assert (len(wheel.patches), len(libs.patches)) == (5, 6)
    fix = libs.patches[-1].source
    assert fix.url.endswith(f"/e66481b84e77725652cf5f60eb7c0d08d30b52b2/{FIX}")
    assert (fix.pin.sha512[:8], fix.pin.sha256[:8], fix.pin.size) == ("5a90a66e", "edd1febe", 4999)


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_file_of_the_same_name_wins_and_is_applied_as_the_fix_is(tmp_path, is_declared):
    (tmp_path / FIX).write_text("mine")
    configure(tmp_path, {"layer": [{"patches": [{"file": FIX}] if is_declared else []}]})
    plan = plan_of(tmp_path, at="2.20.0")
    wheel, libs = plan.variants[0].runs
    assert (len(wheel.patches), len(libs.patches)) == (5, 6)
    assert libs.patches[-1].source.pin.sha512 == hashlib.sha512(b"mine").hexdigest()
    # A file that merely lies there may be a surprise.
    assert any("using yours" in warning for warning in plan.warnings) != is_declared


def test_a_file_of_the_same_sum_wins_under_any_name(tmp_path):
    url, content = patches(tmp_path)[-1].source.url, stand_in_patch("deps")
    sha512 = hashlib.sha512(content).hexdigest()
    (tmp_path / "pkggen.lock").write_text(f'format = 1\n[pin."{url}"]\nsha512 = "{sha512}"\n')
    (tmp_path / "mine.patch").write_bytes(content)
    configure(tmp_path, {"layer": [{"patches": [{"file": "mine.patch"}]}]})
    assert [patch.label for patch in patches(tmp_path)][5:] == ["mine.patch"]

    # The same bytes in another folder are another change.
    configure(tmp_path, {"layer": [{"patches": [{"file": "mine.patch", "dir": "third_party"}]}]})
    assert [patch.label for patch in patches(tmp_path)][5:] == [FIX, "mine.patch"]


def test_a_download_of_the_same_name_wins(tmp_path):
    mine = {"url": "https://example.org/deps.patch", "name": FIX}
    wheel, libs = (
        plan_of(configure(tmp_path, {"layer": [{"patches": [mine]}]}), at="2.20.0").variants[0].runs
    )
    assert (len(wheel.patches), [p.source.url for p in libs.patches[5:]]) == (5, [mine["url"]])


def test_a_declared_file_wins_over_a_plain_download_too(tmp_path):
    (tmp_path / "numpy1.20.patch").write_text("makepkg left this here")
    assert patches(tmp_path, "2.3.0")[1].source.url
    configure(tmp_path, {"layer": [{"patches": [{"file": "numpy1.20.patch"}]}]})
    assert len(found := patches(tmp_path, "2.3.0")) == 7
    assert found[1].source.path == tmp_path / "numpy1.20.patch"


def test_a_missing_file_of_another_sum_is_not_replaced_in_silence(tmp_path):
    configure(tmp_path, {"layer": [{"patches": [{"file": FIX, "sha512": "7" * 128}]}]})
    assert patches(tmp_path)[-1].source.is_missing


@pytest.mark.parametrize("key", ["patches", "known_fixes"])
def test_a_fix_can_be_declined_under_either_key(tmp_path, key):
    configure(tmp_path, {"layer": [{"remove": {key: [FIX]}}]})
    assert (len(patches(tmp_path)), plan_of(tmp_path, at="2.20.0").warnings) == (5, ())


def test_a_fix_that_is_left_out_is_no_warning_and_can_still_be_named(tmp_path):
    assert {variant.missing_fixes for variant in plan_of(tmp_path, at="2.15.0").variants} == {()}
    (tmp_path / ABSL).write_text("mine")
    assert not list(plan_of(tmp_path, at="2.15.0").variants[0].patches)
    configure(tmp_path, {"layer": [{"patches": [{"file": ABSL}]}]})
    [patch] = plan_of(tmp_path, at="2.15.0").packages[0].patches
    assert (patch.placement.dir, patch.placement.strip) == ("include/tensorflow/absl/base", 0)
