#!/usr/bin/env bash
# Usage: build_pip_package [--src FOLDER] [[--dst] FOLDER] [OPTION...], at the top of the tree
set -euo pipefail

name=tensorflow project='' src='' dst=''
while (($#)); do
  if [[ "$1" == "--cpu" ]]; then
    name=tensorflow_cpu
  elif [[ "$1" == "--gpu" ]]; then
    name=tensorflow_gpu
  elif [[ "$1" == "--rocm" ]]; then
    name=tensorflow_rocm
  elif [[ "$1" == "--project_name" ]]; then
    project=$2 && shift
  elif [[ "$1" == "--src" ]]; then
    src=$2 && shift
  elif [[ "$1" == "--dst" ]]; then
    dst=$2 && shift
  else
    dst=$1 # even an unknown flag, as upstream
  fi
  shift
done

[[ -n $src$dst ]] || { echo "No destination folder given" >&2 && exit 1; }
[[ -d bazel-bin/tensorflow ]] || { echo "No bazel-bin in $PWD" >&2 && exit 1; }
if [[ -z $src ]]; then
  src=$(mktemp -d)
  trap 'rm -rf "$src"' EXIT
fi

# shellcheck source=/dev/null
source tools/python_bin_path.sh
write_wheel=("$PYTHON_BIN_PATH" tensorflow/tools/pip_package/write_wheel.py)
"${write_wheel[@]}" stage "$src" \
  bazel-bin/tensorflow/libtensorflow_framework.so.@MAJOR@ \
  bazel-bin/tensorflow/python/_pywrap_tensorflow_internal.so
if [[ -n $dst ]]; then
  "${write_wheel[@]}" pack "$src" "$dst" "${project:-$name}" @VERSION@
  echo "The wheel is in $dst"
fi
