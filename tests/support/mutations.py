"""Changing one word or statement of a PKGBUILD, and asking real bash whether that matters.

bash runs in a sandbox that has no network and no program but itself. Every program is a stub
that writes down how it was called.
"""

import posixpath
import re
import subprocess
from dataclasses import dataclass

from pkggen.bash.script import Script
from pkggen.bash.tokens import tokens
from pkggen.pkgbuild.diff import differences
from pkggen.pkgbuild.following import follow
from pkggen.pkgbuild.reading import read
from pkggen.pkgbuild.sources import files_in
from pkggen.pkgbuild.srcinfo import SrcInfo

WORDS = ["x", "-f", "''", "$(evil)", '"$(evil)"', "$X", "*", "..", "0", "1", "SKIP", ">f", "&", "!"]
STATEMENTS = [
    *("evil", "x=$(evil)", 'echo "$(evil)"', ": ${y:=$(evil)}", "cat <(evil)", "evil &"),
    *("[[ $(evil) ]]", "[[ -f x ]] || return 1", "true || evil", "cd x || evil", "false", "exit 0"),
    *("return", "return 1", "break", "continue", "shift", "cd ..", "cd x", "IFS=.", "set -f"),
    *("export A=1", "unset CFLAGS", "CFLAGS=x", "DLAGENTS=(x)", "PKGEXT=.x", "noextract=(x)"),
    *("depends+=(x)", "source+=(x)", "options=(x)", "mkdir x", "rm -rf x", "echo x >f", "popd"),
    "trap evil 0",
    *("cat <<E >f\n$(evil)\nE", "eval evil", "msg() { evil; }", "cd() { evil; }", "x[$(evil)]=1"),
]

_OF_MAKEPKG = (
    "pkg(name|ver|rel|desc)|epoch|url|arch|license|groups|backup|options|install|noextract"
    "|validpgpkeys|((make|check|opt)?depends|provides|conflicts|replaces|source|[a-z0-9]+sums)"
    "(_x86_64)?|DLAGENTS|PKGEXT"
)
_HARNESS = r"""
_OF_MAKEPKG=$1
shift
exec 9>&1 >/dev/null 2>/tmp/errors
_record() {
  local _name _input _env=''
  IFS= read -rd '' _input
  for _name in $(compgen -e); do _env+="$_name=${!_name}"$'\2'; done
  printf -v _input '%s\1' "$PWD" "$_env" "$_input" "$@"
  printf '%s\0' "$_input" >&9
}
command_not_found_handle() { IFS=$' \t\n'; _record "$@"; echo "${1##*/}-a ${1##*/}-b"; }
for _name in msg msg2 plain warning error; do eval "$_name() { :; }"; done
for _name in "$@"; do eval "function $_name { (command_not_found_handle $_name \"\$@\"); }"; done
cd() { case $1 in /*) PWD=$1 ;; -) PWD=$_last ;; *) _last=$PWD PWD=$PWD/$1 ;; esac; }
pushd() { _folders+=("$PWD"); cd "$1"; }
popd() { PWD=${_folders[-1]}; unset '_folders[-1]'; }
_declared() {
  local IFS=$'\n' _name
  for _name in $(compgen -v); do
    if [[ $_name =~ ^($_OF_MAKEPKG)$ ]]; then
      local -n _values=$_name
      for _value in "${_values[@]}"; do
        printf 'field\1%s\1%s\1%s\0' "$1" "$_name" "$_value" >&9
      done
      unset -n _values
    fi
  done
}
_enter() {
  declare -F "$1" || return 0
  PWD=/src
  "$1"
  printf 'ended\1%s\1%s\0' "$1" "$(($? != 0))" >&9
}
set --
export CFLAGS=-O2 CXXFLAGS=-O2 LDFLAGS=-s
srcdir=/src pkgdir=/pkg startdir=/start CARCH=x86_64 PATH=/nowhere PWD=/start
shopt -s extglob
source /PKGBUILD
_declared base
[[ ! -e /fields-only ]] || exit
(_enter prepare; _enter build; _enter check)
for _package in "${pkgname[@]}"; do
  (
    pkgbase=${pkgbase:-${pkgname[0]}} pkgname=("$_package")
    if declare -F "package_$_package"; then _enter "package_$_package"; else _enter package; fi
    _declared "$_package"
  )
done
wait
GLOBIGNORE=.:..
set +f
for _name in /tmp/work/* /src/* /pkg/*; do
  [[ ! -f $_name ]] || printf 'file\1%s\1%s\0' "$_name" "$(<"$_name")" >&9
done
"""
_SANDBOX = [
    *("bwrap", "--unshare-all", "--die-with-parent", "--clearenv"),
    *("--dev", "/dev", "--proc", "/proc"),
    *("--ro-bind", "/usr/lib", "/usr/lib", "--symlink", "usr/lib", "/lib"),
    *("--ro-bind-try", "/lib64", "/lib64", "--ro-bind", "/bin/bash", "/bash"),
    *("--dir", "/tmp/work", "--dir", "/src", "--dir", "/pkg", "--chdir", "/tmp/work"),
]
_UTILITIES = ("cp", "mv", "ln", "install", "rsync", "rm", "rmdir", "mkdir", "touch", "tee", "cat")
_UTILITIES += ("chmod", "patch", "sed", "ls", "which")
# How patch is told not to ask or talk, and how a tree is copied or cleared, count for nothing.
_IDLE_OPTIONS = {
    "patch": r"-[Nstfu]+|--(forward|batch|force|silent|quiet|verbose|no-backup-if-mismatch)",
    "cp": r"-[arRfpv]+",
    "mv": r"-[fv]+",
    "rm": r"-[rRfv]+",
    "mkdir": r"-[pv]+",
}


@dataclass(frozen=True)
class Mutant:
    text: str
    what: str


def mutant(text, chance):
    """With one word or one statement changed, added or removed."""
    code = [token for token in tokens(text) if token.kind != "comment"]
    words = [token for token in code if token.kind == "word"]
    line_ends = [token for token in code if token.text == "\n"]
    if chance.random() < 0.6 or not line_ends:
        token = chance.choice(words + [each for each in code if each.kind == "heredoc"])
        start, end, old = token.start, token.end, token.text
        other, at = chance.choice([*WORDS, chance.choice(words).text]), chance.randrange(len(old))
        new = chance.choice(
            [
                "",
                other,
                f"{old} {other}",
                f"{old}x",
                old.replace('"', ""),
                old[:at] + "x" + old[at:],
            ]
        )
    else:
        end = chance.choice(line_ends).start
        start = text.rfind("\n", 0, end) + 1
        old, other = text[start:end], chance.choice(STATEMENTS)
        new = chance.choice(["", other, f"{old}\n{other}", f"{old}\n{other}", f"{old}\n{old}"])
    line = text.count("\n", 0, start) + 1
    return Mutant(text[:start] + new + text[end:], f"line {line}: {old!r} -> {new!r}")


def reading(text, folder):
    return read(follow(Script("PKGBUILD", text), SrcInfo({}, {}), "x86_64"), files_in(folder))


def is_called_alike(old, new, folder):
    return not differences(old, reading(new, folder))


def behaviour(text, scratch):
    """All that bash declares and runs, less what the manual lists as no difference.

    It is None if bash does not come to an end.
    """
    try:
        records = _records(text, scratch)
    except subprocess.TimeoutExpired:
        return None
    fields = {tuple(record) for record in records if record[0] == "field" and record[3]}
    calls = [_as_compared(record) for record in records if record[0] != "field"]
    return _without_implied(fields), [call for call in calls if call]


def declared(text, scratch):
    """The fields that bash gives the base."""
    fields = {}
    for record in _records(text, scratch, "--dir", "/fields-only"):
        if record[0] == "field":
            fields.setdefault(record[2], []).append(record[3])
    return fields


def is_logged(field):
    return re.fullmatch(_OF_MAKEPKG, field) and field.islower()


def _records(text, scratch, *options):
    (scratch / "PKGBUILD").write_text(text)
    paths = set(re.findall(r"(?m)(?:^|[\s(])((?:\.{0,2}/|[\w-]+/)[\w./+-]+)(?=[\s)]|$)", text))
    sandbox = [*_SANDBOX, *options, "--ro-bind", scratch / "PKGBUILD", "/PKGBUILD"]
    argv = [*sandbox, "/bash", "-c", _HARNESS, "-", _OF_MAKEPKG, *paths]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    assert not done.stderr.startswith(b"bwrap"), done.stderr
    return [record.split("\1") for record in done.stdout.decode(errors="replace").split("\0")[:-1]]


def _without_implied(fields):
    """A build has the base's depends in any case, and no package has its own makedepends."""
    depends = {value for _, place, name, value in fields if (place, name) == ("base", "depends")}
    built = ("makedepends", "checkdepends")
    return {field for field in fields if not (field[2] in built and field[3] in depends)}


def _as_compared(record):
    if record[0] in ("ended", "file"):
        return record if record[-1] != "0" else None
    if len(record) < 5:  # Two commands that ran side by side have written into each other.
        return record
    folder, env, stdin, program, *arguments = record[:-1]
    if program == "rm" and re.search(r"\.bazelversion|/stage-", " ".join(arguments)):
        return None
    if program in _IDLE_OPTIONS:
        arguments = [word for word in arguments if not re.fullmatch(_IDLE_OPTIONS[program], word)]
    if program == "bazel":
        arguments = sorted(set(arguments))
    variables = sorted(v for v in env.split("\2") if not v.startswith(("PWD=", "OLDPWD=", "_=")))
    if program in _UTILITIES:
        variables = []
        if all(word.startswith(("-", "/")) for word in arguments if "/" in word or "." in word):
            folder = ""
    return [posixpath.normpath(folder or "/"), variables, stdin, program, arguments]
