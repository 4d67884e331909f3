./configure --prefix="$PREFIX" --libdir="$LIBDIR"
make -j"$JOBS"
make install DESTDIR="$STAGE/root"
cp LICENSE "$STAGE"
