"""The manual's examples work, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from tests.support.cli import ROOT, pkggen
from tests.support.workspace import configure

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def commands(text):
    """The pkggen commands of a block, each as its arguments."""
    lines = re.findall(r"(?m)^(?:\$ )?(?:\S*/)?pkggen (.*)", text.replace("\\\n", ""))
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    """A page's blocks run in turn in one folder. `sh` blocks need the network or hours."""
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for language, text in BLOCK.findall(page.read_text()):
        if language == "toml":
            use_layers(folder, text)
        elif language == "console":
            for args in commands("\n".join(re.findall(r"(?m)^\$ .*", text))):
                pkggen(folder, *args)
        elif language == "python":
            env = {"PYTHONPATH": str(ROOT)}
            subprocess.run([sys.executable, "-c", text], cwd=folder, env=env, check=True)
        elif language == "sh":
            for args in commands(text):
                assert "No such option" not in pkggen(folder, *args, "--help", status=None).output


def use_layers(folder, text):
    configure(folder, text)
    for layer in tomllib.loads(text).get("layer", ()):
        for entry in (*layer.get("patches", ()), *layer.get("steps", {}).get("configure", ())):
            (folder / entry.get("file", "none")).touch()
    pkggen(folder, "list")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


def test_the_reference_of_keys_is_current_and_describes_each_key():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/keys.py"], text=True)
    assert made == (ROOT / "docs/keys.md").read_text(), "run scripts/generate"
    assert not re.findall(r"(?m)^.*\|  \|$", made)
