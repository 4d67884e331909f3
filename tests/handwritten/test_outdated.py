"""`outdated` by .nvchecker.toml, or by the sources' addresses."""

import json

import pytest

from tests.support.aur import edit, tagged_repository
from tests.support.checking import write_files, write_recipe
from tests.support.cli import pkggen

TAGS = ("v0.9", "v1.0", "v1.1", "v1.10", "v2.0-rc1", "docs-1")
RELEASES = {"1.0": False, "1.1": False, "1.2": True, "1.3rc1": False}
ANSWER = json.dumps({"releases": {v: [{"yanked": y}] for v, y in RELEASES.items()}}).encode()


def newer(small, *args):
    [row] = json.loads(small.run(*args, "--json").stdout)
    return row["newer"]


def configure(small, text):
    write_files(small.folder, {".nvchecker.toml": f"[small]\n{text}\n"})


def serve_python_index(small):
    """nvchecker knows the host, so the answer is the same for any."""
    small.server.add("index/small/json", ANSWER)
    from nvchecker_source import pypi

    [address] = [c for c in pypi.get_version.__code__.co_consts if str(c).endswith("/{}/json")]
    return "--mirror", f"{address.partition('{')[0]}={small.server.url}/index/"


def test_an_archive_on_a_forge_leads_to_its_tags(small, tmp_path):
    mirror = f"https://example.org/small.git=file://{tagged_repository(tmp_path / 'up', *TAGS)}"
    assert newer(small, "--mirror", mirror, "outdated") == ["1.1", "1.10"]
    assert newer(small, "--mirror", mirror, "outdated", "--pre")[-1] == "2.0-rc1"


def test_the_options_hold_for_git(small, tmp_path):
    entry = f'source = "git"\ngit = "file://{tagged_repository(tmp_path / "up", *TAGS)}"'
    configure(small, f'{entry}\nprefix = "v"\nignored = "v1.10"')
    assert newer(small, "outdated") == ["1.1"]
    configure(small, entry)
    assert "v1.10, cannot be compared with 1.0" in small.run("outdated", status=1).stderr


def test_a_yanked_release_is_left_out(small):
    address = "https://files.example.org/packages/source/s/small/small-$pkgver.tar.gz"
    edit(small.folder / "PKGBUILD", "$url/archive/v$pkgver.tar.gz", address)
    mirror = serve_python_index(small)
    assert newer(small, *mirror, "outdated") == ["1.1"]
    assert newer(small, *mirror, "outdated", "--pre") == ["1.1", "1.3rc1"]


def test_a_recipe_can_ask_the_same(small, tmp_path):
    top = 'upstream.nvchecker = { source = "pypi", pypi = "small" }'
    small.folder = write_recipe(tmp_path / "recipe", "", top)
    edit(small.folder / "pkggen.toml", '"1.2"', '"1.0"')
    assert newer(small, *serve_python_index(small), "outdated") == ["1.1"]


def test_a_web_page_is_asked_unless_offline(small):
    small.server.add("example.org/news", b"small-r1.4 and small-r1.5 and small-r0.2")
    configure(
        small,
        "source = 'regex'\nurl = 'https://example.org/news'\nregex = 'small-(\\S+)'\nprefix = 'r'",
    )
    assert "offline" in pkggen(small.folder, "outdated", status=1).stderr
    assert not small.server.paths
    assert newer(small, "outdated") == ["1.4", "1.5"]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("source = 'cmd'\ncmd = 'touch {ran}'", "source 'cmd' is refused"),
        ("source = 'pacman'\npacman = '; touch {ran}'", "source 'pacman' is refused"),
        ("source = 'git'\ngit = 'file:///none; touch {ran}'", "cannot download"),
        ("source = 'git'\ngit = '--upload-pack=touch {ran}'", "cannot download"),
        ("source = 'git'\ngit = 'ext::touch {ran}'", "cannot download"),
        ("source = 'pypi'\nproxy = 'example.org:1'", '"proxy"'),
        ("source = 'regex'\nurl = 'file://{ran}'\nregex = '.'", "only https://"),
        ("source = 'manual'\nmanual = '2'\ninclude_regex = '('", "correct its options"),
        ("source = 'regex'", "nvchecker finds no version"),
    ],
)
def test_nothing_of_the_clone_is_run(small, tmp_path, entry, said):
    configure(small, entry.format(ran=tmp_path / "ran"))
    assert said in small.run("outdated", status=1).stderr
    assert not (tmp_path / "ran").exists()
