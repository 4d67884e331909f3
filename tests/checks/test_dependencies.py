import json
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.checking import check_tiny, sync_database, write_files
from tests.support.cli import snapshot
from tests.support.server import Server, status

AUR = [
    {"Name": "gcc9", "Version": "9.5.0-1"},
    {"Name": "gast03", "Version": "0.3.3-2", "Provides": ["gast=0.3.3"]},
]


def rpc(exchange):
    """Version 5 of the RPC: `info` has Provides, and `search` does not."""
    query = parse_qs(urlsplit(exchange.path).query)
    assert query["v"] == ["5"]
    if query["type"] == ["info"]:
        kind, results = "multiinfo", [p for p in AUR if p["Name"] in query["arg[]"]]
    else:
        assert query["by"] == ["provides"]
        hits = [
            p for p in AUR if query["arg"][0] in [n.split("=")[0] for n in p.get("Provides", [])]
        ]
        kind, results = "search", [{"Name": p["Name"], "Version": p["Version"]} for p in hits]
    answer = {"version": 5, "type": kind, "resultcount": len(results), "results": results}
    exchange.reply(200, json.dumps(answer).encode())


@pytest.fixture(scope="module")
def dbpath(tmp_path_factory):
    folder = sync_database(tmp_path_factory.mktemp("db"), "core", ["zlib 1:1.3-2 libz.so=1-64 z"])
    return sync_database(folder, "extra", ["python-numpy 2.1.0-1"])


def looked_up(folder, dbpath, layer, answer=rpc):
    with Server() as server:
        server.add("aur.archlinux.org/rpc", answer)
        mirror = server.url if answer else None
        return check_tiny(folder, {}, layer, "--dbpath", dbpath, mirror=mirror), server.paths


def test_the_aur_is_not_asked_for_what_the_repositories_have(tmp_path, dbpath):
    before = snapshot(dbpath)
    layer = 'depends = ["zlib>=1.4", "libz.so=1-64", "z", "python-numpy=2.1.0", "tiny"]'
    found, asked = looked_up(tmp_path, dbpath, layer)
    assert (found.brief, found.notes, asked) == ([], "", [])
    assert snapshot(dbpath) == before


def test_names_versions_and_provides(tmp_path, dbpath):
    layer = """
    depends = ["python-nunpy", "python-numpy<2", "z>=1", "gast<0.4"]
    makedepends = ["gcc9>=9.1", "gast03>1"]
    optdepends = ["viewer: to look at it"]"""
    found, _ = looked_up(tmp_path, dbpath, layer)
    assert found.brief == [
        *(
            ("error", "dependency", name)
            for name in ("gast03", "python-numpy", "python-nunpy", "z")
        ),
        ("warning", "dependency", "viewer"),
    ]
    assert 'did you mean "python-numpy"' in found.about("python-nunpy")
    assert "python-numpy has 2.1.0-1" in found.about("python-numpy")


@pytest.mark.parametrize(
    "answer", [None, status(429), b"<html>", b'{"type": "error", "results": [], "error": "No."}']
)
def test_without_the_aur_nothing_is_called_missing(tmp_path, dbpath, answer):
    found, asked = looked_up(tmp_path, dbpath, 'depends = ["gcc9", "gast"]', answer)
    assert found.brief == []
    assert "gcc9 is not in the repositories, and the AUR look-up did not run" in found.notes
    assert len(asked) <= 1


@pytest.mark.parametrize("files", [{}, {"sync/core.db": b""}, {"sync/core.db": b"damaged" * 99}])
def test_without_databases_it_does_not_run(tmp_path, files):
    found, asked = looked_up(tmp_path, write_files(tmp_path / "db", files), 'depends = ["zlib"]')
    assert (found.brief, asked) == ([], [])
    assert "unchecked[dependency]: did not run" in found.notes


def test_without_pyalpm_it_does_not_run(tmp_path, dbpath, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyalpm", None)
    found, _ = looked_up(tmp_path, dbpath, 'depends = ["absent"]')
    assert found.brief == []
    assert "did not run: pyalpm is not installed" in found.notes
