#!/usr/bin/env bash
# apple-silicon builds:
#   tensorflow 2.7.0
#   tensorflow-io 0.22.0
#   tensorflow-addons 0.15.0
#   tensorflow-text 2.7.3
#
# Its settings, which `pkggen render --set KEY=VALUE` changes:
#   gcs_plugin=true
#
# Written by pkggen, which it does not need. Run it with --help for its options.

set -euo pipefail

_default_work=build-apple-silicon
_default_output=wheels

main() {
  _start "$@"
  _check_tools
  _open_folders
  _logged sources _fetch_sources
  _show sources '^warning: the tag '
  _make_venv

  # What can be tried before hours go into a compile, the last recipe first.
  _preflight tensorflow-text 4485c0a8f1b5
  _preflight tensorflow-addons ae1daf64a40a
  _preflight tensorflow-io 4be707a37bac

  # Each recipe, a checksum of how it is built, and the recipes that it needs.
  _once tensorflow 869227a604f3
  _once tensorflow-io 4be707a37bac tensorflow
  _once tensorflow-addons ae1daf64a40a tensorflow tensorflow-io
  _once tensorflow-text 4485c0a8f1b5 tensorflow tensorflow-io

  _logged import-test _import_test
  _show import-test '^(imported|confirmed) '
  _list_wheels
}

_check_tools() {
  _require git
  _require curl
  _require unzip
  _require c++
  _require python '>=3.7' '<3.10'
  _require rsync
  if _on_macos; then
    _require_mac arm64
  fi
  _require_bazelisk
  _require_jdk 11
}

_fetch_sources() {
  _fetch tensorflow-2.7.0.tar.gz \
    https://github.com/tensorflow/tensorflow/archive/v2.7.0.tar.gz \
    bb124905c7fdacd81e7c842b287c169bbf377d29c74c9dacc04f96c9793747bb
  _fetch_tag tensorflow-io-0.22.0 \
    https://github.com/tensorflow/io.git \
    v0.22.0 \
    90be860451a705e2fbe8cfdec3c30030112b5c69
  _fetch_tag tensorflow-addons-0.15.0 \
    https://github.com/tensorflow/addons.git \
    v0.15.0 \
    8cec33fcaaf1cf90aec7bdd55a0fcdbb251ce5c2
  _fetch_tag tensorflow-text-2.7.3 \
    https://github.com/tensorflow/text.git \
    v2.7.3 \
    d784c21e6053d4fb132a4ae47513ddcbcecceaaf
  _fetch bazel-1c4b68b6.zip \
    https://github.com/bazelbuild/bazel/releases/download/3.7.2/bazel-3.7.2-dist.zip \
    de255bb42163a915312df9f4b86e5b874b46d9e8d4b72604b5123c3a845ed9b1
}

_fill_venv() {
  _pip install \
    pip \
    setuptools \
    wheel \
    numpy \
    packaging \
    'numpy<1.24' \
    'protobuf<3.21' \
    'typeguard<3' \
    'wheel>=0.40' \
    "$@"
  _pip install --no-deps keras_preprocessing
}

_import_test() {
  _install_wheels
  export TF_USE_MODULAR_FILESYSTEM=1
  _import \
    tensorflow \
    tensorflow_io_gcs_filesystem \
    tensorflow_addons \
    tensorflow_text
}

# tensorflow 2.7.0: Library for scalable machine learning with data flow graphs
_build_tensorflow() {
  _use_bazelisk 4.2.2
  if _on_macos; then
    _bazel_flags+=(--config=macos_arm64)
  fi

  _unpack "$_downloads/tensorflow-2.7.0.tar.gz" 1 "$TREES/tensorflow"
  cd "$TREES/tensorflow"
  export USE_DEFAULT_PYTHON_LIB_PATH=1
  export TF_NEED_ROCM=0
  export TF_NEED_CUDA=0
  export TF_SET_ANDROID_WORKSPACE=0
  export TF_IGNORE_MAX_BAZEL_VERSION=1
  export TF_DOWNLOAD_CLANG=0
  export PYTHON_BIN_PATH=''
  rm -f .bazelversion
  _configure
  bazel build \
    --compilation_mode=opt \
    --verbose_failures \
    //tensorflow/tools/pip_package:build_pip_package
  bazel shutdown
  ./bazel-bin/tensorflow/tools/pip_package/build_pip_package "$STAGE/wheel"

  _retag "$STAGE"/wheel/tensorflow-2.7.0-*.whl
  _keep_wheel "$STAGE"/wheel/tensorflow-2.7.0-*.whl
}

# tensorflow-io 0.22.0: Google Cloud Storage file system for TensorFlow
_build_tensorflow_io() {
  _use_bazelisk 4.2.2

  _check_out "$_downloads/tensorflow-io-0.22.0" refs/tags/v0.22.0 "$TREES/tensorflow-io"
  cd "$TREES/tensorflow-io"
  # Only its linters need these, and the pip that fetches them fails from Python 3.10
  _edit WORKSPACE \
    $'load("@rules_python//python:pip.bzl", "pip_import")\n\npip_import(\n    name = "lint_dependencies",\n    requirements = "//tools/lint:requirements.txt",\n)\n\nload("@lint_dependencies//:requirements.bzl", "pip_install")\n\npip_install()\n' \
    ''
  ! _is_preflight || return 0
  _gcs_filesystem_wheel
  _install_bare_io
  rm -f .bazelversion
  _install_wheels
  _configure_io
  bazel build \
    --compilation_mode=opt \
    --verbose_failures \
    //tensorflow_io_gcs_filesystem/...
  bazel shutdown
  _gcs_plugin_wheel

  _retag "$STAGE"/wheel/tensorflow_io_gcs_filesystem-*.whl
  _keep_wheel "$STAGE"/wheel/tensorflow_io_gcs_filesystem-*.whl
}

# tensorflow-addons 0.15.0: Extra operations, layers and optimizers for TensorFlow
_build_tensorflow_addons() {
  _use_bazelisk 4.2.2

  _check_out "$_downloads/tensorflow-addons-0.15.0" refs/tags/v0.15.0 "$TREES/tensorflow-addons"
  cd "$TREES/tensorflow-addons"
  # It asks for AVX on an Arm Mac too, which clang refuses
  _edit configure.py 'write("build --copt=-mavx")' pass
  export TF_NEED_CUDA=0
  ! _is_preflight || return 0
  rm -f .bazelversion
  _install_wheels
  _configure_addons
  bazel build --verbose_failures //:build_pip_pkg
  bazel shutdown
  ./bazel-bin/build_pip_pkg "$STAGE/wheel"

  _retag "$STAGE"/wheel/tensorflow_addons-*.whl
  _keep_wheel "$STAGE"/wheel/tensorflow_addons-*.whl
}

# tensorflow-text 2.7.3: Text processing operations for TensorFlow
_build_tensorflow_text() {
  _bootstrap_bazel 3.7.2 11 "$_downloads/bazel-1c4b68b6.zip" 0

  _check_out "$_downloads/tensorflow-text-2.7.3" refs/tags/v2.7.3 "$TREES/tensorflow-text"
  cd "$TREES/tensorflow-text"
  if _is_preflight; then
    _name_dylibs
    return 0
  fi
  _name_dylibs
  rm -f .bazelversion
  _install_wheels
  _configure_text
  bazel build \
    --enable_runfiles \
    --verbose_failures \
    //oss_scripts/pip_package:build_pip_package
  bazel shutdown
  ./bazel-bin/oss_scripts/pip_package/build_pip_package "$STAGE/wheel"

  _retag "$STAGE"/wheel/tensorflow_text-*.whl
  _keep_wheel "$STAGE"/wheel/tensorflow_text-*.whl
}

# ---- The recipes' steps ----

# Print this platform's file name for the library $1, at the version $2 if given.
_library_file() {
  case $(uname -s) in
    Darwin) echo "$1${2:+.$2}.dylib" ;;
    *) echo "$1.so${2:+.$2}" ;;
  esac
}

# Print the .bazelrc lines with which an add-on compiles against the installed TensorFlow.
_tensorflow_bazelrc() {
  library=''
  # One to a line, since a path may hold spaces.
  code='import tensorflow as tf; s = tf.sysconfig'
  code+='; print(s.get_include(), s.get_lib(), s.CXX11_ABI_FLAG, *s.get_link_flags(), sep="\n")'
  facts=$("$PYTHON" -I -c "$code") || return
  {
    IFS= read -r include
    IFS= read -r folder
    IFS= read -r abi
    while IFS= read -r flag; do
      case $flag in
        -l:*) library=${flag#-l:} ;;
        -l*) library=$(_library_file "lib${flag#-l}") ;;
      esac
    done
  } <<<"$facts"
  if [[ ! -f $folder/$library ]]; then
    echo "error: TensorFlow's link flags name ${library:-no library}, which is not in $folder" >&2
    return 1
  fi
  printf 'build --action_env %s="%s"\n' \
    TF_HEADER_DIR "$include" \
    TF_SHARED_LIBRARY_DIR "$folder" \
    TF_SHARED_LIBRARY_NAME "$library" \
    TF_CXX11_ABI_FLAG "$abi"
  echo "build --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=$abi"
}

# The environment answers configure's questions; with no input, it cannot wait on another.
_configure() {
  export PYTHON_BIN_PATH=${PYTHON_BIN_PATH:-$PYTHON}
  ./configure </dev/null
}

# Replace the text $2 in the file $1 with $3. Unlike sed, fail if it is not there.
_edit() {
  local LC_ALL=C part found='' separator='' parts=()
  # A variable cannot hold a NUL, so the file is read in the parts between its NULs.
  while IFS= read -rd '' part; do parts+=("$part"); done <"$1"
  parts+=("$part")
  for part in "${parts[@]}"; do [[ $part != *"$2"* ]] || found=1; done
  if [[ -z $found ]]; then
    printf '%s does not contain: %s\n' "$1" "$2" >&2
    return 1
  fi
  for part in "${parts[@]}"; do
    part=${part//"$2"/"$3"}
    printf '%b%s' "$separator" "$part"
    separator='\0'
  done >"$1"
}

# Of the two projects that setup.py can make, this is the one that TensorFlow requires.
_gcs_filesystem_wheel() (
  "$PYTHON" setup.py --quiet bdist_wheel --project tensorflow_io_gcs_filesystem \
    --dist-dir "$STAGE/wheel"
)

# Install the wheel that lacks the plug-in, so that pip can install TensorFlow.
_install_bare_io() (
  _retag "$STAGE"/wheel/*.whl
  "$PYTHON" -m pip install --no-deps "$STAGE"/wheel/*.whl
  rm -r "$STAGE/wheel"
)

# Some releases make every Mac compile for Intel: leave those lines out.
_configure_io() {
  "$PYTHON" tools/build/configure.py
  grep -v -e --target=x86_64-apple .bazelrc >.bazelrc.new
  _tensorflow_bazelrc >>.bazelrc.new
  mv .bazelrc.new .bazelrc
}

# Without --data, setup.py silently leaves the plug-in out.
_gcs_plugin_wheel() (
  "$PYTHON" setup.py --quiet --data bazel-bin bdist_wheel \
    --project tensorflow_io_gcs_filesystem --dist-dir "$STAGE/wheel"
)

# configure.py guesses some of this from the platform and the release. The last line wins.
_configure_addons() {
  "$PYTHON" configure.py
  _tensorflow_bazelrc >>.bazelrc
}

# On a Mac the libraries of operations end in .dylib, but the tree says .so everywhere.
_name_dylibs() (
  [[ $(uname -s) == Darwin ]] || return 0
  rules=tensorflow_text/tftext.bzl
  load="\(load_op_library.*\)\.so'"
  if ! grep -q '"\.so"' "$rules" || ! grep -rq "$load" tensorflow_text/python; then
    echo "error: $rules or tensorflow_text/python no longer names .so files" >&2
    return 1
  fi
  sed -i.orig 's/"\.so"/".dylib"/' "$rules"
  find tensorflow_text/python -name '*.py' -exec sed -i.orig "s/$load/\1.dylib'/" {} +
  find tensorflow_text -name '*.orig' -delete
)

# configure.sh cuts TensorFlow's paths at a space, and guesses its library. The last line wins.
_configure_text() {
  bash oss_scripts/configure.sh
  _tensorflow_bazelrc >>.bazelrc
}

# ---- The helpers. They keep to bash 3.2 and BSD tools, as on a Mac. ----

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

# Print the sha256 of the input.
_sha256() {
  if type -P sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1
}

# Print where to ask for the URL $1. The longest FROM in PKGGEN_MIRROR wins.
_locate() (
  local pair from longest='' url=$1
  case ${PKGGEN_OFFLINE:-0} in
    0 | [Ff] | [Nn] | [Nn][Oo] | [Oo][Ff][Ff] | [Ff][Aa][Ll][Ss][Ee]) ;;
    *) _fail "offline, and $_downloads has no good copy of $1" "unset PKGGEN_OFFLINE" ;;
  esac
  set -f
  for pair in ${PKGGEN_MIRROR:-}; do
    [[ $pair == ?*=?* ]] || _fail "PKGGEN_MIRROR holds $pair" "write it as FROM=TO, two prefixes"
    from=${pair%%=*}
    if [[ $1 == "$from"* && ${#from} -gt ${#longest} ]]; then
      longest=$from url=${pair#*=}${1#"$from"}
    fi
  done
  printf '%s\n' "$url"
)

# Fail unless the file $1 has the sha256 $2.
_verify() {
  local sum
  [[ -f $1 ]] || _fail "$1 is missing"
  sum=$(_sha256 <"$1")
  [[ $sum == "$2" ]] || _fail "${3:-$1} does not match its pin" "expected $2" "found    $sum"
}

# Download the URL $2 as $1, unless it is there already. It must have the sha256 $3.
_fetch() {
  local file=$_downloads/$1 url
  if [[ ! -f $file || $(_sha256 <"$file") != "$3" ]]; then
    url=$(_locate "$2")
    curl --fail --silent --show-error --location --globoff --retry 3 --connect-timeout 30 \
      --speed-limit 1 --speed-time 60 --output "$file.part" --url "$url" ||
      _fail "cannot download $2"
    _verify "$file.part" "$3" "$2"
    mv "$file.part" "$file"
  fi
  echo "verified $1"
}

# Make the bare repository $1. As in pkggen's own, a tree's attributes cannot change its archive.
_new_repository() {
  rm -rf "$1"
  git init --quiet --bare "$1"
  mkdir -p "$1/info"
  echo '* -export-subst -export-ignore' >"$1/info/attributes"
  export GIT_TERMINAL_PROMPT=0
}

_commit_of() {
  git --git-dir="$1" rev-parse --quiet --verify "refs/tags/$2^{commit}" 2>/dev/null || :
}

# Fetch the tag $3 from $2 into the bare repository $1, unless it is there. It must be commit $4.
_fetch_tag() {
  local repository=$_downloads/$1 refs=refs/tags/$3:refs/tags/$3 commit url
  commit=$(_commit_of "$repository" "$3")
  if [[ -z $commit || ($4 != unpinned && $commit != "$4") ]]; then
    url=$(_locate "$2")
    _new_repository "$repository.part"
    # A plain web server cannot give a shallow copy.
    git --git-dir="$repository.part" fetch --quiet --no-tags --depth=1 -- "$url" "$refs" ||
      git --git-dir="$repository.part" fetch --quiet --no-tags -- "$url" "$refs" ||
      _fail "cannot fetch the tag $3 of $2"
    commit=$(_commit_of "$repository.part" "$3")
    [[ $4 == unpinned || $commit == "$4" ]] ||
      _fail "the tag $3 of $2 does not match its pin" "expected $4" "found    $commit"
    rm -rf "$repository"
    mv "$repository.part" "$repository"
  fi
  if [[ $4 == unpinned ]]; then
    echo "warning: the tag $3 of $2 is not pinned, and is now at $commit"
  else
    echo "verified $1"
  fi
}

# Make way for a new $1. A link goes, and what it points to stays.
_clear() {
  rm -rf "$1"
  mkdir -p "$(dirname "$1")"
  # Where the trees are elsewhere, the work folder still shows them.
  if [[ $_scratch != "$_work" && ${1%/*} == "$_scratch" && ${1##*/} != .* ]]; then
    rm -rf "${_work:?}/${1##*/}"
    ln -s "$1" "$_work/${1##*/}"
  fi
}

# Make $2 a link to the folder $1.
_link() {
  _clear "$2"
  ln -s "$1" "$2"
}

# Unpack the archive $1, less $2 leading folders, as the folder $3.
_unpack() (
  local top=$_scratch/.unpacked level
  _clear "$3"
  rm -rf "$top"
  mkdir "$top"
  case $1 in
    *.zip | *.whl) unzip -q "$1" -d "$top" ;;
    *) tar -xf "$1" --no-same-owner -C "$top" ;;
  esac
  shopt -s dotglob
  for ((level = 0; level < $2; level++)); do
    set -- "$1" "$2" "$3" "$top"/*
    [[ $# -eq 4 && -d $4 && ! -L $4 ]] || _fail "$1 has no single folder to strip"
    top=$4
  done
  mv "$top" "$3"
)

# Check out the ref $2 of the repository $1 as the folder $3.
_check_out() {
  _clear "$3"
  git init --quiet "$3"
  git -C "$3" fetch --quiet --update-shallow "$1" "$2:$2"
  git -C "$3" checkout --quiet --detach "$2"
}

_require_bazelisk() {
  if [[ -n $_bazel ]]; then
    _require bazel
  else
    if _on_macos && ! type -P bazelisk >/dev/null; then
      _brew bazelisk
    fi
    _require bazelisk
  fi
}

# Print the folder of the JDK $1: Homebrew's on a Mac, else JAVA_HOME or that of javac.
_java_home() {
  if _on_macos; then
    echo "$(brew --prefix "openjdk@$1")/libexec/openjdk.jdk/Contents/Home"
  elif [[ -n ${JAVA_HOME:-} ]]; then
    echo "$JAVA_HOME"
  else
    _require javac
    dirname "$(dirname "$(readlink -f "$(type -P javac)")")"
  fi
}

_require_jdk() {
  local home
  [[ -z $_bazel ]] || return 0
  if _on_macos; then
    _brew "openjdk@$1"
  fi
  home=$(_java_home "$1")
  _require "$home/bin/javac" ">=$1" "<$(($1 + 1))"
  _require zip
}

# Make the program $1 this recipe's `bazel`, unless --bazel gave one.
_use_bazel() {
  local program
  program=$(type -P "${_bazel:-$1}")
  mkdir -p "$STAGE.bin"
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$program" >"$STAGE.bin/bazel"
  chmod +x "$STAGE.bin/bazel"
  PATH=$STAGE.bin:$PATH
  _bazel_flags=(--jobs="$JOBS")
  bazel() {
    [[ $1 != build ]] || set -- build "${_bazel_flags[@]}" "${@:2}"
    command bazel "$@"
  }
  # After a failure, the server would keep its gigabytes for hours.
  trap '[[ $? -eq 0 ]] || bazel shutdown >/dev/null 2>&1 || :' EXIT
  trap 'exit 130' INT TERM
}

# Use the version $1 through bazelisk; if $1 is empty, the one that the tree asks for.
_use_bazelisk() {
  unset USE_BAZEL_VERSION
  [[ -n $_bazel || -z $1 ]] || export USE_BAZEL_VERSION=$1
  _use_bazel bazelisk
}

# Compile Bazel $1 with the JDK $2, from the archive $3 less $4 leading folders, and use it.
_bootstrap_bazel() {
  local tree flag=--host_javabase=@local_jdk//:jdk
  tree=$_scratch/.bazel-$(_sha256 <"$3" | cut -c1-12)
  if [[ -z $_bazel ]]; then
    JAVA_HOME=$(_java_home "$2")
    export JAVA_HOME
    if [[ ! -e $tree/.compiled ]]; then
      _unpack "$3" "$4" "$tree"
      ! _meets "${1%%[!0-9.]*}" '>=5' || flag=--tool_java_runtime_version=local_jdk
      # Without the label, the binary would not know its own version.
      (cd "$tree" && EXTRA_BAZEL_ARGS=$flag EMBED_LABEL=$1 bash compile.sh) ||
        _fail "cannot compile Bazel $1"
      _require "$tree/output/bazel" "==${1%%[!0-9.]*}"
      touch "$tree/.compiled"
    fi
  fi
  _use_bazel "$tree/output/bazel"
}

_pip() {
  "$_venv/bin/python" -m pip --disable-pip-version-check "$@"
}

_new_venv() {
  _clear "$_venv"
  "$_python" -m venv "$_venv"
  # An earlier pip, as Python 3.7 may bring, refuses a package that is named twice.
  _pip install 'pip>=20.3'
  _fill_venv
}

# Make the private venv, unless the last run's is of the same Python and requirements.
_make_venv() {
  local key
  _python=$(type -P "$_python")
  _python_version=$("$_python" -c 'import sys; print(sys.version_info[:2], sys.abiflags)')
  key=$("$_python" -c 'import sys; print(sys.base_prefix, sys.version)' && declare -f _fill_venv)
  key=$(printf %s "$key" | _sha256)
  if [[ ! -e $_venv/.made-$key ]] || ! "$_venv/bin/python" -c '' 2>/dev/null; then
    _logged venv _new_venv
    touch "$_venv/.made-$key"
  fi
  export VIRTUAL_ENV=$_venv PATH=$_venv/bin:$PATH
}

# Install the wheels that have been built so far, and what they depend on.
_install_wheels() {
  local part wheel all=() new=()
  for part in $_parts; do
    wheel=$(_recorded "$part" wheel)
    [[ -n $wheel ]] || continue
    all+=("$_prefix/$wheel")
    cmp -s "$_output/.done/$part" "$_venv/.has-$part" || new+=("$_prefix/$wheel")
  done
  [[ ${#new[@]} -gt 0 ]] || return 0
  # pip would keep an earlier build of the same version.
  _pip install --force-reinstall --no-deps "${new[@]}"
  # All are named, with the requirements, so that no dependency replaces one of either.
  _fill_venv "${all[@]}"
  for part in $_parts; do
    cp "$_output/.done/$part" "$_venv/.has-$part"
  done
}

# Import each module given, then try each "--assert EXPRESSION". No tree is on the path.
_import() {
  "$_venv/bin/python" -I -c '
import importlib, sys
arguments, names = iter(sys.argv[1:]), {}
for argument in arguments:
    if argument == "--assert":
        claim = next(arguments)
        if not eval(claim, names):
            sys.exit("error: this is not true: " + claim)
        print("confirmed", claim)
    else:
        module, top = importlib.import_module(argument), argument.partition(".")[0]
        names[top] = sys.modules[top]
        print("imported", argument, getattr(module, "__version__", ""))
' "$@"
}

# Print the field $2 of the record of the recipe $1.
_recorded() {
  [[ ! -f $_output/.done/$1 ]] || sed -n "s/^$2 //p" "$_output/.done/$1"
}

# Build the recipe $1, unless it is finished with the same digest $2 and the same $3...
_once() {
  local _part=$1 _key _wheel _need
  _key=$(
    echo "$2 $_python_version ${MACOSX_DEPLOYMENT_TARGET:-}"
    cat "$_work/.build-id" "$_scratch/.build-id"
    for _need in "${@:3}"; do cat "$_output/.done/$_need"; done
  )
  _key=$(printf %s "$_key" | _sha256) _wheel=$(_recorded "$_part" wheel)
  if [[ $(_recorded "$_part" key) == "$_key" && -e $_output/$_wheel ]]; then
    echo "==> $_part is finished; skipped" >&2
  else
    # The last wheel stays until a new one takes its place.
    echo "wheel $_wheel" >"$_output/.done/$_part"
    _logged "$_part" _enter_and_build
    printf 'key %s\nbuilt %s\n' "$_key" "$(date +%s)-$$" >>"$_output/.done/$_part"
  fi
  _parts="$_parts $_part"
}

# Try the recipe $1 in a tree that is thrown away, unless that passed with the same digest $2.
_preflight() {
  local _part=$1 _passed=$_scratch/.passed-$1 _key="$2 $_python_version" TREES=$_scratch/.preflight
  [[ ! -f $_passed || $(<"$_passed") != "$_key" ]] || return 0
  _logged "$1.preflight" _enter_and_build
  rm -rf "$TREES"
  echo "$_key" >"$_passed"
}

_is_preflight() {
  [[ $TREES == "$_scratch/.preflight" ]]
}

_enter_and_build() {
  STAGE=$TREES/.stages/$_part
  rm -rf "$STAGE" "$STAGE.bin"
  mkdir -p "$STAGE"
  cd "$STAGE"
  # Steps are shared with makepkg, which lets them read a variable that is not set.
  set +u
  "_build_${_part//[!a-z0-9]/_}"
}

# Fail unless the glob that gave $1... matched exactly one file.
_one_wheel() {
  [[ -f $1 ]] || _fail "no wheel matches $1" "there are: $(ls "${1%/*}" 2>/dev/null)"
  [[ $# -eq 1 ]] || _fail "$# wheels match where one was expected" "$@"
}

# On a Mac, tag the wheel for the running system, whichever its own script assumed.
_retag() {
  _one_wheel "$@"
  _on_macos || return 0
  local tag
  tag=macosx_${MACOSX_DEPLOYMENT_TARGET//./_}_$(uname -m)
  [[ $1 == *-"$tag".whl ]] ||
    "$_venv/bin/python" -m wheel tags --remove --platform-tag "$tag" "$1"
}

_keep_wheel() {
  _one_wheel "$@"
  cp "$1" "$_output/.done/$_part.part"
  mv "$_output/.done/$_part.part" "$_output/${1##*/}"
  [[ -z $_wheel || $_wheel == "${1##*/}" ]] || rm -f "$_output/$_wheel"
  echo "wheel ${1##*/}" >"$_output/.done/$_part"
}

_list_wheels() {
  local part wheel
  for part in $_parts; do
    wheel=$(_recorded "$part" wheel)
    [[ -z $wheel ]] || printf '%s\n' "$_output/$wheel"
  done
}

main "$@"
