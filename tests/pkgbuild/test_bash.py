"""The PKGBUILD reader, beside real bash and on text that is not bash at all."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pkggen.bash.script import Script
from pkggen.bash.tokens import tokens
from pkggen.bash.values import SRCDIR, is_known, shown, spelled
from pkggen.errors import PkggenError
from pkggen.pkgbuild.diff import differences
from pkggen.pkgbuild.following import follow
from pkggen.pkgbuild.reading import read
from pkggen.pkgbuild.srcinfo import SrcInfo

FILES = ["a.patch", "b.patch", "c.diff"]
HEAD = """
pkgver=2.12.0_rc0 _on=1 _off=0
source=("x-$pkgver.tgz::https://example.org/x.tgz" # the tree
        a.patch 'b.patch::https://example.org/1.patch')
source+=(c.diff)
_with() { patch "$2" "$1"; [ "$3" = more ] || return 0; patch "$@"; }
"""


def script(text):
    return follow(Script("PKGBUILD", text), SrcInfo({}, {}), "x86_64")


def calls(body):
    return [
        call for call in script(f"{HEAD}prepare() {{\n{body}\n}}").calls if call.argv[0] == "patch"
    ]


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
        r"""patch "s/(a) b/\1/" "\\ \$ \"" $'a\tb\x41' '{a,b}' "{c,d}" {e,f{g,h}}-{01..03} {}""",
        'a=(x "y z" ""); patch "${a[@]}" ${a[@]} "${a[*]}" "p${a[@]}q" ${#a[@]} "${none[@]}"',
        "v=Ab.cd.ef; patch ${v^^} ${v,} ${v:3} ${v:0:2} ${v: -2}",
        "v=Ab.cd.ef; patch ${v/#A/x} ${v//[.b]/_} ${v/.*/} ${#v}",
        'patch "${_unset:+x}" ${_on:+y} ${_unset-z} "${_new:=w}" $_new',
        'patch $((_on + 2)) "${pkgver%"_"*}"; set -- 5; patch $1',
        'f() { local v=in; patch $v "$#"; shift; patch "$@"; }; v=out; f a b; patch $v',
        'f() ( cd tree; v=in; patch a ); v=out; f; patch $v; unset v; patch "$v"',
        "[[ $pkgver == @(1|2).* && ! -z $_on ]] && patch a",
        "[[ a == '*' || $_off -gt 0 ]] || patch b; [ $CARCH != i686 ] && patch c",
        '((_on && !_off)) && patch a; [ "$pkgver" = "2*" ] || patch b',
        "{ cd tree; patch a; } >/dev/null; time patch b; ! false && patch c; cd - >&2; patch d",
        'name() { echo "x-$1"; }; patch "$(name a)" $(dirname b/c/d) "$(basename e.patch .patch)"',
        "for a in 1 2; do for b in 3 4; do [ $b = 4 ] && break; patch $a$b; done; done",
    ],
)
def test_it_finds_the_commands_that_bash_runs(tmp_path, body):
    (tmp_path / "tree/sub").mkdir(parents=True)
    for name in FILES:
        (tmp_path / name).touch()
    log = 'patch() { printf "%s|" "${PWD#"$srcdir"}" "$@" >&3; echo >&3; }; exec 3>&1 >&2'
    text = f"srcdir=$PWD CARCH=x86_64; {log}\n{HEAD}prepare() {{\n{body}\n}}\nprepare"
    real = subprocess.run(["bash", "-c", text], cwd=tmp_path, capture_output=True, text=True)
    found = calls(body)
    lines = ["|".join([call.folder.removeprefix(SRCDIR), *call.argv[1:], ""]) for call in found]
    assert lines == real.stdout.splitlines() != []
    assert not any(call.conditions for call in found)


@pytest.mark.parametrize(
    "body",
    [
        'v=$(uname | tr A-Z a-z); patch "x${v}y z" "$HOME/${OTHER:-a b}"',
        'f() { uname "$@"; }; o=-m; patch "$(f $o)" `f -s`',
        'if [ "$(uname)" = Linux ]; then v=a; else v="b c"; fi; patch "$v"',
        'v=a; [ -d /nowhere ] && v=b; case $(uname) in Linux) v+=c ;; *) v+=d ;; esac; patch "$v"',
        'f() { [ -d "$1" ] || return; echo "$pkgver"; }; patch "$(f /)" "$(f /nowhere)"',
        'f() { v=a; [ -d / ] && return; v=b; }; f; patch "$v"',
        r'v=$(uname); patch "${v:-x}" "$(echo "$v" | sed "s/x/\$/")"',
    ],
)
def test_a_computed_value_keeps_bash_that_gives_it_anywhere(body):
    def printed(text):
        argv = ["bash", "-c", f'patch() {{ printf "%s|" "$@"; }}\n{text}']
        return subprocess.run(argv, capture_output=True, text=True, check=True).stdout

    [call] = calls(body)
    assert not is_known(*call.argv)
    assert printed(" ".join(map(spelled, call.argv))) == printed(HEAD + body)


def test_a_branch_that_is_not_decided_gives_its_commands_a_condition():
    body = "if [ $(uname) = A ]; then patch a; fi; patch b; [ -f x ] && return; patch c"
    assert [call.conditions for call in calls(body)] == [
        ("[[ $(uname) = A ]]",),
        (),
        ("! [[ -f x ]]",),
    ]
    assert not is_known(script("pkgrel=1; [ -f x ] && pkgrel=2").written.one("pkgrel"))


def test_a_command_keeps_all_the_text_that_must_move_with_it():
    loop = "ls | while read -r p; do\n  patch $p\ndone"
    heredoc = "patch -p1 <<'END'\n--- a\nEND"
    found = calls(f"{loop}\n[ $_on = 1 ] && patch  a # why\ncd x && patch b\n{heredoc}")
    assert [call.block.statement.text for call in found] == [loop, "patch  a", "patch b", heredoc]


def test_a_command_has_its_line_and_the_comment_above_it():
    [call] = script("prepare() {\n  # One\n  # Two\n  patch <x # no\n}").calls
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
        script(text)


def test_a_text_over_the_limit_is_refused():
    with pytest.raises(PkggenError, match="over the limit of 500,000 characters"):
        script("#\n" * 250_001)


def test_a_value_that_doubles_itself_stays_small():
    doubling = 'url=$url$url; groups=("${groups[@]}" "${groups[@]}")\n' * 64
    found = script(f"url=x; groups=(x)\n{doubling}").written
    assert len(shown(found.one("url"))) <= 4000
    assert len(found.all("groups")) <= 1000
    assert not is_known(*found.all("groups"))


SYNTAX = """
if then elif else fi for in do done while case esac function ;; && || [[ ]] (( )) $( ${ $' << <<-
a= a+=( $a ${a[@]} ${a%% ${a:- ${1 $0 ${0} -eq export patch cd popd cat return continue prepare()
sed -i cp -r bazel build $srcdir pkgname= source= local git apply -p1 tar -xf {a,b} @( ${a/ $((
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
        functions = "".join(f"\n{name}() {{ {text}\n}}" for name in ("prepare", "build", "package"))
        reading = read(script(f"pkgname=a{functions}\n{text}"), lambda _name: None)
        assert differences(reading, reading) == []
    except PkggenError as error:
        assert "nests or repeats" in error.message  # noqa: PT017
