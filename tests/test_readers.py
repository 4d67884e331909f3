"""Seeded fuzzing of the small readers. Whatever they get, they give a value or a PkggenError."""

from contextlib import suppress
from pathlib import Path

import tomlkit
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version as Release
from reuse.global_licensing import ReuseTOML

from pkggen.checks.readers.project import FILES, read_project
from pkggen.errors import PkggenError
from pkggen.recipe.when import parse_when
from pkggen.targets.arch.reuse import Annotations
from pkggen.tomlfile import parse_toml
from pkggen.version import Version


def made_of(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=most).map("".join)


NAMES = made_of("a", "b", ".patch", "*", "/c", " ", "[", most=4)
GLOBS = made_of("a", "b", ".patch", "*a", "*.patch", "c/**.", "**/a", "/", most=2)
TOML = made_of(
    *("[[annotations]]\n", "[annotations]\n", "annotations", "path", "SPDX-License-Identifier"),
    *(
        "[project]\n",
        "dependencies",
        "requires-python",
        "dynamic",
        "[options]\n",
        "install_requires",
    ),
    *(
        " = ",
        ": ",
        '"a"',
        "'*'",
        "[",
        "]",
        "{",
        "}",
        ",",
        "1",
        ".",
        "\n",
        "\r\n",
        "\\",
        "\ufeff",
        "\0",
    ),
    *("setup(", ")", "Requires-Dist"),
    most=25,
)


def reuse_says(content, name):
    item = ReuseTOML.from_toml(content.decode(), "REUSE.toml", Path()).find_annotations_item(name)
    return " AND ".join(map(str, item.spdx_expressions)) if item else ""


@given(globs=st.lists(GLOBS, min_size=1, max_size=3), name=NAMES.filter(lambda n: n[0] != "/"))
def test_a_file_has_the_licence_that_reuse_gives_it(globs, name):
    pairs = zip(globs, ("MIT", "Zlib", "ISC"), strict=False)
    tables = [{"path": glob, "SPDX-License-Identifier": licence} for glob, licence in pairs]
    annotations = Annotations(tomlkit.dumps({"version": 1, "annotations": tables}).encode())
    assert annotations.of(name) == reuse_says(annotations.content, name)
    assert reuse_says(annotations.with_files([name], "0BSD", "Me").content, name) == "0BSD"


@given(TOML)
def test_any_text_is_read_or_refused(text):
    for file in FILES:
        assert read_project(file, text, {}, None).file == file
    with suppress(PkggenError):
        assert isinstance(parse_toml(text, "file"), dict)
    with suppress(PkggenError):
        assert Annotations(text.encode()).with_files(["new"], "MIT", "Me").of("new") == "MIT"


@given(made_of("1", "20", ".", "-", "rc", "p", ".post", "w", "z", "x", "v", "a", most=6))
def test_a_version_is_the_same_when_it_is_read_back(text):
    with suppress(PkggenError):
        version = Version.parse(text)
        assert Version.parse(str(version)) == version
        assert version.release.release == version.pep440.release


@given(made_of(" <2", " <=2.1", " >2", " ==2.*", " ==2.1", " ~=2.1", " !=3", "|<3", "|a", most=3))
def test_a_when_that_is_past_holds_for_nothing_later(text):
    when = parse_when(text.lstrip("|"), "")
    releases = [Release(each) for each in ("1", "2", "2.1", "2.1.5", "2.2", "3", "4")]
    for number, release in enumerate(releases):
        if when.is_past(release):
            assert not any(when.holds({"a"}, later) for later in releases[number:])
