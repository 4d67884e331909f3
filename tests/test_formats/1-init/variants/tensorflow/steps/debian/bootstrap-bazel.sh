# Compile Bazel from its distribution archive, unless the builder gave one in $BAZEL.
[[ -z $BAZEL ]] || exit 0
cd "$SOURCE_BAZEL" || exit
chmod -R u+w .
# Bazel's MD5 assumes a little-endian machine.
patch -Np1 --batch -i "$SOURCE_BAZEL_MD5_PATCH"
CC=$CC_FOR_BUILD CXX=$CXX_FOR_BUILD \
  EXTRA_BAZEL_ARGS="--tool_java_runtime_version=local_jdk --jobs=$JOBS" bash compile.sh
install -m755 output/bazel "$TOOLS/bazel"
