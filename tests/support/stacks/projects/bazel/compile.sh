#!/usr/bin/env bash
# Stands in for Bazel's own: the result knows its label, and runs the real Bazel.
set -e
echo "compile.sh $EMBED_LABEL $EXTRA_BAZEL_ARGS $("$JAVA_HOME/bin/javac" --version)" >>"$CALLS"
mkdir output
printf '#!/bin/sh\nBAZEL_LABEL=%s exec labelled-bazel "$@"\n' "$EMBED_LABEL" >output/bazel
chmod +x output/bazel
