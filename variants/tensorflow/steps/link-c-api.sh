# A wheel has no libtensorflow, but its libtensorflow_cc holds the C API.
library=$DESTDIR$LIBDIR/libtensorflow.so
if [[ ! -e $library ]]; then
  ln -s "libtensorflow_cc.so.${VERSION%%-*}" "$library.${VERSION%%-*}"
  ln -s "libtensorflow.so.${VERSION%%-*}" "$library.${VERSION%%.*}"
  ln -s "libtensorflow.so.${VERSION%%.*}" "$library"
fi
