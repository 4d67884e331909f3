#!/bin/bash
# Stands in for Bazel's bootstrap: once patched, it gives a program that runs Debian's Bazel.
set -e
[[ $(<md5) == any && $EXTRA_BAZEL_ARGS == *local_jdk* ]]
mkdir output
printf '#!/bin/sh\necho "the bootstrapped bazel: $*" >&2\nexec /usr/bin/bazel "$@"\n' >output/bazel
