"""One script for several builds must do, for each, just what its own would."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.bash.branching import branched


@settings(max_examples=60)
@given(st.lists(st.text("abcde", max_size=8), min_size=1, max_size=4))
def test_each_build_runs_its_own_lines_in_its_own_order(texts):
    lines = branched(
        dict(enumerate(texts)),
        lambda some: f"[[ $1 == [{''.join(map(str, some))}] ]]",
        lambda stretch: [f"printf {letter}" for letter in stretch],
    )
    calls = [f"one {number}; echo" for number in range(len(texts))]
    script = "\n".join(["one() {", ":", *lines, "}", *calls])
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == texts
