# Keep the libraries under their SONAMEs: bazel-bin is only a link into a cache.
mkdir -p "$STAGE/lib"
for name in libtensorflow libtensorflow_cc libtensorflow_framework; do
  name=$(_library_file "$name" "${VERSION%%.*}")
  install -m755 "bazel-bin/tensorflow/$name" "$STAGE/lib/$name"
done
install -m644 LICENSE "$STAGE/LICENSE"
