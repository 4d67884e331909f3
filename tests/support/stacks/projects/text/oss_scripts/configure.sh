#!/usr/bin/env bash
set -e
python -c 'import tensorflow'
echo 'build --action_env TF_SHARED_LIBRARY_NAME="libguessed.so"' >.bazelrc
