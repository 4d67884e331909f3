"$PYTHON" -m installer --destdir="$DESTDIR" --prefix="$PREFIX" "$STAGE"/wheel/*.whl
find "$DESTDIR" -ipath '*.dist-info/*licen*' -type f -exec install -Dm644 -t "$DESTDIR$LICENSEDIR" {} +
