import subprocess
from itertools import pairwise

import pytest

from pkggen.errors import PkggenError
from pkggen.version import Version
from tests.support.tools import need

ASCENDING = ["1.3", "1.3.0", "2.9.1", "2.12.0-a1", "2.12.0-rc0", "2.12.0-rc10", "2.12.0", "2.12.1"]
ASCENDING += [
    "2.12.1a",
    "2.12.1w",
    "2.12.1za",
    "2.12.2",
    "2.12.2.post1",
    "9.3p1",
    "9.3p10",
    "9.4p1",
]


@pytest.mark.parametrize(
    "text", ["2.12.0-rc0", "v2.12.0-rc0", "2.12.0rc0", "2.12.0_rc0", "2.12.0~rc0", " V2.12.0-RC0\n"]
)
def test_a_candidate_is_the_same_however_it_is_typed(text):
    version = Version.parse(text)
    assert (str(version), version.format(""), str(version.release)) == (
        "2.12.0-rc0",
        "2.12.0rc0",
        "2.12.0",
    )


@pytest.mark.parametrize("text", ["", "banana", "2.x", "2..1", "2.11.0;id", "1/../2", "\u0662.1"])
def test_what_is_no_version_is_refused(text):
    with pytest.raises(PkggenError, match="is not a version"):
        Version.parse(text)


@pytest.mark.parametrize(("older", "newer"), list(pairwise(map(Version.parse, ASCENDING))))
def test_pacman_and_dpkg_agree_on_the_order(older, newer):
    need("vercmp", "dpkg")
    assert older < newer
    assert not newer < older
    assert int(subprocess.check_output(["vercmp", older.pkgver, newer.pkgver])) < 0
    subprocess.check_call(
        ["dpkg", "--compare-versions", older.format("~"), "lt", newer.format("~")]
    )


@pytest.mark.parametrize("text", ASCENDING)
def test_a_pkgver_is_read_back(text):
    assert str(Version.parse(Version.parse(text).pkgver)) == text
