# Keep the C++ library, and the wheel's own copy of the framework library that it needs.
wheel=$(_find_wheel)
framework=$(_library_file libtensorflow_framework "${VERSION%%.*}")
"$PYTHON" -m zipfile -e "$wheel" "$STAGE/unpacked"
mkdir -p "$STAGE/lib"
install -m755 "bazel-bin/tensorflow/libtensorflow_cc.so.${VERSION%%.*}" "$STAGE/lib"
find "$STAGE/unpacked" -name "$framework" -exec cp {} "$STAGE/lib" \;
chmod 755 "$STAGE/lib/$framework"
rm -r "$STAGE/unpacked"
