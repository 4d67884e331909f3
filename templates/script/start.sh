_usage() {
  printf '%s\n' \
    "usage: ${0##*/} [OPTION]..." \
    "" \
    "  --output DIR     the results (default: $_default_output)" \
    "  --work DIR       trees, logs and the venv (default: $_default_work)" \
    "  --downloads DIR  sources, used again once verified (default: WORK/downloads)" \
    "  --python PATH    the Python to build for (default: \$PYTHON, or python3)" \
    "  --bazel PATH     use this Bazel for every recipe" \
    "  --jobs N         compilers at once (default: \$JOBS, or every processor)" \
    "  --verbose        show the logs as they are written" \
    "" \
    "PKGGEN_MIRROR='FROM=TO ...' downloads URLs that start with FROM from TO instead." \
    "PKGGEN_OFFLINE=1 downloads no source."
}

# Print the error $1, and under it the lines that follow.
_fail() {
  printf 'error: %s\n' "$1" >&2
  shift
  [[ $# -eq 0 ]] || printf '  %s\n' "$@" >&2
  exit "${_failure:-1}"
}

_on_macos() {
  [[ $_system == Darwin ]]
}

# Print the path $1 as seen from where the script was started. No shell expands --work=~/a.
_absolute() {
  case $1 in
    /*) printf '%s\n' "$1" ;;
    \~ | \~/*) printf '%s\n' "$HOME${1#?}" ;;
    .) printf '%s\n' "$_started_in" ;;
    *) printf '%s\n' "$_started_in/$1" ;;
  esac
}

_read_options() {
  local _failure=2
  while [[ $# -gt 0 ]]; do
    case $1 in
      -h | --help) _usage && exit ;;
      -v | --verbose) _verbose=1 ;;
      --*=*) set -- "" "${1%%=*}" "${1#*=}" "${@:2}" ;;
      --output | --work | --downloads | --python | --bazel | --jobs)
        [[ -n ${2:-} ]] || _fail "$1 needs a value" "see ${0##*/} --help"
        printf -v "_${1#--}" %s "$2"
        shift
        ;;
      *) _fail "unknown option $1" "see ${0##*/} --help" ;;
    esac
    shift
  done
  case $_jobs in
    0* | *[!0-9]*) _fail "--jobs is $_jobs" "give a whole number above 0" ;;
  esac
}

_start() {
  _output=$_default_output _work=$_default_work _downloads='' _bazel='' _verbose=''
  _python=${PYTHON:-python3} _jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
  _read_options "$@"

  # No active venv or git hook may reach into the build. And build systems read some of the
  # names that steps get, so those must not stay exported.
  unset CDPATH GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  unset PIP_PREFIX PIP_TARGET PIP_USER PYTHONHOME PYTHONPATH VIRTUAL_ENV
  unset DESTDIR FLAGS JOBS LIBDIR LICENSEDIR PREFIX PYTHON STAGE TREES VERSION

  _started_in=$PWD _system=$(uname -s) _parts=''
  _here=$(cd -- "$(dirname -- "$0")" && pwd)
  [[ $_python != */* ]] || _python=$(_absolute "$_python")
  [[ $_bazel != */* ]] || _bazel=$(_absolute "$_bazel")
}

# Bazel refuses a path with a space, and so do many build scripts.
_is_plain() {
  [[ $1 == /* && $1 != *[!A-Za-z0-9_./+-]* ]]
}

# Make the folder $1, and print its real path.
_make_folder() {
  local folder
  folder=$(_absolute "$1")
  mkdir -p "$folder" || _fail "cannot make the folder $folder"
  cd "$folder" && pwd -P
}

# Mark the folder $1 as this script's, since it deletes things in there.
_claim() {
  [[ ! -s $1/.build-id ]] || return 0
  [[ -z $(ls -A "$1") ]] ||
    _fail "$1 holds files that this script did not make" "give an empty folder with --work"
  echo "$(date +%s)-$$-$RANDOM" >"$1/.build-id"
}

# Set _scratch, where trees are built: the work folder, or a stand-in with a plain path.
_open_scratch() {
  local parent
  _scratch=$_work
  ! _is_plain "$_work" || return 0
  for parent in "${XDG_CACHE_HOME:-${HOME:-}/.cache}" "${TMPDIR:-}" /tmp; do
    if _is_plain "$parent" && mkdir -p "$parent" 2>/dev/null && [[ -w $parent ]]; then
      break
    fi
  done
  _scratch=$(cd "$parent" && pwd -P)/pkggen-script-$UID-$(printf %s "$_work" | _sha256 | cut -c1-12)
  [[ -e $_scratch ]] || mkdir -m 700 "$_scratch"
  [[ -O $_scratch && ! -L $_scratch ]] || _fail "$_scratch is not yours" "give another --work"
  _claim "$_scratch"
  echo "note: not every tool can build in $_work, so the trees are in $_scratch" >&2
}

_lock() {
  local owner
  if owner=$(readlink "$_work/.lock") && ! kill -0 "$owner" 2>/dev/null; then
    rm -f "$_work/.lock"
  fi
  ln -s $$ "$_work/.lock" 2>/dev/null ||
    _fail "process $owner is building in $_work" "wait for it, or give another --work"
  trap 'rm -f "$_work/.lock"' EXIT
  # With a trap bash waits for the recipe in hand, which would otherwise go on with no lock.
  trap 'exit 143' TERM
}

_open_folders() {
  _work=$(_make_folder "$_work")
  _claim "$_work"
  _lock
  _open_scratch
  _output=$(_make_folder "$_output")
  _downloads=$(_make_folder "${_downloads:-$_work/downloads}")
  [[ $_output != "$_work" ]] || _fail "--output and --work are both $_work" "keep them apart"
  mkdir -p "$_work/logs" "$_output/.done" "$_scratch/.tmp"
  _is_plain "${TMPDIR:-/tmp}" || export TMPDIR=$_scratch/.tmp
  # Under this name Bazel takes another root for its output.
  _is_plain "${HOME:-}" || export TEST_TMPDIR=$_scratch/.tmp

  # The helpers keep names of their own, since a recipe's env may change those that steps get.
  _venv=$_scratch/venv _prefix=$_output
  if ! _is_plain "$_output"; then
    _prefix=$_scratch/.output
    _link "$_output" "$_prefix"
  fi
  # shellcheck disable=SC2034 # for the steps
  TREES=$_scratch JOBS=$_jobs PYTHON=$_venv/bin/python
  # shellcheck disable=SC2034
  DESTDIR='' PREFIX=$_prefix LIBDIR=$_prefix/lib
}

# Run the command $2... in a subshell, into the log named $1.
_logged() {
  local _log=$_work/logs/$1.log _status
  echo "==> $1" >&2
  # Not `|| _status=$?`, which would turn -e off for all that the command runs.
  set +e
  if [[ -n $_verbose ]]; then
    (set -e; "${@:2}") </dev/null 2>&1 | tee "$_log" >&2
  else
    (set -e; "${@:2}") </dev/null >"$_log" 2>&1
  fi
  _status=$?
  set -e
  [[ $_status -ne 0 ]] || return 0
  [[ -n $_verbose ]] || tail -n 20 "$_log" >&2
  # Not as _fail would say it, so that the first "error:" is the cause.
  echo "==> ERROR: $1 failed; its log is $_log" >&2
  exit 1
}

# Repeat the lines of the log named $1 that match $2.
_show() {
  [[ -n $_verbose ]] || grep -E "$2" "$_work/logs/$1.log" >&2 || :
}
