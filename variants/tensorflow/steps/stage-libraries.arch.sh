# Keep the libraries under their SONAMEs: bazel-bin is only a link into a cache.
install -Dm755 -t "$STAGE/lib" bazel-bin/tensorflow/libtensorflow{,_cc,_framework}.so."${VERSION%%.*}"
install -m644 LICENSE "$STAGE/LICENSE"
