# Keep the wheel, the libraries and the Python tree, for tests and for a later build to take.
target=$DESTDIR$PREFIX/tensorflow
wheel=$(_find_wheel)
mkdir -p "$target"
rm -rf "$target/python" "$target"/*.whl
cp -f "$wheel" "$STAGE"/lib/* "$target"
cp -R "$TREES/tensorflow/tensorflow/python" "$target/python"
