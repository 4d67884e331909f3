# The GPU toolchain adds a relative RUNPATH, which would load libraries from any current folder.
find "$DESTDIR$PREFIX" -type f -name '*.so*' | while read -r library; do
  old=$(patchelf --print-rpath "$library" 2>/dev/null) || continue
  new=$(tr : '\n' <<<"$old" | sed '/^[$/]/!d' | paste -sd :)
  [[ $new == "$old" ]] || patchelf --set-rpath "$new" "$library"
done
