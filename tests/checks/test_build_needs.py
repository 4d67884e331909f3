"""What a tree says that its build needs is held against `makedepends`."""

import pytest

from tests.support.checking import check_tiny
from tests.support.cli import pkggen
from tests.support.packages import pacman_package, repository
from tests.support.written import check_written, written

TOOLS = "python-build python-installer python-wheel"
BUILD = "python -m build --wheel --no-isolation"
HATCH = """[build-system]\nrequires = ["hatchling", "tomli; python_version < '3'"]\n"""
CMAKE = """\
project(tiny C)
find_package(ZLIB REQUIRED)
find_package(Boost 1.70 REQUIRED COMPONENTS system) # find_package(PNG REQUIRED)
find_package(fmt)
if(WITH_QT)
  find_package(Qt6 REQUIRED)
endif()
add_subdirectory(src)
"""
MESON = """\
project('tiny', 'c')
a = dependency('gtk4', version: '>= 4')
b = dependency('cairo', required: get_option('cairo'))
c = dependency('fmt')
if get_option('x')
  d = dependency('x11')
endif
find_program('doxygen')
"""


def clone(folder, makedepends, command, tree, depends=""):
    body = f"depends=({depends})\nmakedepends=({makedepends})\n"
    body += f"build() {{\n  cd tiny-1.2\n  {command}\n}}\npackage() {{ :; }}\n"
    return written(folder, body, tree=tree)


def needs(found):
    return [(severity, name) for severity, check, name in found.brief if check == "build-need"]


@pytest.mark.parametrize(
    ("makedepends", "command", "pyproject", "expected"),
    [
        (TOOLS, BUILD, HATCH, [("error", "python-hatchling")]),
        (f"{TOOLS} python-other", "python -m build -wn .", HATCH, [("error", "python-hatchling")]),
        (f"{TOOLS} python-hatch-vcs", BUILD, HATCH, []),
        (TOOLS, "python -m build --wheel", HATCH, []),
        (TOOLS, BUILD, "[project]\n", [("error", "python-setuptools")]),
        (f"{TOOLS} python-other", BUILD, "[project]\n", [("warning", "python-setuptools")]),
        (TOOLS, BUILD, HATCH.replace("hatchling", "odd"), [("warning", "python-odd")]),
        (TOOLS, f"sed -i /requires/s/hatchling/wheel/ pyproject.toml; {BUILD}", HATCH, []),
    ],
)
def test_a_python_projects_build_system(tmp_path, makedepends, command, pyproject, expected):
    found = check_written(clone(tmp_path, makedepends, command, {"pyproject.toml": pyproject}))
    assert needs(found) == expected


def test_fix_needs_no_databases_for_a_name_that_is_bundled_and_says_why_it_leaves_another(tmp_path):
    pyproject = f'{HATCH}[project]\ndependencies = ["PyYAML", "odd"]\n'
    clone(tmp_path, TOOLS, BUILD, {"pyproject.toml": pyproject}, depends="python python-even")
    said = pkggen(tmp_path, "check", "--fix").stdout
    text = (tmp_path / "PKGBUILD").read_text()
    assert f"makedepends=({TOOLS} python-hatchling)" in text
    assert "depends=(python python-even python-yaml)" in text
    assert "cannot add python-odd to depends: python-even may hold odd under another" in said


def test_fix_in_a_recipe(tmp_path):
    layer = 'makedepends = ["python-build"]\nsteps.build = ["b.sh"]'
    own = {"b.sh": f'"$PYTHON" {BUILD.removeprefix("python ")}\n'}
    found = check_tiny(tmp_path, {"pyproject.toml": HATCH}, layer, "--fix", own=own)
    assert found.findings == []
    assert '["python-hatchling"]' in (tmp_path / "pkggen.toml").read_text()


@pytest.mark.parametrize(
    ("makedepends", "options", "severity"),
    [
        ("cmake", "", "error"),
        ("cmake other", "", "warning"),
        ("cmake", "-DBOOST_ROOT=a", "warning"),
    ],
)
def test_cmake(tmp_path, makedepends, options, severity):
    tree = {"CMakeLists.txt": CMAKE, "src/CMakeLists.txt": "pkg_check_modules(A REQUIRED alsa>=1)"}
    found = check_written(clone(tmp_path, makedepends, f"cmake -B build {options}", tree))
    assert needs(found) == [(severity, "alsa-lib"), (severity, "boost")]


@pytest.mark.parametrize(
    "commands",
    [
        "cmake -B build -S tiny-1.2",
        "mkdir b; cd b; cmake ../tiny-1.2",
        "meson setup build tiny-1.2",
    ],
)
def test_a_build_outside_its_source(tmp_path, commands):
    body = f"makedepends=(cmake meson)\nbuild() {{ {commands}; }}\npackage() {{ :; }}\n"
    tree = {"CMakeLists.txt": "find_package(Boost REQUIRED)", "meson.build": "dependency('boost')"}
    assert needs(check_written(written(tmp_path, body, tree=tree))) == [("error", "boost")]


def test_meson(tmp_path):
    tree = {"meson.build": MESON, "subprojects/fmt.wrap": ""}
    found = check_written(clone(tmp_path, "meson", "arch-meson . build", tree))
    assert needs(found) == [("error", "doxygen"), ("error", "gtk4")]


def test_the_databases_of_files_name_any_other_package(tmp_path):
    tree = {"CMakeLists.txt": "find_package(Odd REQUIRED)\n"}
    folder = clone(tmp_path / "clone", "cmake", "cmake .", tree)
    assert "requires Odd, whose package is not known" in check_written(folder).notes
    owner = pacman_package(tmp_path, "strange", "file usr/lib/cmake/Odd/OddConfig.cmake")
    dbpath = repository(tmp_path / "db", owner, pacman_package(tmp_path, "cmake"))
    assert needs(check_written(folder, "--dbpath", dbpath)) == [("error", "strange")]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("set -e\ngit submodule update\n", [("error", "tool", "git")]),
        ("git submodule update\n", [("warning", "tool", "git")]),
        ("set -e\nif [ -d .git ]; then git describe; fi\n", []),
        ("set -e\n[ -d .git ] || exit 0\ngit describe\n", []),
        ("set -e\n[ -f a ] || exit 1\ngtkdocize\n", [("error", "tool", "gtk-doc")]),
    ],
)
def test_a_script_of_upstreams_that_the_build_runs(tmp_path, script, expected):
    folder = clone(tmp_path, "", "./autogen.sh", {"autogen.sh": f"#!/bin/sh\n{script}"})
    assert check_written(folder).brief == expected


BOOST = "find_package(Boost REQUIRED)"
IF_WANTED = f'option(B "b" OFF)\nif(B AND NOT WIN32)\n{BOOST}\nendif()'


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (IF_WANTED, "", []),
        (IF_WANTED, "-DB:BOOL=ON", [("warning", "boost")]),
        (IF_WANTED.replace("OFF", "ON"), "", [("warning", "boost")]),
        (IF_WANTED.replace("OFF", "ON"), "-D B=0", []),
        (f"FetchContent_Declare(Boost OVERRIDE_FIND_PACKAGE)\n{BOOST}", "", []),
        (
            "find_package(Qt6 REQUIRED COMPONENTS Core Svg)",
            "",
            [("error", "qt6-base"), ("error", "qt6-svg")],
        ),
    ],
)
def test_cmakes_conditions_and_components(tmp_path, text, options, expected):
    folder = clone(tmp_path, "cmake", f"cmake . {options}", {"CMakeLists.txt": text})
    assert needs(check_written(folder)) == expected


def test_a_condition_that_is_not_known_is_said(tmp_path):
    folder = clone(tmp_path, "cmake", 'cmake . -DB="$(cat b)"', {"CMakeLists.txt": IF_WANTED})
    assert "on conditions that are not known" in check_written(folder).notes


def test_cmakes_generator_is_a_tool(tmp_path):
    folder = clone(tmp_path, "cmake", "cmake -G Ninja .", {"CMakeLists.txt": ""})
    assert [each[1:] for each in check_written(folder).brief] == [("tool", "ninja")]


def test_fix_adds_no_name_that_is_only_a_guess(tmp_path):
    pyproject = f'{HATCH}[project]\ndependencies = ["yt-dlp", "argparse", "torch"]\n'
    tools, depends = f"{TOOLS} python-hatchling", "python python-pytorch-cuda"
    clone(tmp_path, tools, BUILD, {"pyproject.toml": pyproject}, depends)
    said = pkggen(tmp_path, "check", "--fix", status=1).stdout
    assert f"depends=({depends})" in (tmp_path / "PKGBUILD").read_text()
    assert "cannot add python-yt-dlp to depends: without pacman's databases" in said
    assert "1 error, no warnings" in said


@pytest.mark.parametrize("of_the_docs", ["", "depends=(man)"])
def test_fix_gives_a_requirement_to_the_package_with_the_wheel(tmp_path, of_the_docs):
    body = f"""pkgbase=tiny\npkgname=(docs tiny)\nmakedepends=({TOOLS} python-hatchling)
build() {{ cd tiny-1.2; {BUILD}; }}
package_docs() {{\n  {of_the_docs}\n  :\n}}
package_tiny() {{\n  python -m installer --destdir="$pkgdir" tiny-1.2/dist/*.whl\n}}\n"""
    tree = {"pyproject.toml": f'{HATCH}[project]\ndependencies = ["six"]\n'}
    pkggen(written(tmp_path, body, tree=tree), "check", "--fix")
    assert "package_tiny() {\n  depends=(python-six)\n" in (tmp_path / "PKGBUILD").read_text()
