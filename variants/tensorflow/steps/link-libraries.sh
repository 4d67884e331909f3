# Where the wheel holds the very library that the library package has, link to that one.
for staged in "$STAGE"/lib/*; do
  for copy in "$DESTDIR$PREFIX"/lib/python*/*-packages/tensorflow/"${staged##*/}"; do
    ! cmp -s "$staged" "$copy" || ln -sfr "$DESTDIR$LIBDIR/${staged##*/}" "$copy"
  done
done
