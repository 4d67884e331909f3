# Install the wheel's headers, which include those of its dependencies, and the staged ones.
wheel=$(_find_wheel)
includedir=$DESTDIR$PREFIX/include/tensorflow
rm -rf "$STAGE/unpacked"
unzip -q "$wheel" 'tensorflow/include/*' -d "$STAGE/unpacked"
mkdir -p "$includedir"
mv "$STAGE"/unpacked/tensorflow/include/* "$includedir"
[[ ! -d $STAGE/include ]] || cp -Rf "$STAGE/include/." "$includedir"
find "$includedir" -type f \( -name '*.so' -o -name '*.so.*' \) -delete
find "$includedir" -type f ! -perm 644 -exec chmod 644 {} +
