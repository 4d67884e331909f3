# Write tensorflow.pc and tensorflow_cc.pc.
mkdir -p "$DESTDIR$LIBDIR/pkgconfig"
for name in tensorflow tensorflow_cc; do
  printf '%s\n' >"$DESTDIR$LIBDIR/pkgconfig/$name.pc" \
    "prefix=$PREFIX" "libdir=\${prefix}${LIBDIR#"$PREFIX"}" \
    "includedir=\${prefix}/include/tensorflow" "" \
    "Name: $name" "Description: Machine learning with data flow graphs" "Version: $VERSION" \
    "Libs: -L\${libdir} -l$name -ltensorflow_framework" "Cflags: -I\${includedir}"
done
