#!/usr/bin/env bash
set -e
cp bazel-bin/_ops.so tensorflow_addons
[[ $(uname -s) != Darwin ]] || platform=macosx_11_0_arm64
python3 setup.py bdist_wheel --dist-dir "$1" ${platform:+--plat-name "$platform"}
