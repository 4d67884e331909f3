# Install the wheel, less the script that belongs to the tensorboard package.
wheel=$(_find_wheel)
"$PYTHON" -m installer --destdir="${DESTDIR:-/}" --prefix="$PREFIX" "$wheel"
find "$DESTDIR$PREFIX" -maxdepth 3 -path '*/bin/tensorboard' -delete
