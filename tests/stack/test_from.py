"""`init --new NAME --from URL`."""

import gzip
import tomllib

import pytest

from tests.support.checking import tar_of, write_files
from tests.support.cli import pkggen, snapshot

HASHED = "example.org/packages/ab/cd/0123456789abcdef0123456789/my_lib-1.2.tar.gz"
BY_NAME = "example.org/packages/source/m/my_lib/my_lib-1.2.tar.gz"
PKG_INFO = """\
Metadata-Version: 2.1
Name: My-Lib
Version: 1.2
Summary: Says "$(hello)" to {version}.
Project-URL: Homepage, https://example.org/my
License: BSD
Requires-Dist: PyYAML>=5
Requires-Dist: odd
Requires-Dist: colorama; sys_platform == "win32"
Requires-Dist: pytest; extra == "test"
"""
SDIST = {
    "PKG-INFO": PKG_INFO,
    "LICENSE.txt": "Redistribution and use in\nsource and binary forms",
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\n',
    "setup.py": "open('ran', 'w')\n",
}


def started(tmp_path, files, places=(HASHED, BY_NAME), name="mine", status=0):
    archive = gzip.compress(tar_of(files))
    hosts = write_files(tmp_path / "hosts", dict.fromkeys(places, archive))
    work = write_files(tmp_path / "work", {})
    args = ("init", "--new", name, "--from", f"https://{places[0]}")
    done = pkggen(work, *args, mirror=hosts.as_uri(), status=status)
    recipe = work / f"variants/{name}/recipe.toml"
    return done.stderr, recipe.read_text() if recipe.exists() else ""


def test_what_an_sdist_says_and_what_is_guessed(tmp_path):
    said, text = started(tmp_path, SDIST)
    recipe = tomllib.loads(text)
    [layer] = recipe["layer"]
    assert recipe["output"] == {"mine": {"name": "python-my-lib", "machine": "any"}}
    assert layer["source"]["url"] == f"https://{BY_NAME}".replace("1.2", "{version}")
    assert layer["depends"] == ["python", "python-odd", "python-yaml"]
    assert layer["makedepends"] == ["python-build", "python-hatchling", "python-installer"]
    assert (layer["license"], layer["homepage"]) == ("BSD-2-Clause", "https://example.org/my")
    assert said.splitlines()[-2:] == [
        "note: license is guessed: from the text of LICENSE.txt",
        "note: depends is guessed: the name python-odd",
    ]
    work = tmp_path / "work"
    pkggen(work, "render", "mine")
    assert 'pkgdesc = Says "$(hello)" to {version}\n' in (work / "out/mine/.SRCINFO").read_text()
    assert "no errors, no warnings" in pkggen(work, "check", "mine").stdout
    assert not list(tmp_path.rglob("ran"))


def test_an_old_sdist_with_compiled_code(tmp_path):
    files = {
        "PKG-INFO": "Name: my_lib\nVersion: 1.2\nSummary: UNKNOWN\nLicense: MIT\n",
        "my_lib.egg-info/PKG-INFO": "",
        "my_lib.egg-info/requires.txt": 'six\n\n[:python_version < "3"]\nenum34\n\n[doc]\nsphinx\n',
        "setup.py": "setup(ext_modules=[])\n",
        "src/a.c": "",
    }
    said, text = started(tmp_path, files, places=[HASHED], name="python-mine")
    assert 'machine = "x86_64" # guessed: it has src/a.c' in text
    assert 'depends = ["glibc", "python", "python-six"]\n' in text
    assert '"python-setuptools", "python-wheel"]\n' in text
    assert "source.url is guessed" in said
    assert "The archive has no licence file" in text


def test_another_kind_of_project(tmp_path):
    _, text = started(tmp_path, {"CMakeLists.txt": ""}, places=["example.org/v1.2.tar.gz"])
    assert 'source.url = "https://example.org/v{version}.tar.gz"' in text
    pkggen(tmp_path / "work", "render", "mine")
    assert "cmake" in (tmp_path / "work/out/mine/.SRCINFO").read_text()


def test_a_second_recipe_leaves_no_doubt_about_a_bump(tmp_path):
    started(tmp_path, SDIST)
    pkggen(tmp_path / "work", "init", "--new", "other")
    assert "default" not in b"".join(snapshot(tmp_path / "work/variants").values()).decode()
    assert "name the outputs to move" in pkggen(tmp_path / "work", "bump", "2", status=1).stderr


@pytest.mark.parametrize(
    ("files", "place", "message"),
    [
        ({"README": ""}, "example.org/a-1.0.tar.gz", "choose the nearest with --start"),
        ({"setup.py": ""}, "example.org/a.tar.gz", "nothing tells the version"),
        (SDIST, "example.org/a-1.0-py3-none-any.txt", "is not a source archive"),
        (SDIST, "me:secret@example.org/a-1.0.tar.gz", "has a secret in it"),
    ],
)
def test_what_is_refused_leaves_nothing(tmp_path, files, place, message):
    said, _ = started(tmp_path, files, places=[place], status=1)
    assert message in said
    assert "me:secret" not in said
    assert snapshot(tmp_path / "work") == {}


@pytest.mark.parametrize(
    ("more", "files", "expected"),
    [
        ("Requires-Dist: six; python_version >= '3.13'", {}, "whether your Python needs six"),
        ("Requires-Dist: requests[socks]", {}, "that requests[socks] needs no more"),
        ("", {"setup.py": "setup(setup_requires=['cython'])"}, 'makedepends = ["cython", '),
        ("", {"setup.py": "setup(ext_modules=mypycify(a))"}, '"x86_64" # guessed'),
        ("", {"setup.py": "maturin", "src/lib.rs": ""}, '"rust"]'),
        ("Classifier: License :: OSI Approved :: MIT License", {}, 'license = "MIT"'),
    ],
)
def test_what_is_easy_to_miss(tmp_path, more, files, expected):
    assert expected in started(tmp_path, {**SDIST, "PKG-INFO": f"{PKG_INFO}{more}\n", **files})[1]


def test_the_declared_licences_are_installed_and_no_module_is(tmp_path):
    files = {
        "PKG-INFO": f"{PKG_INFO}License-File: docs/TERMS\n",
        "docs/TERMS": "",
        "license.py": "",
    }
    started(tmp_path, {**SDIST, **files})
    assert '" LICENSE.txt docs/TERMS\n' in (tmp_path / "work/variants/mine/build.sh").read_text()


@pytest.mark.parametrize(("version", "name"), [("1.0rc1", "pep440"), ("7", "version")])
def test_any_version_is_found_in_the_address(tmp_path, version, name):
    files = {**SDIST, "PKG-INFO": PKG_INFO.replace("1.2", version)}
    text = started(tmp_path, files, [f"example.org/7/a-{version}.tar.gz"])[1]
    assert f'"https://example.org/7/a-{{{name}}}.tar.gz"\n' in text
    pkggen(tmp_path / "work", "render", "mine")


def test_a_file_needs_no_network_and_a_bump_notices_an_address_that_stays(tmp_path):
    write_files(tmp_path, {"a.tar.gz": gzip.compress(tar_of(SDIST))})
    pkggen(tmp_path, "init", "--new", "mine", "--from", tmp_path / "a.tar.gz")
    assert "has the same address as at 1.2" in pkggen(tmp_path, "bump", "1.3", "mine").stderr
