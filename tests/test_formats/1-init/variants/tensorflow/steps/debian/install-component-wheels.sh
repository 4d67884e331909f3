# Install the wheels that TensorFlow requires and that were built with it.
for wheel in "$COMPONENTS"/*/wheel/*.whl; do
  [[ ! -f $wheel ]] || "$PYTHON" -m installer --destdir="$DESTDIR" --prefix="$PREFIX" "$wheel"
done
