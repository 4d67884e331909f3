# Keep the library, and the C API's headers with all that they include from the tree.
install -Dm755 -t "$STAGE/lib" bazel-bin/tensorflow/lite/c/libtensorflowlite_c.so
install -m644 LICENSE "$STAGE/LICENSE"
rules=$(cc -MM -I. tensorflow/lite/c/{c_api,c_api_experimental,common,builtin_op_data}.h)
grep -Eo 'tensorflow/[^ ]+' <<<"$rules" | sort -u | while read -r header; do
  install -Dm644 "$header" "$STAGE/include/$header"
done
