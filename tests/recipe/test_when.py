import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.errors import PkggenError
from pkggen.recipe.when import parse_when
from pkggen.version import Version

WORDS = {"arch", "rocm", "python", "bazel=system"}


@pytest.mark.parametrize(
    ("text", "version", "expected"),
    [
        ("", "2.11.0", True),
        ("arch rocm", "2.11.0", True),
        ("arch cuda", "2.11.0", False),
        ("debian|arch !opt", "2.11.0", True),
        ("debian | arch", "2.11.0", True),
        ("!rocm", "2.11.0", False),
        ("!rocm|<2.20", "2.11.0", True),
        ("bazel=system", "2.11.0", True),
        ("bazel=pinned", "2.11.0", False),
        (">=2.11 <2.16", "2.9.1", False),
        (">= 2.11, < 2.16", "2.15.1", True),
        (">=2.11", "2.11.0-rc1", True),
        ("<2.11", "2.11.0-rc1", False),
        ("==2.11", "2.11.1", False),
        ("==2.11.*", "2.11.1", True),
        ("!=2.11.*", "2.11.1", False),
        ("~=2.11.0", "2.12.0", False),
    ],
)
def test_holds(text, version, expected):
    assert parse_when(text, "here").holds(WORDS, Version.parse(version).release) is expected


@pytest.mark.parametrize("text", ["=>2.11", ">=", ">=two", "arch|", "(rocm)", "arch && rocm", "!"])
def test_a_malformed_term_is_refused(text):
    with pytest.raises(PkggenError, match=r"here: .* is neither a word nor a comparison"):
        parse_when(text, "here")


PIECES = ["rocm", "!", "|", " ", ",", ">", "<", "=", "~", "2", ".", "*", "rc1", "\u0662", "\n", "+"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20))
def test_any_text_is_a_condition_or_an_error(text):
    try:
        when = parse_when(text, "here")
    except PkggenError:
        return
    assert when.holds(WORDS, Version.parse("2.11.0").release) in (True, False)
