# The headers have a folder of their own, so that the tensorflow package can be installed too.
install -Dm755 -t "$DESTDIR$LIBDIR" "$STAGE/lib/libtensorflowlite_c.so"
patchelf --remove-rpath "$DESTDIR$LIBDIR/libtensorflowlite_c.so"
mkdir -p "$DESTDIR$PREFIX/include" "$DESTDIR$LIBDIR/pkgconfig"
cp -R "$STAGE/include" "$DESTDIR$PREFIX/include/tensorflow-lite"
printf '%s\n' \
  "prefix=$PREFIX" \
  "libdir=\${prefix}${LIBDIR#"$PREFIX"}" \
  "includedir=\${prefix}/include/tensorflow-lite" \
  "" \
  "Name: tensorflowlite_c" \
  "Description: The C API of TensorFlow Lite" \
  "Version: $VERSION" \
  "Libs: -L\${libdir} -ltensorflowlite_c" \
  "Cflags: -I\${includedir}" \
  >"$DESTDIR$LIBDIR/pkgconfig/tensorflowlite_c.pc"
