"""Any text in a recipe comes back unchanged from make, bash and dpkg's parser, or is refused."""

import hashlib
import os
import re
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
import tomlkit
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from pkggen.errors import PkggenError
from pkggen.files import write_together
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.targets.output import render
from tests.support.debian import calls, run, stanzas, stub
from tests.support.tools import need

PIECES = [*"$'\"`\\#%;|&*?~!<>(){}[],.:=@- \t\n\r", "${X}", "$(id)", "${}", "$$", "à", "\n.\n", "a"]
TEXT = st.one_of(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=12),
)
# Every field must take this, so that no test passes by refusing everything.
HARD = "#${misc:Depends}$(id)`id`'\"%\\à$$\\"


def any_text(test):
    return settings(max_examples=20)(given(text=TEXT)(example(text=HARD)(test)))


@contextmanager
def rendered(text, layer, top=None, files=None, hard=HARD):
    """The output's folder, or None where the recipe is refused."""
    need("dpkg-source", "make")
    assume(not re.search(r"(?<!\$)\{[a-z]", text))  # a placeholder is meant to change
    base = {"description": "a thing", "source": {"file": "thing.tar.gz"}}
    recipe = {
        "name": "thing",
        "maintainers": ["A Name <name@example.org>"],
        "output": {"thing": {"target": "debian", "version": "1.0"}},
        "layer": [base, layer],
        **(top or {}),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in {"thing.tar.gz": "", **(files or {})}.items():
            (folder / file).write_text(content)
        (folder / "pkggen.toml").write_text(tomlkit.dumps(recipe))
        try:
            output = render(resolve(Workspace(folder), "thing"))
        except PkggenError:
            assert text != hard
            yield None
        else:
            write_together({folder / "out" / name: file for name, file in output.items()})
            yield folder / "out"


@cache
def architecture():
    """What dpkg-buildpackage exports. Without it, make asks for each variable by itself."""
    return dict(line.split("=") for line in run("dpkg-architecture").splitlines())


def stubs_first(folder):
    return {**os.environ, **architecture(), "PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}


@any_text
def test_description_and_homepage(text):
    url = f"https://example.org/{text}"
    with rendered(text, {"description": text, "homepage": url}) as folder:
        if folder:
            source, binary = stanzas(folder / "debian/control", substitute=True)
            assert binary["Description"].partition("\n")[0] == text
            assert source["Homepage"] == url


@any_text
@example(text="a\n.\n..\n\n\n  b: c\n#d")
@example(text="-- A Name <a@example.org>  Thu, 01 Jan 2026 00:00:00 +0000")
def test_paragraphs(text):
    keys = {"long_description": [text], "license_text": text, "copyright": [text], "news": text}
    with rendered(text, {"debian": keys}) as folder:
        if folder:
            text = text.removesuffix("\n")
            binary = stanzas(folder / "debian/control", substitute=True)[1]
            assert binary["Description"] == f"a thing\n{text}"
            files = stanzas(folder / "debian/copyright")[1]
            assert (files["License"], files["Copyright"]) == (f"unknown\n{text}", f"\n{text}")
            changes = run("dpkg-parsechangelog", "-SChanges", "-l", folder / "debian/thing.NEWS")
            lines = changes.removesuffix("\n").split("\n")[3:]
            assert "\n".join("" if line == "." else line[2:] for line in lines) == text


@any_text
@example(text="Zoë O'Neil #1 (`x`)")
def test_maintainers(text):
    people = [f"{text} <one@example.org>", f"{text} <two@example.org>"]
    with rendered(text, {}, {"maintainers": people}, hard="Zoë O'Neil #1 (`x`)") as folder:
        if folder:
            source = stanzas(folder / "debian/control", substitute=True)[0]
            assert [source["Maintainer"], source["Uploaders"]] == people
            assert run("dpkg-parsechangelog", "-SMaintainer", cwd=folder) == f"{people[0]}\n"


@any_text
@example(text=" (>= 1:2~a) [amd64] | b2:any")
def test_relations(text):
    with rendered(text, {"depends": [f"a1{text}"]}, hard=" (>= 1:2~a) [amd64] | b2:any") as folder:
        if folder:
            depends = stanzas(folder / "debian/control")[1]["Depends"].split(",")[0]
            program = "print deps_parse($ARGV[0])->output"
            assert run("perl", "-MDpkg::Deps", "-e", program, depends) == f"a1{text}"


@any_text
def test_debhelper_arguments_through_make(text):
    with rendered(text, {"debian": {"dh": {"dh_strip": [text]}}}) as folder:
        if folder:
            program = stub(folder / "bin", "dh_strip")
            run("debian/rules", "override_dh_strip", cwd=folder, env=stubs_first(folder))
            assert calls(program) == [[text]]


@any_text
def test_reasons_stay_comments(text):
    with rendered(text, {"debian": {"lintian": [{"tag": "a-tag", "why": text}]}}) as folder:
        if folder:
            lines = (folder / "debian/thing.lintian-overrides").read_text().splitlines()
            assert [line for line in lines if not line.startswith("#")] == ["thing: a-tag"]


@any_text
def test_env_and_edits_through_make_and_bash(text):
    layer = {
        "env": {"VALUE": text},
        "edits": [{"file": "file", "find": "old", "replace": text, "why": text}],
        "steps": {"build": ["keep.sh"]},
    }
    keep = 'cp file "$STAGE"; printf %s "$VALUE" >"$STAGE/value"'
    with rendered(text, layer, files={"keep.sh": keep}) as folder:
        if folder:
            (folder / "file").write_text("old")
            run("debian/rules", "override_dh_auto_build", cwd=folder, env=stubs_first(folder))
            for name in ("file", "value"):
                assert (folder / "debian/work/stage/default" / name).read_bytes() == text.encode()


@any_text
def test_bazel_and_pip_arguments(text):
    layer = {
        "bazel": {"flags": [text], "targets": ["//:a"]},
        "debian": {"bazel_tests": [text], "pip": [text]},
    }
    with rendered(text, layer) as folder:
        if folder:
            bazel = stub(folder / "bin", "bazel")
            venv = '[[ $2 == venv ]] && mkdir -p "$3/bin" && cp "$0" "$3/bin"; echo 3.11'
            python = stub(folder / "bin", "python", venv)
            env = {**stubs_first(folder), "PYTHON": str(python)}
            run("debian/steps", "build", cwd=folder, env=env)
            assert calls(bazel)[::2] == [["build", text, "//:a"], ["test", text, "--", text]]
            assert calls(folder / "debian/work/venv/bin/python")[-1][4:] == [text]


@any_text
@example(text=HARD.replace("\\", ""))
def test_file_names_through_lay_out(text):
    name = f"a{text}"
    assume("/" not in name and "\0" not in name)
    hard = HARD.replace("\\", "")
    layer = {"sources": [{"file": name, "name": "extra", "kind": "file"}]}
    with rendered(text, layer, files={name: "content"}, hard=hard) as folder:
        if folder:
            stub(folder / "bin", "tar")
            run("debian/lay-out", cwd=folder, env=stubs_first(folder))
            assert [path.name for path in folder.glob("thing-1.0/extras-*/*")] == [name]


@any_text
def test_url_reaches_curl(text):
    url = f"http://127.0.0.1:1/{text}"
    sums = {"sha256": hashlib.sha256(b"").hexdigest()}
    lock = tomlkit.dumps({"format": 1, "pin": {url: sums}})
    layer = {"sources": [{"url": url, "name": "extra", "kind": "file"}]}
    with rendered(text, layer, files={"pkggen.lock": lock}) as folder:
        if folder:
            stub(folder / "bin", "tar")
            curl = stub(folder / "bin", "curl", 'touch "${@: -3:1}"')
            run("debian/lay-out", cwd=folder, env=stubs_first(folder))
            assert calls(curl)[0][-1] == url


@any_text
def test_autopkgtest_expects_the_text(text):
    program = "import os, sys; sys.stdout.buffer.write(os.environb[b'SAY'])"
    layer = {"verify": {"programs": [{"file": "say.py", "prints": text}]}}
    with rendered(text, layer, files={"say.py": program}) as folder:
        if folder:
            env = {**os.environ, "AUTOPKGTEST_TMP": str(folder)}
            run("debian/tests/say-py", cwd=folder, env={**env, "SAY": text})
            with pytest.raises(AssertionError):
                run("debian/tests/say-py", cwd=folder, env={**env, "SAY": text[1:]})
