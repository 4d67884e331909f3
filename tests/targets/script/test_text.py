"""Any text in any field or setting comes back unchanged from real bash, or is refused."""

import os
import re
import subprocess

import pytest
import tomlkit
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pkggen.errors import PkggenError
from pkggen.recipe.resolve import resolve
from pkggen.recipe.workspace import Workspace
from pkggen.targets.output import render

PIECES = [*" \t\n\r'\"\\$`!#&*?;|<>()[]{}~=%-/é\x01\x7f\x85\u2028a", "$(x)", "{{", "{%", "${#a}"]
TEXT = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), min_size=1, max_size=8)
# {name} is a placeholder, and meant to change.
TEXT = TEXT.map("".join).filter(lambda text: not re.search(r"\{[a-z][a-z0-9_]*\}", text))
HARD = "a 'b' \"c\" $(d) `e` \\ & #! é"

# The rendered script's own functions run, down to these, which print their arguments.
HARNESS = r"""
eval "$(sed '/^main "$@"$/d' build.sh)"
show() { printf '%s\0' "$@"; }
for name in bazel patch _pip _import _expect _require _require_mac _brew _fetch _fetch_tag \
  _verify _copy _check_out _use_bazelisk _require_bazelisk _install_wheels _keep_wheel; do
  eval "$name() { show \"\$@\"; }"
done
_use_bazel() { _bazel_flags=(); }
_on_macos() { true; }
_started_in=/start _downloads=/downloads _scratch=/scratch _here=/here TREES=$PWD STAGE=/stage
show "$_default_work" "$_default_output"
set +u
_check_tools; _fetch_sources; _fill_venv; _import_test; _build_demo
show "${_bazel_flags[@]}" "$(cat edited; echo .)"
"""
STEP = 'show "$VALUE" "${FLAGS[@]}" "$SOURCE_MORE"\n'


def absolute(text):
    if text.split("/")[0] == "~":
        return "/home" + text[1:]
    return "/start" if text == "." else text if text.startswith("/") else f"/start/{text}"


# By field: the layer that holds the text, and the word that bash must then see.
FIELDS = {
    "env": lambda t: ({"env": {"VALUE": t}}, t),
    "bazel.version": lambda t: ({"bazel": {"version": t}, "script": {"bazel": "bazelisk"}}, t),
    "bazel.flags": lambda t: ({"bazel": {"flags": [t]}}, t),
    "bazel.configs": lambda t: ({"bazel": {"configs": [t]}}, f"--config={t}"),
    "bazel.targets": lambda t: ({"bazel": {"targets": [t]}}, t),
    "wheel.flags": lambda t: ({"wheel": {"script": "show", "flags": [t]}}, t),
    "edits": lambda t: ({"edits": [{"file": "edited", "find": "x", "replace": t}]}, f"<{t}>."),
    "patches.dir": lambda t: ({"patches": [{"file": "a.patch", "dir": t}]}, t),
    "source.checkout": lambda t: ({"source": {"checkout": t}}, absolute(t)),
    "source.git": lambda t: ({"source": {"git": f"file:///{t}", "tag": "v1"}}, f"file:///{t}"),
    "source.tag": lambda t: ({"source": {"git": "file:///r", "tag": t}}, t),
    "sources": lambda t: ({"sources": [{"name": "more", "checkout": t}]}, absolute(t)),
    "script.work": lambda t: ({"script": {"work": t}}, t),
    "script.output": lambda t: ({"script": {"output": t}}, t),
    "script.flags": lambda t: ({"script": {"flags": [t]}}, t),
    "script.expects": lambda t: ({"script": {"expects": [t]}}, t),
    "script.asserts": lambda t: ({"script": {"asserts": [t]}}, t),
    "script.imports": lambda t: ({"script": {"imports": [t]}}, t),
    "script.brew": lambda t: ({"script": {"brew": [t]}}, t),
    "script.tools": lambda t: ({"script": {"tools": {t: ""}}}, t),
    "script.requirements": lambda t: ({"script": {"requirements": [f"a{t}"]}}, f"a{t}"),
    "script.macos_configs": lambda t: ({"script": {"macos_configs": [t]}}, f"--config={t}"),
    "script.wheel": lambda t: ({"script": {"wheel": t}}, f"/stage/wheel/{t}"),
}
# These become comments, and must do nothing.
REMARKS = {
    "description": lambda t: {"description": t},
    "why": lambda t: {"edits": [{"file": "edited", "find": "x", "replace": "x", "why": t}]},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    (folder / "step.sh").write_text(STEP)
    (folder / "a.patch").write_text("")
    (folder / "demo").mkdir()
    (folder / "demo/show").write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\n")
    (folder / "demo/show").chmod(0o755)
    return folder


def words_from_bash(folder, layer, top=None, chosen=None):
    """None if pkggen refuses."""
    base = {"source": {"checkout": "."}, "steps": {"build": ["step.sh"]}}
    recipe = {
        "name": "demo",
        "output": {"demo": {"target": "script", "version": "1"}},
        "setting": {"value": {"type": "string", "default": "", "help": "Any"}},
        "layer": [base | {"bazel": {"targets": ["//:all"]}}, layer],
    }
    (folder / "pkggen.toml").write_text(tomlkit.dumps(recipe | (top or {})))
    try:
        files = render(resolve(Workspace(folder), "demo", settings=chosen))
    except PkggenError:
        return None
    (folder / "build.sh").write_bytes(files["build.sh"].content)
    (folder / "demo/edited").write_text("<x>")
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "HOME": "/home"}
    done = subprocess.run(["bash", "-c", HARNESS], cwd=folder, env=env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().split("\0")


@pytest.mark.parametrize("field", FIELDS)
@settings(max_examples=12)
@example(text=HARD)
@example(text="plain")
@example(text="~/a")
@given(text=TEXT)
def test_a_field(folder, field, text):
    layer, expected = FIELDS[field](text)
    words = words_from_bash(folder, layer)
    assert words is not None or text != "plain"
    assert words is None or expected in words


@settings(max_examples=40)
@example(text=HARD)
@example(text="{version}")
@given(text=TEXT)
def test_a_setting(folder, text):
    layer = {"env": {"VALUE": "1{value}"}, "script": {"flags": ["2{value}"], "output": "3{value}"}}
    words = words_from_bash(folder, layer, chosen={"value": text})
    assert words is not None or not text.isprintable()
    assert words is None or {f"1{text}", f"2{text}", f"3{text}"} <= set(words)


@pytest.mark.parametrize("field", [*REMARKS, "maintainers"])
@settings(max_examples=12)
@example(text="a\nshow b\\")
@given(text=TEXT)
def test_a_remark(folder, field, text):
    def words(text):
        if field == "maintainers":
            return words_from_bash(folder, {}, {"maintainers": [text]})
        return words_from_bash(folder, REMARKS[field](text))

    assert words(text) in (None, ["build-demo", "wheels", *words("plain")[2:]])


@pytest.mark.parametrize("name", ["UID", "RANDOM", "SHELLOPTS", "_output", "STAGE"])
def test_a_variable_that_bash_or_the_script_owns_is_refused(folder, name):
    assert words_from_bash(folder, {"env": {name: "1"}}) is None
