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

_use_bazel_binary() {
  install -m755 "$1" "$STAGE.bazel"
  _use_bazel "$STAGE.bazel"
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
