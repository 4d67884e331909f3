"""Real projects, from `init --new` to packages that pass `verify`, as the tutorial has it."""

import re
import shutil

import pytest

from tests.support import real
from tests.support.arch import assert_accepted, makepkg
from tests.support.aur import edit
from tests.support.building import build
from tests.support.cli import pkggen
from tests.support.tools import need
from tests.support.workspace import configure, small_recipe

CJSON = """\
#include <stdio.h>
#include <cJSON.h>
int main(void) { printf("cJSON %s\\n", cJSON_Version()); }
"""
WRAPT = """\
import wrapt._wrappers
print(wrapt._wrappers.ObjectProxy(20) + 22, wrapt.__version__)
"""


def started(tmp_path, name, start, version, archive, licence, program):
    """The user fills in the TODOs, and asks for a Debian package too."""
    (tmp_path / "hosts/example.org").mkdir(parents=True)
    shutil.copy(archive, tmp_path / f"hosts/example.org/{name}-{version}.tar.gz")
    work = configure(tmp_path / "work", 'maintainers = ["A Name <name@example.org>"]')
    pkggen(work, "init", "--new", name, "--start", start)
    recipe = work / f"variants/{name}/recipe.toml"
    edit(recipe, "TODO: what it is, in one line", f"The library {name}")
    edit(recipe, "LicenseRef-TODO", licence)
    text = re.sub(r"(?m)^# (\[output|target|name|debian)", r"\1", recipe.read_text())
    recipe.write_text(re.sub(r"(?m)^# verify.*", f"verify.programs = [{program}]", text))
    return work


def pin(work, name, version):
    outputs = (name, f"{name}-debian")
    pkggen(work, "bump", version, *outputs, "--render", mirror=(work.parent / "hosts").as_uri())
    return work


@pytest.fixture
def cjson(tmp_path):
    need("cmake")
    archive = real.debian_source("cjson")
    version = re.search(r"_([\d.]+)\.orig", archive.name)[1]
    program = '{ file = "try.c", pkgconfig = "libcjson", prints = "cJSON {version}" }'
    work = started(tmp_path, "cjson", "cmake", version, archive, "MIT", program)
    (work / "variants/cjson/try.c").write_text(CJSON)
    return pin(work, "cjson", version)


@pytest.fixture
def wrapt(tmp_path):
    program = '{ file = "try.py", module = "wrapt", prints = "42 {version}" }'
    archive = real.sdist("wrapt==1.17.2")
    work = started(tmp_path, "wrapt", "python", "1.17.2", archive, "BSD-2-Clause", program)
    (work / "variants/wrapt/try.py").write_text(WRAPT)
    return pin(work, "wrapt", "1.17.2")


@pytest.mark.parametrize("ending", ["", "-debian"])
@pytest.mark.parametrize(("name", "said"), [("cjson", "try.c: cJSON 1."), ("wrapt", "try.py: 42")])
def test_it_builds_and_passes_verify(request, name, said, ending):
    need("dpkg-buildpackage", "pyproject-build")
    work = request.getfixturevalue(name)
    done = build(work, name + ending, mirror=(work.parent / "hosts").as_uri())
    assert said in done.stdout
    assert "0 failed" in done.stdout


def test_a_simple_package_has_a_simple_pkgbuild(wrapt):
    assert_accepted(wrapt / "out/wrapt")
    text = (wrapt / "out/wrapt/PKGBUILD").read_text()
    assert re.findall(r"(?m)^(\w+)\(\)", text) == ["prepare", "build", "package"]
    assert len(text.partition("\n\n")[2].splitlines()) < 35  # less its maintainer
    mirror = (wrapt.parent / "hosts").as_uri()
    said = pkggen(wrapt, "check", "--pkgbuild", wrapt / "out/wrapt", mirror=mirror)
    assert "no errors, no warnings" in said.stdout


@pytest.mark.parametrize(
    "first",
    [
        "cd /",
        "pkgname=other",
        "if true; then srcdir=/; fi",
        "exit 0",
        "for pkgver in 9; do :; done",
    ],
)
def test_a_step_that_changes_its_shell_keeps_that_to_itself(tmp_path, first):
    layer = {"steps": {"build": ["first.sh", "second.sh"]}}
    folder = small_recipe(tmp_path, {"README": ""}, layer)
    (folder / "first.sh").write_text(f"{first}\n")
    (folder / "second.sh").write_text('echo "$pkgname $pkgver" >"$srcdir/said"\ncat README\n')
    pkggen(folder, "render", "small")
    makepkg(folder / "out/small", "--nodeps", "--noarchive")
    assert (folder / "out/small/src/said").read_text() == "small 1.0\n"
