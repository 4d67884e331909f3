# Keep the headers that the wheel lacks, the C API's among them.
mkdir -p "$STAGE/include/tensorflow/c"
cp -RL bazel-bin/tensorflow/include/. "$STAGE/include"
chmod -R u+w "$STAGE/include"
cp tensorflow/c/c_api.h "$STAGE/include/tensorflow/c"
