#!/usr/bin/env bash
# Run the prepare() and build() of the PKGBUILD in this folder, with no network.
# Usage: drive.sh STAND-INS VERSION [BAZEL]. Each run leaves logs/TREE.configure and logs/TREE.bazel.
set -e
stand_ins=$1 version=$2 real_bazel=${3:-}
for folder in usr opt; do
  mount -t overlay overlay -o "lowerdir=$stand_ins/$folder:/$folder" "/$folder"
done
srcdir=$PWD/src logs=$PWD/logs
mkdir "$logs" bin

# configure asks the Bazel on PATH for its version, and nothing else.
cat >bin/bazel <<END
#!/bin/sh
if [ "\$1" = --version ]; then echo "bazel $version"; else echo "Build label: $version"; fi
END
chmod +x bin/bazel
PATH=$PWD/bin:$PATH

function ./configure {
  run=$logs/${PWD##*/}
  command ./configure >"$run.configure" 2>&1 || echo "configure failed" >>"$run.configure"
}

bazel() {
  [[ $1 == build && $real_bazel ]] || return 0
  "$real_bazel" --batch --output_base="$run.output" build --nobuild "${@:2}" >"$run.bazel" 2>&1 || :
}

# shellcheck source=/dev/null
source PKGBUILD
cd "$srcdir"
(prepare)
touch "$logs/prepared"
# Nothing is compiled, so the steps that collect Bazel's results fail. The next run goes on.
set +e
build
