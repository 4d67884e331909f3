"""Several recipes of one's own in one folder."""

import json
import tomllib

import pytest

from tests.support.aur import edit, tagged_repository
from tests.support.cli import pkggen
from tests.support.workspace import read_srcinfo, small_recipe, tarball

TAGS = {"one": ["1.0", "1.1.1w"], "two": ["9.2p1", "9.3p1"]}


@pytest.fixture
def run(tmp_path):
    hosts = tmp_path / "hosts/example.org"

    def run(*args, status=0):
        return pkggen(tmp_path / "work", *args, status=status, mirror=hosts.parent.as_uri())

    (tmp_path / "work").mkdir()
    for name, versions in TAGS.items():
        tagged_repository(hosts / f"{name}.git", *(f"v{version}" for version in versions))
        for version in versions:
            (hosts / f"{name}-{version}.tar.gz").write_bytes(tarball({"LICENSE": version}))
        run("init", "--new", name)
        run("bump", versions[0], name, "--no-check")
    return run


def version(tmp_path, name):
    lock = tomllib.loads((tmp_path / f"work/checksums/{name}.lock").read_text())
    return lock["output"][name]["version"]


def test_commands_for_everything_take_all_your_recipes_and_no_others(run, tmp_path):
    rows = json.loads(run("outdated", "--json").stdout)
    assert {row["output"]: row["latest"] for row in rows} == {"one": "1.1.1w", "two": "9.3p1"}
    run("bump", "latest", "--no-check")
    run("render", "--all")
    infos = {
        p.parent.name: read_srcinfo(p.read_text())[None]
        for p in tmp_path.glob("work/out/*/.SRCINFO")
    }
    assert {name: info["pkgver"] for name, info in infos.items()} == {
        "one": ["1.1.1.w"],
        "two": ["9.3p1"],
    }
    assert infos["one"]["source"] == ["https://example.org/one-1.1.1w.tar.gz"]


@pytest.mark.parametrize(
    "typo", [("description =", "descripton ="), ('when = "arch"', 'when = "arhc"')]
)
def test_a_typo_stops_only_its_own_recipe(run, tmp_path, typo):
    edit(tmp_path / "work/variants/one/recipe.toml", *typo)
    run("render", "two")
    for command in (["list"], ["outdated"], ["bump", "latest", "--no-check"], ["render", "--all"]):
        done = run(*command, status=1)
        assert "two" in done.stdout
        assert done.stderr.count("error: variants/one/recipe.toml") == 1
    assert version(tmp_path, "two") == "9.3p1"
    assert "variants/one/recipe.toml" in run("render", "one", status=1).stderr


def make_default(recipe):
    recipe.write_text(f"default = true\n{recipe.read_text()}")


def test_a_version_is_for_one_recipe(run, tmp_path):
    assert "any of one, two" in run("bump", "1.1.1w", status=1).stderr
    make_default(tmp_path / "work/variants/one/recipe.toml")
    run("bump", "1.1.1w", "--no-check")
    make_default(tmp_path / "work/variants/two/recipe.toml")
    assert "name the outputs to move, of one, two" in run("bump", "1.0", status=1).stderr
    assert (version(tmp_path, "one"), version(tmp_path, "two")) == ("1.1.1w", "9.2p1")


def test_a_lone_recipe_need_not_be_the_default(tmp_path):
    assert "small: no version -> 1.1-1" in pkggen(small_recipe(tmp_path, {}), "bump", "1.1").stdout


@pytest.mark.parametrize("values", [["a"], ["a", "b"]])
@pytest.mark.parametrize("splits", [[], ["lib"], ["lib", "dev", "doc"]])
def test_following_the_hints_names_every_package(tmp_path, splits, values):
    layers = []
    for _ in range(4):
        small_recipe(tmp_path, {}, *layers, splits=splits, axis={"kind": {"values": values}})
        if not (
            hint := pkggen(tmp_path, "render", "small", status=None).stderr.partition("with ")[2]
        ):
            break
        layers.append(tomllib.loads(hint.replace(" and ", "\n")))
    sections = read_srcinfo((tmp_path / "out/small/.SRCINFO").read_text())
    assert len(sections) - 1 == max(len(splits), 1) * len(values)
