"""Help, completions, the manual page, the schema and colour."""

import json
import os
import pty
import subprocess
import sys
import tomllib

import jsonschema
import pytest

from pkggen.cli import main
from tests.support.cli import ROOT, pkggen, start_pkggen
from tests.support.tools import need

COMMANDS = main.list_commands(None)
# Each loads the script as its shell would, and prints what it offers after "render tensorflow-".
ASKING = {
    "bash": 'eval "$(pkggen completion bash)"; COMP_WORDS=(pkggen render tensorflow-) COMP_CWORD=2;'
    ' _pkggen_completion pkggen; printf "%s\\n" "${COMPREPLY[@]}"',
    "zsh": 'compdef() { :; }; compadd() { print -l ${(P)@[-1]} }; eval "$(pkggen completion zsh)";'
    " words=(pkggen render tensorflow-) CURRENT=3; _pkggen_completion",
    "fish": "pkggen completion fish | source; complete -C 'pkggen render tensorflow-'",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(tmp_path, command):
    text = pkggen(tmp_path, command, "--help").stdout
    assert f"pkggen {command}" in text.partition("Example")[2]


@pytest.mark.parametrize("shell", ASKING)
def test_shells_complete_output_names(tmp_path, shell):
    need(shell)
    launcher = tmp_path / "pkggen"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m pkggen "$@"\n')
    launcher.chmod(0o755)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "PYTHONPATH": str(ROOT), "HOME": str(tmp_path)}
    done = subprocess.run([shell, "-c", ASKING[shell]], env=env, cwd=tmp_path, capture_output=True)
    offered = set(done.stdout.decode().split())
    assert {"tensorflow-rocm", "tensorflow-s390x"} <= offered, done.stderr
    assert "libtensorflow" not in offered


def test_the_manual_page_is_current_and_clean(tmp_path):
    need("man")
    page = ROOT / "docs/pkggen.1"
    assert pkggen(tmp_path, "man").stdout == page.read_text(), "run scripts/generate"
    done = subprocess.run(["man", "--warnings", "-l", page], capture_output=True, text=True)
    assert done.stderr == ""
    assert all(f"pkggen {command} " in done.stdout for command in COMMANDS)


def test_the_schema_is_current_and_agrees_with_pkggen(tmp_path):
    text = pkggen(tmp_path, "schema").stdout
    assert text == (ROOT / "docs/recipe.schema.json").read_text(), "run scripts/generate"
    validator = jsonschema.Draft202012Validator(json.loads(text))
    validator.check_schema(validator.schema)
    for path in (*ROOT.glob("variants/*/*.toml"), *ROOT.glob("examples/*/*.toml")):
        validator.validate(tomllib.loads(path.read_text()))
    for layer in ({"makedepend": []}, {"env": {"A": 1}}, {"patches": [{"file": "../a"}]}):
        assert not validator.is_valid({"layer": [layer]})


@pytest.mark.parametrize(
    ("terminal", "no_color", "coloured"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_colour_is_for_terminals_that_want_it(tmp_path, terminal, no_color, coloured):
    ours, theirs = pty.openpty() if terminal else os.pipe()
    start_pkggen(
        tmp_path, "render", "none", env={"NO_COLOR": no_color}, stderr=theirs
    ).communicate()
    text = os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"unknown output" in text
    assert (b"\x1b[" in text) == coloured


def test_the_list_of_commands_has_whole_sentences(tmp_path):
    listed = pkggen(tmp_path, "--help").stdout.partition("Commands:")[2]
    assert "render" in listed
    assert "..." not in listed
