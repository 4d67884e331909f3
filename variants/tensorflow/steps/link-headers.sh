# The library package has the wheel's headers already, with its patches to them.
find "$DESTDIR$PREFIX" -path '*-packages/tensorflow/include' -prune \
  -exec rm -r {} \; -exec ln -sr "$DESTDIR$PREFIX/include/tensorflow" {} \;
