# Install the staged headers and the wheel's, which include those of its dependencies.
includedir=$DESTDIR$PREFIX/include/tensorflow
wheel=$(_find_wheel)
mkdir -p "$includedir"
[[ ! -d $STAGE/include ]] || cp -R "$STAGE/include/." "$includedir"
rm -rf "$STAGE/unpacked"
unzip -q "$wheel" 'tensorflow/include/*' -d "$STAGE/unpacked"
cp -R "$STAGE/unpacked/tensorflow/include/." "$includedir"
rm -rf "$STAGE/unpacked"
find "$includedir" -type f \( -name '*.so' -o -name '*.so.*' \) -delete
find "$includedir" -type f -exec chmod 644 {} +
