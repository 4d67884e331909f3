"""The PKGBUILD reader, beside real bash and on text that is not bash at all."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.errors import PkggenError
from pkggen.maintain.shell.trace import SRCDIR, trace
from pkggen.maintain.shell.words import UNKNOWN
from pkggen.shell.tokens import tokens

FILES = ["a.patch", "b.patch", "c.diff"]
HEAD = """
pkgver=2.12.0_rc0 _on=1 _off=0
source=("x-$pkgver.tgz::https://example.org/x.tgz" # the tree
        a.patch 'b.patch::https://example.org/1.patch')
source+=(c.diff)
_with() { patch "$2" "$1"; [ "$3" = more ] || return 0; patch "$@"; }
"""


def calls(body):
    return trace(f"{HEAD}prepare() {{\n{body}\n}}", [], FILES).calls


@pytest.mark.parametrize(
    "body",
    [
        r"""patch 'a b' "c $pkgver" d\ e "" "it's" '$no' "\$no" a#b""",
        "patch ${pkgver/_/-} ${pkgver//./} ${pkgver%%.*} ${pkgver%.*} ${pkgver#*.} ${pkgver##*.}",
        'patch "${source[1]}" "${source[@]%%::*}" $source ${_unset:-x} "${_on:-x}"',
        'for s in "${source[@]}"; do s=${s%%::*}; [[ $s == *.patch ]] || continue; patch $s; done',
        'for s in "${source[@]}"\ndo\ncase $s in *.tgz) ;; *.diff|a.*) patch $s ;; esac\ndone',
        """for p in "$srcdir"/*.patch; do patch "$(basename "$p")"; done; patch '*' *.diff""",
        "for n in x-{1,2} 3 4; do if [ $n = 4 ]; then break; fi; patch $n; done",
        "if ((_off)); then patch a; elif [[ $_on -eq 1 ]]; then patch b; else patch c; fi",
        '[ "$_off" != 0 ] && patch a || patch b; ! test -z "$_on" && patch c',
        "(cd tree; patch a); patch b; cd tree/sub && patch c; cd ..; patch d",
        "pushd tree >/dev/null; pushd sub; patch a; popd; patch b; popd; patch c",
        "cat >note <<'END'\npatch a\n}\nEND\npatch b # patch c\n# patch d\npatch \\\n  e 2>&1",
        "cat <<-END >note\n\tpatch a\n\tEND\nx=$(echo ')' \"}\"); patch b",
        "_with a b; _with c d more",
        "function inner { local v=1; v+=2; patch $v; }; inner; words='a b'; patch $words",
    ],
)
def test_it_finds_the_commands_that_bash_runs(tmp_path, body):
    (tmp_path / "tree/sub").mkdir(parents=True)
    for name in FILES:
        (tmp_path / name).touch()
    log = 'patch() { printf "%s|" "${PWD#"$srcdir"}" "$@" >&3; echo >&3; }; exec 3>&1 >&2'
    script = f"srcdir=$PWD; {log}\n{HEAD}prepare() {{\n{body}\n}}\nprepare"
    real = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    found = [call for call in calls(body) if call.argv[0] == "patch"]
    lines = ["|".join([call.folder.removeprefix(SRCDIR), *call.argv[1:], ""]) for call in found]
    assert lines == real.stdout.splitlines() != []
    assert all(call.certain for call in found)


def test_what_only_running_would_tell_stays_unknown():
    *_, first, second = calls("if [ $(uname) = Linux ]; then patch a; fi; patch `date`")
    assert (first.certain, second.certain) == (False, True)
    assert second.argv == ("patch", UNKNOWN)
    assert trace("pkgrel=1; [ -f x ] && pkgrel=2", [], []).variables["pkgrel"] == [UNKNOWN]


def test_a_command_has_its_line_and_the_comment_above_it():
    [call] = trace("prepare() {\n  # One\n  # Two\n  patch <x # no\n}", [], []).calls
    assert (call.line, call.comment, call.stdin) == (4, "One\nTwo", "x")


@pytest.mark.parametrize(
    "text",
    [
        "prepare() { prepare; }",
        "( " * 5000,
        "prepare() { a=({1,2,3,4,5,6,7,8,9}); " + "for i in ${a[@]}; do " * 9 + ":" + "; done" * 9,
    ],
    ids=["recursion", "nesting", "loops"],
)
def test_endless_text_is_refused(text):
    with pytest.raises(PkggenError, match="nests or repeats too much"):
        trace(text, [], [])


def test_a_value_that_doubles_itself_stays_small():
    found = trace("a=x; b=(x)\n" + 'a=$a$a; b=("${b[@]}" "${b[@]}")\n' * 64, [], []).variables
    assert len(found["a"][0]) <= 1000
    assert len(found["b"]) <= 500


SYNTAX = """
if then elif else fi for in do done while case esac function ;; && || [[ ]] (( )) $( ${ $' << <<-
a= a+=( $a ${a[@]} ${a%% ${a:- ${1 $0 ${0} -eq export patch cd popd cat return continue prepare()
"""
PIECES = st.sampled_from([*"\n\n  ;&|(){}<>'\"`$\\#=*!,[]-/%0\0é", *SYNTAX.split()])


@settings(max_examples=200)
@given(st.lists(st.tuples(PIECES, st.sampled_from(["", " "])), max_size=40))
def test_any_text_is_read_or_refused(pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    # Tokens lose nothing but blanks and line continuations.
    kept = "".join(token.text for token in tokens(text))
    assert [c for c in kept if c not in " \\\n"] == [c for c in text if c not in " \\\n"]
    try:
        trace(f"{text}\nprepare() {{ {text}\n}}", ["name"], FILES)
    except PkggenError as error:
        assert "nests or repeats" in error.message  # noqa: PT017
