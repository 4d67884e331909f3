#!/usr/bin/env bash
set -e
cp bazel-bin/oss_scripts/pip_package/_ops.* tensorflow_text/python
[[ $(uname -s) != Darwin ]] || platform=macosx-10.9-x86_64
PYTHONPATH=. python oss_scripts/pip_package/setup.py bdist_wheel --dist-dir "$1" \
  ${platform:+--plat-name "$platform"}
