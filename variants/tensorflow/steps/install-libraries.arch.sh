# Install each library with its links. Bazel's own search path points into its build tree.
for staged in "$STAGE"/lib/libtensorflow*.so."${VERSION%%.*}"; do
  name=$(basename "${staged%.*}")
  install -Dm755 "$staged" "$DESTDIR$LIBDIR/$name.${VERSION%%-*}"
  patchelf --set-rpath "\$ORIGIN" "$DESTDIR$LIBDIR/$name.${VERSION%%-*}"
  ln -s "$name.${VERSION%%-*}" "$DESTDIR$LIBDIR/$name.${VERSION%%.*}"
  ln -s "$name.${VERSION%%.*}" "$DESTDIR$LIBDIR/$name"
done
