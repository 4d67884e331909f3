"""Real bash gives back what was quoted."""

import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pkggen.bash import writing
from tests.support.texts import texts


def run(script):
    return subprocess.run(["bash", "-euc", script], capture_output=True, check=True).stdout.decode()


@settings(max_examples=60)
@given(st.lists(texts(), min_size=1, max_size=8))
@example(["2.11.0_x", "v2.11.0[0]", "12.11.0", "2.11.0.1", "~", "a=~", "\\2.11.0", "\x0112"])
def test_words_come_back_unchanged(items):
    words = [writing.quote(item) for item in items]
    words += [writing.expand(item, {"v": "2.11.0"}) for item in items]
    words += [writing.under("v", writing.quote(item)) for item in items]
    lines = [*writing.comment(items[0]), "v=2.11.0", *writing.array("all=", words)]
    script = writing.function("show", [*lines, "printf '%s\\0' \"${all[@]}\""])
    expected = [*items, *items, *(f"2.11.0/{item}" for item in items)]
    assert run(f"{script}\nshow").split("\0")[:-1] == expected


@pytest.mark.parametrize(
    "script",
    [
        "cat <<END\n  two\nEND\n",
        "cat <<-'END'\n\t$x\n\tEND",
        'echo "one\ntwo"',
        "echo 'it''s\n# no comment\n'",
        "echo a\\\nb",
        "#!/bin/sh\n# About it.\n\nif true; then\n  echo yes # it's so\nfi\n",
        "# Nothing but a comment.",
        "",
    ],
)
@pytest.mark.parametrize("subshell", [False, True])
def test_a_script_does_the_same_as_a_function(script, subshell):
    assert run(f"{writing.script_function('step', script, subshell=subshell)}\nstep") == run(script)
