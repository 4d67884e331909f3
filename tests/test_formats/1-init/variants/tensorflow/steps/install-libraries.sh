# Install each library under its full version, with its SONAME and linker links.
target=$DESTDIR$LIBDIR
mkdir -p "$target"
for name in libtensorflow_framework libtensorflow_cc libtensorflow; do
  file=$(_library_file "$name" "${VERSION%%-*}")
  soname=$(_library_file "$name" "${VERSION%%.*}")
  if [[ $name == libtensorflow && ! -e $STAGE/lib/$soname ]]; then
    # A wheel has no libtensorflow, but its libtensorflow_cc holds the C API.
    ln -s "$(_library_file libtensorflow_cc "${VERSION%%-*}")" "$target/$file"
  else
    install -m755 "$STAGE/lib/$soname" "$target/$file"
    # Bazel's own search path points into its build tree.
    [[ $file == *.dylib ]] || patchelf --set-rpath "\$ORIGIN" "$target/$file"
  fi
  ln -s "$file" "$target/$soname"
  ln -s "$soname" "$target/$(_library_file "$name")"
done
