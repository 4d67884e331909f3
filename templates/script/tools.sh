# Whether the version $1 meets the term $2, like ">=3.4". Numbers compare as numbers.
_meets() {
  local operator=${2%%[0-9]*} have=$1. want order=0
  want=${2#"$operator"}.
  while [[ $order -eq 0 && -n $have$want ]]; do
    order=$((10#0${have%%.*} - 10#0${want%%.*}))
    have=${have#*.} want=${want#*.}
  done
  case $operator in
    '<') [[ $order -lt 0 ]] ;;
    '<=') [[ $order -le 0 ]] ;;
    '==') [[ $order -eq 0 ]] ;;
    '>=') [[ $order -ge 0 ]] ;;
    '>') [[ $order -gt 0 ]] ;;
  esac
}

# Print the first version that the program $1 reports, if it reports one.
_version_of() (
  local text pattern='[0-9]+(\.[0-9]+)+'
  # Away from any .bazelversion. An old Bazel has no --version.
  cd /
  text=$("$1" --version 2>/dev/null </dev/null) || text=$("$1" version 2>/dev/null </dev/null) || :
  if [[ $text =~ $pattern || $text =~ [0-9]+ ]]; then
    echo "${BASH_REMATCH[0]}"
  fi
)

# Fail unless the program $1 is there, at a version that meets each term that follows.
_require() {
  local name=$1 program=$1 version term need
  shift
  need="the build needs $name${*:+ $*}"
  case $name in
    python) program=$_python need="$need; --python names one" ;;
    bazel) program=${_bazel:-bazel} need="$need; --bazel names one" ;;
  esac
  type -P "$program" >/dev/null || _fail "$program is not installed" "$need"
  [[ $# -gt 0 ]] || return 0
  version=$(_version_of "$program")
  [[ -n $version ]] || _fail "$program does not say its version" "$need"
  for term; do
    _meets "$version" "$term" || _fail "$program is version $version" "$need"
  done
}

# Fail unless the checkout $2 of the recipe $1 is there, with each file that follows.
_expect() {
  local folder file
  folder=$(_absolute "$2")
  [[ -d $folder ]] || _fail "$1 needs the folder $folder, which is not there"
  for file in "${@:3}"; do
    [[ -e $folder/$file ]] || _fail "$folder is no checkout of $1: it has no $file"
  done
}

# Fail unless this Mac and its Python are of the machine $1. Build for the running macOS.
_require_mac() {
  local machine release
  for machine in "$(uname -m)" "$("$_python" -c 'import platform; print(platform.machine())')"; do
    [[ $machine == "$1" ]] ||
      _fail "this builds for $1, but the shell or $_python runs as $machine" \
        "use a shell and a Python that are made for $1"
  done
  release=$(SYSTEM_VERSION_COMPAT=0 sw_vers -productVersion).0
  # From macOS 11 on, pip knows only major versions.
  case $release in
    10.*) release=$(echo "$release" | cut -d. -f1-2) ;;
    *) release=${release%%.*}.0 ;;
  esac
  export MACOSX_DEPLOYMENT_TARGET=$release
}

_brew() {
  type -P brew >/dev/null || _fail "brew is not installed" "the build needs it to install $1"
  brew list --versions "$1" >/dev/null 2>&1 || brew install "$1" >&2 </dev/null ||
    _fail "brew could not install $1"
}
