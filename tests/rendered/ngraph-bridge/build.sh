#!/usr/bin/env bash
# ngraph-bridge builds:
#   tensorflow 1.14.0
#   ngraph 0.23.0-rc.5
#   ngraph-bridge 1.14.0
#
# Its settings, which `pkggen render --set KEY=VALUE` changes:
#   bridge=
#   artifacts=build_cmake/artifacts
#   tensorflow=source
#   tensorflow_dir=
#   ngraph_version=0.23.0-rc.5
#   ngraph_src=
#   target_arch=x86-64
#   backends=
#   distributed=off
#   variables_and_optimizers=false
#   grappler=false
#   debug=false
#   verbose=false
#
# Written by pkggen, which it does not need. Run it with --help for its options.

set -euo pipefail

_default_work=build_cmake
_default_output=build_cmake/artifacts

main() {
  _start "$@"
  _check_tools
  _open_folders
  _logged sources _fetch_sources
  _show sources '^warning: the tag '
  _make_venv
  _sum_marked_checkout ngraph-bridge build_ngtf.py
  _checkouts_of_ngraph_bridge=$_checkouts

  # What can be tried before hours go into a compile, the last recipe first.
  _preflight ngraph-bridge "b1b3550402a5 $_checkouts_of_ngraph_bridge"
  _preflight ngraph 9cba39ae163f

  # Each recipe, a checksum of how it is built, and the recipes that it needs.
  _once tensorflow 959cf3696d7e
  _once ngraph 9cba39ae163f tensorflow
  _once ngraph-bridge "b1b3550402a5 $_checkouts_of_ngraph_bridge" tensorflow ngraph

  _logged import-test _import_test
  _show import-test '^(imported|confirmed) '
  _list_wheels
}

_check_tools() {
  _require git
  _require curl
  _require c++
  _require python '>=3.5' '<3.8'
  _require bazel '>=0.24.1' '<=0.25.2'
  _require cmake '>=3.4'
  _require make
  if _on_macos; then
    _require_mac x86_64
  fi
}

_fetch_sources() {
  if ! _started_in_checkout build_ngtf.py; then
    _fetch_tag ngraph-bridge \
      https://github.com/tensorflow/ngraph-bridge.git \
      v0.16.0-rc2 \
      cd2fafbde5f09679367a34c6dbbcf8669bec5579
  fi
  _fetch tensorflow-1.14.0.tar.gz \
    https://github.com/tensorflow/tensorflow/archive/v1.14.0.tar.gz \
    aa2a6a1daafa3af66807cfe0bc77bfe1144a9a53df9a96bab52e3e575b3047ed
  _fetch_tag ngraph-0.23.0-rc.5 \
    https://github.com/NervanaSystems/ngraph.git \
    v0.23.0-rc.5 \
    1af7dde24fd7fb6724fda6b25163d0cd833dbfa4
}

_fill_venv() {
  _pip install \
    pip \
    setuptools \
    wheel \
    numpy \
    six \
    mock \
    'numpy<1.19' \
    'protobuf<3.21' \
    "$@"
  _pip install --no-deps keras_preprocessing keras_applications
}

_import_test() {
  _install_wheels
  _import tensorflow ngraph_bridge
}

# tensorflow 1.14.0: Library for scalable machine learning with data flow graphs
_build_tensorflow() {
  VERSION=1.14.0

  _use_bazel bazel

  _unpack "$_downloads/tensorflow-1.14.0.tar.gz" 1 "$TREES/tensorflow"
  cd "$TREES/tensorflow"
  # The gRPC that Bazel downloads defines a gettid, and so does glibc from 2.30
  _edit third_party/repo.bzl \
    '        if ctx.attr.delete:' \
    $'        if ctx.attr.name == "grpc":\n            rename = "grep -rl \'gettid(\' src/core | xargs sed -i.orig \'s/gettid(/grpc_gettid(/\'"\n            _execute_and_check_ret_code(ctx, ["sh", "-c", rename])\n        if ctx.attr.delete:'
  export USE_DEFAULT_PYTHON_LIB_PATH=1
  export TF_NEED_ROCM=0
  export TF_NEED_CUDA=0
  export TF_SET_ANDROID_WORKSPACE=0
  export TF_NEED_OPENCL_SYCL=0
  export TF_IGNORE_MAX_BAZEL_VERSION=1
  export TF_DOWNLOAD_CLANG=0
  export PYTHON_BIN_PATH=''
  export CC_OPT_FLAGS=-march=x86-64
  rm -f .bazelversion
  _configure
  bazel build \
    --config=opt \
    --config=noaws \
    --config=nohdfs \
    --config=nonccl \
    --compilation_mode=opt \
    --verbose_failures \
    --cxxopt=-includecstdint \
    --cxxopt=-includelimits \
    --host_cxxopt=-includecstdint \
    --host_cxxopt=-includelimits \
    --define=no_ignite_support=true \
    --define=no_kafka_support=true \
    //tensorflow/tools/pip_package:build_pip_package \
    //tensorflow:libtensorflow_cc.so.1
  bazel shutdown
  ./bazel-bin/tensorflow/tools/pip_package/build_pip_package "$STAGE/wheel"
  _stage_cc_library

  _install_artifacts
  _keep_wheel "$STAGE"/wheel/tensorflow*-1.14.0-*.whl
}

# ngraph 0.23.0-rc.5: Compiler for deep learning graphs
_build_ngraph() {
  _check_out "$_downloads/ngraph-0.23.0-rc.5" refs/tags/v0.23.0-rc.5 "$TREES/ngraph"
  cd "$TREES/ngraph"
  FLAGS=(
    -DNGRAPH_DEX_ONLY=TRUE
    -DNGRAPH_DEBUG_ENABLE=NO
    -DNGRAPH_UNIT_TEST_ENABLE=NO
    -DNGRAPH_TARGET_ARCH=x86-64
    -DNGRAPH_TUNE_ARCH=generic
    -DNGRAPH_DISTRIBUTED_ENABLE=OFF
    -DNGRAPH_GPU_ENABLE=NO
    -DNGRAPH_PLAIDML_ENABLE=NO
    -DNGRAPH_INTELGPU_ENABLE=NO
  )
  # MKL-DNN is tuned for the target's name, and a level like x86-64 is no processor
  _edit_pattern cmake/external_mkldnn.cmake \
    "-mtune=[\$][{]NGRAPH_(TARGET|TUNE)_ARCH[}]" \
    "-mtune=\${NGRAPH_TUNE_ARCH}"
  # Or MKL-DNN makes errors of warnings, and gcc 12 has new ones for it
  _edit cmake/external_mkldnn.cmake \
    -DWITH_EXAMPLE=FALSE \
    '-DWITH_EXAMPLE=FALSE -DMKLDNN_PRODUCT_BUILD_MODE=OFF'
  # Its sources leave out headers that libstdc++ no longer brings in
  _edit CMakeLists.txt \
    'add_subdirectory(src)' \
    $'add_compile_options(-includecstdint -includelimits -includestdexcept -includestring)\nadd_subdirectory(src)'
  export CMAKE_POLICY_VERSION_MINIMUM=3.5
  if _is_preflight; then
    _try_ngraph
    return 0
  fi
  _install_wheels
  _cmake_ngraph
}

# ngraph-bridge 1.14.0: Runs TensorFlow's graphs with nGraph
_build_ngraph_bridge() {
  VERSION=1.14.0

  if _started_in_checkout build_ngtf.py; then
    _copy "$_started_in" "$TREES/ngraph-bridge"
  else
    _check_out "$_downloads/ngraph-bridge" refs/tags/v0.16.0-rc2 "$TREES/ngraph-bridge"
  fi
  cd "$TREES/ngraph-bridge"
  FLAGS=(
    -DUSE_PRE_BUILT_NGRAPH=ON
    -DUNIT_TEST_ENABLE=ON
    -DNGRAPH_TARGET_ARCH=x86-64
    -DNGRAPH_TUNE_ARCH=generic
    -DNGRAPH_DISTRIBUTED_ENABLE=FALSE
    -DNGRAPH_TF_ENABLE_VARIABLES_AND_OPTIMIZERS=NO
    -DNGRAPH_TF_USE_GRAPPLER_OPTIMIZER=NO
  )
  _match_tensorflow
  # It tunes for the target's name, and a level like x86-64-v2 is no processor
  _edit_pattern CMakeLists.txt \
    "-mtune=[\$][{]NGRAPH_(TARGET|TUNE)_ARCH[}]" \
    "-mtune=\${NGRAPH_TUNE_ARCH}"
  # Its Abseil leaves out headers that libstdc++ no longer brings in
  _edit third-party/CMakeLists.txt \
    -DBUILD_TESTING=OFF \
    '-DBUILD_TESTING=OFF "-DCMAKE_CXX_FLAGS=-include cstdint -include limits -std=c++11"'
  # From glibc 2.34 SIGSTKSZ is a long, where that Abseil takes it for an int
  _edit third-party/CMakeLists.txt \
    'INSTALL_COMMAND ""' \
    $'INSTALL_COMMAND ""\n    PATCH_COMMAND sed -i.orig "s/max(SIGSTKSZ/max<size_t>(SIGSTKSZ/" absl/debugging/failure_signal_handler.cc'
  export CMAKE_POLICY_VERSION_MINIMUM=3.5
  if _is_preflight; then
    _match_ngraph
    return 0
  fi
  _install_wheels
  _cmake_bridge

  _keep_wheel "$STAGE"/wheel/ngraph_tensorflow_bridge-*.whl
}

# ---- The recipes' steps ----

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

# Print the path of the staged wheel.
_find_wheel() {
  set -- "$STAGE"/wheel/*.whl
  [[ $# -eq 1 && -f $1 ]] || { echo "error: expected exactly one wheel in $STAGE/wheel" >&2; return 1; }
  echo "$1"
}

# Print this platform's file name for the library $1, at the version $2 if given.
_library_file() {
  case $(uname -s) in
    Darwin) echo "$1${2:+.$2}.dylib" ;;
    *) echo "$1.so${2:+.$2}" ;;
  esac
}

# Print the _GLIBCXX_USE_CXX11_ABI that the installed TensorFlow was compiled with.
_tensorflow_abi() {
  abi=$("$PYTHON" -I -c 'import tensorflow as tf; print(tf.sysconfig.CXX11_ABI_FLAG)') || return
  if [[ $abi != [01] ]]; then
    echo "error: TensorFlow gives its C++ ABI as \"$abi\"" >&2
    return 1
  fi
  echo "$abi"
}

# The environment answers configure's questions; with no input, it cannot wait on another.
_configure() {
  export PYTHON_BIN_PATH=${PYTHON_BIN_PATH:-$PYTHON}
  ./configure </dev/null
}

# Keep the C++ library, and the wheel's own copy of the framework library that it needs.
_stage_cc_library() (
  wheel=$(_find_wheel)
  framework=$(_library_file libtensorflow_framework "${VERSION%%.*}")
  "$PYTHON" -m zipfile -e "$wheel" "$STAGE/unpacked"
  mkdir -p "$STAGE/lib"
  install -m755 "bazel-bin/tensorflow/libtensorflow_cc.so.${VERSION%%.*}" "$STAGE/lib"
  find "$STAGE/unpacked" -name "$framework" -exec cp {} "$STAGE/lib" \;
  chmod 755 "$STAGE/lib/$framework"
  rm -r "$STAGE/unpacked"
)

# Keep the wheel, the libraries and the Python tree, for tests and for a later build to take.
_install_artifacts() (
  target=$DESTDIR$PREFIX/tensorflow
  wheel=$(_find_wheel)
  mkdir -p "$target"
  rm -rf "$target/python" "$target"/*.whl
  cp -f "$wheel" "$STAGE"/lib/* "$target"
  cp -R "$TREES/tensorflow/tensorflow/python" "$target/python"
)

# Replace each match of the pattern $2 in the file $1 with $3, and fail if there is none.
_edit_pattern() {
  LC_ALL=C grep -Eq -e "$2" "$1" || { printf '%s has no match for: %s\n' "$1" "$2" >&2; return 1; }
  LC_ALL=C sed -E $'s\1'"$2"$'\1'"$3"$'\1g' <"$1" >"$1.edited"
  cat "$1.edited" >"$1" && rm "$1.edited"
}

# Configure nGraph once before TensorFlow is built. That finds a missing CUDA, MPI or PlaidML.
_try_ngraph() {
  for flag in "${FLAGS[@]}"; do
    case $flag in
      -DNGRAPH_TARGET_ARCH=*) march=${flag#*=} ;;
      -DNGRAPH_TUNE_ARCH=*) mtune=${flag#*=} ;;
    esac
  done
  # CMake itself tests the compiler without these two.
  if ! "${CXX:-c++}" -Werror -march="${march:-native}" -mtune="${mtune:-native}" -fsyntax-only -x c++ /dev/null; then
    echo "error: the compiler cannot build for target_arch=$march" >&2
    return 1
  fi
  mkdir "$STAGE/build"
  tree=$PWD
  cd "$STAGE/build" || return
  cmake -G "Unix Makefiles" "${FLAGS[@]}" "$tree"
}

# Build nGraph with TensorFlow's C++ ABI, and install it among the artifacts.
_cmake_ngraph() (
  abi=$(_tensorflow_abi)
  tools=YES
  [[ $(uname -s) != Darwin ]] || tools=NO
  # A checkout may have brought a build of its own.
  rm -rf build_cmake
  mkdir build_cmake
  cd build_cmake || return
  cmake -G "Unix Makefiles" "${FLAGS[@]}" \
    -DNGRAPH_INSTALL_PREFIX="$PREFIX" \
    -DNGRAPH_USE_CXX_ABI="$abi" \
    -DNGRAPH_TOOLS_ENABLE="$tools" \
    ..
  make -j"$JOBS"
  make install
  # Fedora's CMake chooses lib64, where the bridge looks only on CentOS.
  [[ -e $PREFIX/lib ]] || ln -s lib64 "$PREFIX/lib"
)

# A checkout of another release of the bridge may need another nGraph than the default one.
_match_ngraph() {
  wanted=$(sed -n 's/^ *ngraph_version = "v\(.*\)"/\1/p' build_ngtf.py)
  if [[ $wanted && $wanted != 0.23.0-rc.5 ]]; then
    echo "error: this bridge is for nGraph $wanted, not 0.23.0-rc.5" >&2
    echo "  render the script with --set ngraph_version=$wanted" >&2
    return 1
  fi
}

# A bridge compiles only against the TensorFlow that its own build script names.
_match_tensorflow() (
  wanted=$(sed -n 's/^ *tf_version = "v\(.*\)"/\1/p' build_ngtf.py)
  if [[ $wanted != "$VERSION" ]]; then
    echo "error: this bridge is for TensorFlow ${wanted:-of no stated version}, not $VERSION" >&2
    echo "  v0.16.0-rc2 is for 1.14.0: check that out, or start in an empty folder to have it fetched" >&2
    return 1
  fi
)

# Build the bridge against the artifacts. Its CMake asks the venv's TensorFlow for the ABI.
_cmake_bridge() (
  rm -rf build_cmake
  mkdir build_cmake
  cd build_cmake || return
  cmake -G "Unix Makefiles" "${FLAGS[@]}" \
    -DNGRAPH_TF_INSTALL_PREFIX="$PREFIX" \
    -DNGRAPH_ARTIFACTS_DIR="$PREFIX" \
    -DTF_SRC_DIR="$TREES/tensorflow" \
    -DUNIT_TEST_TF_CC_DIR="$PREFIX/tensorflow" \
    ..
  make -j"$JOBS" install
  mv python/dist "$STAGE/wheel"
)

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

# Run find in the checkout $1 with the tests $2..., passing over this script's own folders.
_find_in() (
  local folder own=(-samefile "$_work" -o -samefile "$_output" -o -samefile "$_downloads")
  cd "$1" || exit
  for folder in "$_work" "$_scratch"; do
    [[ $(pwd -P)/ != "$folder"/* ]] ||
      _fail "$1 is in the work folder, where it would be overwritten" "give another --work"
  done
  [[ $_here -ef . ]] || own+=(-o -samefile "$_here")
  find . -mindepth 1 \( "${own[@]}" \) -prune -o "${@:2}"
)

# Copy the file or checkout $1 into the folder $2, so that the build leaves it as it is.
_copy() {
  _clear "$2"
  mkdir "$2"
  if [[ -d $1 ]]; then
    _find_in "$1" -print0 | (cd "$1" && tar -cf - --null --no-recursion -T -) |
      tar -xf - --no-same-owner -C "$2" || _fail "cannot copy $1"
  else
    cp "$1" "$2"
  fi
}

# Set _checkouts to a sum of what the checkouts $1... hold.
_sum_checkouts() {
  local folder
  _checkouts=$(
    for folder; do
      _find_in "$(_absolute "$folder")" -name .git -prune -o -type f -exec cksum {} + || exit
    done | LC_ALL=C sort | _sha256
  ) || exit
}

# Whether the folder that the script was started in has the file $1.
_started_in_checkout() {
  [[ -e $_started_in/$1 ]]
}

# As _sum_checkouts for $3..., and for the starting folder if the file $2 marks it as one of $1.
_sum_marked_checkout() {
  if _started_in_checkout "$2"; then
    echo "note: $1 is built from the checkout $_started_in" >&2
    set -- "$@" .
  fi
  _sum_checkouts "${@:3}"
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
