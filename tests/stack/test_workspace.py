"""`list`, `outdated`, `bump`, `render` and `check` on a folder of package folders."""

import json

import pytest

from pkggen.cli.app import App
from tests.support.checking import checked, sync_database, write_files
from tests.support.cli import pkggen
from tests.support.server import Server
from tests.support.stack import by_hand
from tests.support.workspace import tarball

RECIPE = """\
name = "{0}"
upstream.nvchecker = {{ source = "manual", manual = "1.0" }}
output.{0} = {{ version = "1.0", machine = "any" }}
[[layer]]
source.file = "a.tar.gz"
depends = ["{1}"]
"""


def generated(folder, name, depends):
    files = {"pkggen.toml": RECIPE.format(name, depends), "a.tar.gz": tarball({"a": ""})}
    return write_files(folder / name, files)


@pytest.fixture
def mixed(tmp_path):
    write_files(by_hand(tmp_path, "a"), {".nvchecker.toml": '[a]\nsource="manual"\nmanual="1.1"\n'})
    generated(tmp_path, "b", "a>=1")
    write_files(tmp_path, {"broken/pkggen.toml": "name = \n", "notes/README": ""})
    return tmp_path


def test_one_broken_package_hides_no_other(mixed):
    for command in (["list"], ["outdated"], ["check", "--all"], ["render", "--all"]):
        done = pkggen(mixed, *command, status=1)
        assert "error: broken: pkggen.toml: is not TOML" in done.stderr
    rows = json.loads(pkggen(mixed, "list", "--json", status=1).stdout)
    assert [(row["output"], row["recipe"]) for row in rows] == [("a", None), ("b", "b")]
    rows = json.loads(pkggen(mixed, "outdated", "--json", status=1).stdout)
    assert [(row["output"], row["newer"]) for row in rows] == [("a", ["1.1"]), ("b", [])]
    said = pkggen(mixed, "check", "--all", status=1).stdout
    assert "a 1.0: no errors" in said
    assert "b 1.0: no errors" in said
    assert (mixed / "a/.SRCINFO").exists()
    assert (mixed / "b/PKGBUILD").exists()


def test_a_package_is_named_by_its_folder(mixed):
    assert "a: 1.0-1 -> 1.1-1" in pkggen(mixed, "bump", "1.1", "a/").stdout
    assert "b: 1.0-1" not in pkggen(mixed, "check", "a").stdout
    assert "b 1.0: no errors" in pkggen(mixed, "check", "a", "b").stdout
    assert "name the one to move" in pkggen(mixed, "bump", "2", status=2).stderr
    assert 'did you mean "broken"' in pkggen(mixed, "check", "brokn", status=1).stderr


@pytest.mark.parametrize(
    ("packages", "expected"),
    [
        ({"a": "", "b": "depends=('a>=1.0-1') makedepends=('a<2')"}, []),
        ({"a": "", "b": "checkdepends=('a>=2')"}, [("error", "b needs a>=2, and a has a 1.0-1")]),
        (
            {"a": "provides=(c)", "b": "depends=(c=1)"},
            [("warning", "b needs c=1, and a has c with no version")],
        ),
        ({"a": "provides=(libc.so)", "b": "depends=(libc.so=1-64)"}, []),
        (
            {"a": "", "b": "pkgname=(b a); package_a() { :; }; package_b() { :; }"},
            [("error", "a and b both make a package called a")],
        ),
        (
            {"a": "depends=(b)", "b": "makedepends=(d)", "c": "provides=(d) depends=(a)"},
            [("error", "in a circle: a needs b, which needs c, which needs a")],
        ),
    ],
)
def test_what_no_single_package_shows(tmp_path, packages, expected):
    for name, lines in packages.items():
        by_hand(tmp_path, name, lines)
    found = checked(tmp_path, "--all").findings
    assert [finding["severity"] for finding in found] == [severity for severity, _ in expected]
    for finding, (_, message) in zip(found, expected, strict=True):
        assert finding["message"].endswith(message)
        assert finding["origin"].endswith("/PKGBUILD, line 5")


def test_a_sibling_need_not_be_in_a_repository(tmp_path):
    dbpath = sync_database(tmp_path / "db", "core", ["glibc 2-1"])
    by_hand(tmp_path / "work", "a")
    generated(tmp_path / "work", "b", "a")
    by_hand(tmp_path / "work", "c", "depends=(nowhere)")
    with Server() as server:
        server.add("aur.archlinux.org/rpc", b'{"results": []}')
        found = checked(tmp_path / "work", "--all", "--dbpath", dbpath, mirror=server.url)
    assert found.brief == [("error", "dependency", "nowhere")]


def test_options_for_one_package_ask_for_its_folder(mixed):
    assert "with -C" in pkggen(mixed, "render", "b", "--at", "2.0", status=2).stderr
    assert "name the one to move" in pkggen(mixed, "bump", "2.0", status=2).stderr
    assert "name some, or give --all" in pkggen(mixed, "build", status=2).stderr


def test_a_rendered_copy_does_not_take_over_its_workspace(tmp_path):
    render = ("render", "tensorflow-cpu", "-o", tmp_path / "tensorflow-cpu")
    for _ in range(2):
        pkggen(tmp_path, *render, "--at", "2.12.0")
    pkggen(tmp_path, "bump", "2.11.0", "tensorflow-rocm", "--no-check")
    pkggen(tmp_path, "bump", "2.15.0", "--no-check")
    pkggen(tmp_path, *render)
    assert "pkgver=2.15.0\n" in (tmp_path / "tensorflow-cpu/PKGBUILD").read_text()


def test_what_only_a_split_package_depends_on_makes_no_circle(tmp_path):
    split = "pkgname=(a extras)\npackage_a() { :; }\npackage_extras() { depends=(b); }"
    by_hand(tmp_path, "a", split)
    by_hand(tmp_path, "b", "depends=(a)")
    graph = App(tmp_path, offline=True, mirrors=()).stack.graph
    assert [node.label for node in graph.order(graph.nodes)] == ["a", "b"]


def test_a_folder_with_recipes_of_its_own_is_a_member(tmp_path):
    pkggen(write_files(tmp_path / "gen", {}), "init", "--new", "gen")
    assert [row["output"] for row in json.loads(pkggen(tmp_path, "list", "--json").stdout)] == [
        "gen"
    ]
    write_files(tmp_path, {"gen/pkggen.toml": "broken"})
    assert "error: gen: pkggen.toml" in pkggen(tmp_path, "list", status=1).stderr
