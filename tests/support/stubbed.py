"""Running a PKGBUILD's prepare() and build() under real bash, with every program stubbed."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Each record is a file, since a pipeline writes several at once.
_HARNESS = r"""
record() {
  local name
  { printf '%s\0' "$PWD" "$@" '--env--'
    for name in $(compgen -e); do printf '%s\0' "$name=${!name}"; done
  } >"$log/$EPOCHREALTIME-$BASHPID"
}
command_not_found_handle() {
  record "$@"
  [[ ! -f $answers/${1##*/} ]] || printf '%s\n' "$(<"$answers/${1##*/}")"
}
cd() { case $1 in /*) PWD=$1 ;; *) PWD=$PWD/$1 ;; esac; }
pushd() { _folders+=("$PWD"); [[ $1 == . ]] || cd "$1"; }
popd() { PWD=${_folders[-1]}; unset '_folders[-1]'; }
log=$1/log answers=$1/answers srcdir=/src PATH=/nowhere
for program in ./configure /usr/bin/python /opt/cuda/bin/nvcc \
  {./,}bazel-bin/tensorflow/tools/pip_package/build_pip_package; do
  eval "function $program { command_not_found_handle $program \"\$@\"; }"
done
source "$1/PKGBUILD"
_edit() { record edit "$@"; }
_edit_pattern() { record edit "$@"; }
cd /src && prepare
cd /src && build
cd /src && ! declare -F check >/dev/null || check
"""


@dataclass(frozen=True)
class Call:
    folder: str
    argv: list
    env: dict


def calls(folder, pkgbuild, env=None, answers=None):
    """Every command that ran. `answers` gives what a program prints, by its name."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    (folder / "answers").mkdir()
    for program, text in (answers or {}).items():
        (folder / "answers" / program).write_text(text)
    (folder / "PKGBUILD").write_text(pkgbuild)
    (folder / "log").mkdir()
    argv = ["/bin/bash", "-c", _HARNESS, "-", folder]
    subprocess.run(argv, env=env or {}, stdin=subprocess.DEVNULL, capture_output=True, cwd=folder)
    found = []
    for record in sorted((folder / "log").iterdir()):
        command, _, variables = record.read_text()[:-1].partition("\0--env--\0")
        place, *words = command.split("\0")
        found.append(Call(place, words, dict(v.split("=", 1) for v in variables.split("\0"))))
    return found


def bazel_builds(found):
    return [call for call in found if call.argv[:2] == ["bazel", "build"]]
